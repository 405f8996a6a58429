"""The actions that add markup: replace, before, after, prepend and append."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import Attribute, Namespace, Node, Text, is_element
from oxml_mcp.edit.actions import Actions
from oxml_mcp.edit.editable import kind_of
from oxml_mcp.edit.indentation import Indentation
from oxml_mcp.edit.markup import Markup
from oxml_mcp.edit.request import Refusal
from oxml_mcp.edit.splices import Splice


@dataclass(eq=False, repr=False)
class MarkupActions(Actions):
    has_added_lines = has_added_text = False
    #: The nodes at which a second insertion would be laid out in another way than the first.
    unsettled: set[Node] = field(default_factory=set)
    _written: dict[Hashable, str] = field(default_factory=dict)

    def beside(self, node: Node, action: str, markup: Markup) -> Splice:
        """For replace, before and after."""
        parent = self._document.parent(node)
        if isinstance(node, Attribute | Namespace) or parent is None:
            advice = "Select the root element." if parent is None else "Use set or set_attribute."
            raise Refusal(f"{action} adds markup, and cannot apply to {kind_of(node)}. {advice}")
        if parent is self._document.top:
            self._check_beside_root(markup, replaces_root=action == "replace" and is_element(node))
        start, end = self._spans.span(node)
        is_free = markup.is_block and not isinstance(node, Text)
        indentation = self._lines.indentation(start, parent) if is_free else None
        written = self._write(markup, parent, indentation)
        new_line = indentation.new_line if indentation else ""
        if action == "replace":
            return start, end, written
        if not indentation:
            self._note_inline(node, markup, start)
        if action == "before":
            return start, start, written + new_line
        end = self._lines.past_trailing_comments(end) if indentation else end
        return end, end, new_line + written

    def inside(self, node: Node, action: str, markup: Markup) -> Splice:
        """For prepend and append."""
        if not isinstance(node, Element) or not is_element(node):
            raise Refusal(
                f"{action} needs an element, and this is {kind_of(node)}. Use before or after."
            )
        content = self._spans.content(node)
        if not content or not len(node):
            self.unsettled.add(node)
            return self._first_child(node, action, markup)
        start, end = content
        first = self._lines.space_end(self._lines.past_trailing_comments(start))
        indentation = self._lines.indentation(first, node) if markup.is_block else None
        if action == "append" and markup.is_block:
            last = self._spans.start(node[-1])
            indentation = self._lines.indentation(last, node) or indentation
        written = self._write(markup, node, indentation)
        if not indentation:
            place = start if action == "prepend" else end
            self._note_inline(node, markup, place)
            return place, place, written
        if action == "prepend":
            return first, first, written + indentation.new_line
        end = self._lines.space_start(end, SPACE)
        return end, end, indentation.new_line + written

    def _first_child(self, element: Element, action: str, markup: Markup) -> Splice:
        content = self._spans.content(element)
        is_blank = not content or self._lines.space_end(content[0]) == content[1]
        has_line_break = "\n" in (element.text or "")
        # White space beside nothing but comments would become the element's value.
        is_block = is_blank and markup.is_block and (markup.top_elements or has_line_break)
        outer = self._lines.indentation_of_empty(element) if is_block else None
        written = self._write(markup, element, outer and outer.deeper())
        if outer:
            written = outer.deeper().new_line + written + ("" if has_line_break else outer.new_line)
        if not content:
            return self._spans.fill_empty(element, written)
        if outer and not has_line_break:
            return *content, written
        place = content[0] if outer or action == "prepend" else content[1]
        return place, place, written

    def _write(self, markup: Markup, parent: Element, indentation: Indentation | None) -> str:
        has_scope = markup.depends_on_scope and parent is not self._document.top
        scope = self._document.names.in_scope(parent) if has_scope else {}
        key = markup, indentation, *scope.items()
        if key not in self._written:
            self._written[key] = markup.write(scope, indentation, self._naming, self._escaper)
        self.has_added_text |= not markup.is_block
        self.has_added_lines |= bool(indentation) or "\n" in self._written[key]
        return self._written[key]

    def _note_inline(self, node: Node, markup: Markup, place: int) -> None:
        if self._lines.begins_line(place) or not markup.is_plain_line:
            self.unsettled.add(node)

    @staticmethod
    def _check_beside_root(markup: Markup, *, replaces_root: bool) -> None:
        if markup.has_text or markup.top_elements != replaces_root:
            raise Refusal(
                "A document has exactly one root element, with only comments and instructions "
                "beside it. To add to the root, use prepend or append."
            )
