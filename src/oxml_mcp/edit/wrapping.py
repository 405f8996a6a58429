"""The actions wrap and unwrap, which put an element around a node or take one away."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from oxml_mcp.document import tokens
from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import Attribute, Namespace, Node, Text, is_element
from oxml_mcp.edit.actions import Actions
from oxml_mcp.edit.editable import kind_of
from oxml_mcp.edit.markup import Markup
from oxml_mcp.edit.request import Refusal
from oxml_mcp.edit.splices import Splice, apply_splices

_EMPTY_ELEMENT = re.compile(rf"\s*+({tokens.TAG})(?:</[^>]++>)?\s*+")


def wrapper_tag(value: str) -> str:
    """The markup for wrap's value, which is a name or an empty element."""
    if "<" not in value:
        return f"<{value}/>"
    if not _EMPTY_ELEMENT.fullmatch(value) or value.lstrip()[1] in "!?":
        raise Refusal('wrap needs a name, or one empty element such as <group id="a"/>.')
    return value.strip()


class WrapActions(Actions):
    def wrap(self, node: Node, wrapper: Markup) -> list[Splice]:
        parent = self._document.parent(node)
        if isinstance(node, Attribute | Namespace) or parent is None:
            raise Refusal(f"wrap cannot apply to {kind_of(node)}. Select an element or a text.")
        opening, closing = self._tags(wrapper, parent)
        start, end = self._spans.span(node)
        if isinstance(node, Text):
            return [(start, end, opening + self._text[start:end] + closing)]
        outer = self._lines.indentation(start, parent)
        if not outer:
            # Each splice covers one bracket, so that those of adjacent nodes sort correctly.
            return [(start, start + 1, f"{opening}<"), (end - 1, end, f">{closing}")]
        inside = self._shifted(node, start, end, "", outer.step)
        return [(start, end, opening + outer.deeper().new_line + inside + outer.new_line + closing)]

    def unwrap(self, node: Node) -> list[Splice]:
        if not isinstance(node, Element) or not is_element(node):
            raise Refusal(f"unwrap needs an element, and this is {kind_of(node)}.")
        start, end = self._spans.span(node)
        content = self._spans.content(node)
        outer = self._lines.indentation(start, self._document.parents[node])
        if not content or (outer and not self._text[slice(*content)].strip(SPACE)):
            return [(*self._lines.with_own_lines((start, end), node), "")]
        declarations = self._inherited_declarations(node)
        first = self._lines.space_end(content[0])
        inner = outer and len(node) and self._lines.indentation(first, node)
        if not outer or not inner or not self._spans.is_all_written:
            return [(start, content[0], ""), *declarations, (content[1], end, "")]
        last = self._lines.space_start(content[1], SPACE)
        step = inner.indent.removeprefix(outer.indent)
        return [(start, end, self._shifted(node, first, last, step, "", declarations))]

    def _tags(self, wrapper: Markup, parent: Element) -> tuple[str, str]:
        scope = {} if parent is self._document.top else self._document.names.in_scope(parent)
        written = _EMPTY_ELEMENT.findall(wrapper.write(scope, None, self._naming, self._escaper))[0]
        for name, literal in tokens.ATTRIBUTE.findall(written):
            prefix, uri = name[len("xmlns:") :], literal[1:-1]
            if tokens.is_declaration(name) and scope.get(prefix, prefix and uri) != uri:
                raise Refusal(
                    f"The wrapper's {name} would change the namespace of what it holds. "
                    "Give its name a new prefix instead."
                )
        name = tokens.TAG_NAME.findall(written)[0]
        return written.rstrip(f"/>{SPACE}") + ">", f"</{name}>"

    def _inherited_declarations(self, element: Element) -> list[Splice]:
        """The children take over the namespace declarations of the element that goes."""
        own = self._declarations(element)
        splices = []
        for child in filter(is_element, element) if own else ():
            self._spans.check_written(child)
            theirs, place = self._declarations(child), self._spans.start_tag(child).name_end
            added = (f" {name}={literal}" for name, literal in own.items() if name not in theirs)
            splices.append((place, place, "".join(added)))
        return splices

    def _declarations(self, element: Element) -> dict[str, str]:
        span = self._spans.start(element), self._spans.start_tag(element).end
        attributes = tokens.ATTRIBUTE.findall(self._text, *span)
        return {name: literal for name, literal in attributes if tokens.is_declaration(name)}

    def _shifted(
        self,
        node: Element,
        start: int,
        end: int,
        old: str,
        new: str,
        other_splices: list[Splice] | None = None,
    ) -> str:
        """The text from `start` to `end`, with `new` for `old` at the end of each indentation."""
        splices = other_splices or []
        pending = [node] if self._spans.is_all_written else []
        while pending:
            parent = pending.pop()
            if len(parent) and self._lines.allows_layout(parent):
                pending += parent
                closing = self._text.rindex("<", 0, self._spans.end(parent))
                for place in (*map(self._spans.start, parent), closing):
                    line = self._lines.indentation(place, parent) if start < place < end else None
                    if line and line.indent.endswith(old):
                        splices.append((place - len(old), place, new))
        moved = [(first - start, last - start, text) for first, last, text in sorted(splices)]
        return apply_splices(self._text[start:end], moved)[0]
