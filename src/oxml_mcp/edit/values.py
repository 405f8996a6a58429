"""The actions that change a value or a name: set, set_attribute and rename."""

from __future__ import annotations

from functools import partial
from xml.etree.ElementTree import Element

from oxml_mcp.document import tokens
from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import (
    COMMENT,
    INSTRUCTION,
    Attribute,
    Namespace,
    Node,
    Text,
    is_element,
    split_instruction,
    split_name,
    string_value,
)
from oxml_mcp.document.positions import Span
from oxml_mcp.edit.actions import Actions
from oxml_mcp.edit.editable import kind_of
from oxml_mcp.edit.partial_values import rewrite_value
from oxml_mcp.edit.request import Refusal
from oxml_mcp.edit.splices import Splice
from oxml_mcp.errors import truncate


class ValueActions(Actions):
    """Each gives no splice where the node is already as it should be."""

    #: Whether an unprefixed new name took an element out of its namespace.
    left_namespace = False
    #: Whether the values come from an expression, and so are likely to be versions of the old.
    is_computed = False

    def set(self, node: Node, value: str) -> list[Splice]:
        if isinstance(node, Element):
            if isinstance(node.tag, str):
                return self._set_element(node, value)
            return self._set_comment_or_instruction(node, value)
        if isinstance(node, Attribute) and not self._spans.attribute(node):
            return self._add_attribute(node.owner, self._document.names.qualified(node), value)
        span = self._spans.span(node)
        if (old := string_value(node)) == value:
            return []
        return [(self._run if isinstance(node, Text) else self._literal)(span, value, old)]

    def set_attribute(self, node: Node, name: str, value: str) -> list[Splice]:
        if not isinstance(node, Element) or not is_element(node):
            raise Refusal(f"set_attribute needs an element, and this is {kind_of(node)}.")
        if tokens.is_declaration(name):
            self._naming.split(name)
            declaration = Namespace(node, name[len("xmlns:") :], value)
            if span := self._spans.attribute(declaration):
                return [self._literal(span, value)]
            return self._add_attribute(node, name, value)
        qualified = self._naming.qualify(
            name, self._document.names.in_scope(node), is_attribute=True
        )
        if node.get(qualified.expanded) is not None:
            return self.set(Attribute(node, qualified.expanded), value)
        return self._add_attribute(
            node, qualified.written, value, self._naming.declaration(qualified)
        )

    def rename(self, node: Node, name: str) -> list[Splice]:
        if isinstance(node, Attribute):
            return self._rename_attribute(node, name)
        if isinstance(node, Element) and is_element(node):
            return self._rename_element(node, name)
        if not isinstance(node, Element) or node.tag is not INSTRUCTION:
            raise Refusal(f"The node is {kind_of(node)}, which cannot be renamed.")
        self._naming.split(name)
        start = self._spans.start(node) + len("<?")
        return [(start, start + len(split_instruction(node)[0]), name)]

    def _set_element(self, element: Element, value: str) -> list[Splice]:
        if element is self._document.top:
            raise Refusal("The document node has no text of its own. Select an element.")
        if len(element):
            return self._set_among_comments(element, value)
        if (element.text or "") == value:
            return []
        self._spans.check_own_content(element)
        if content := self._spans.content(element):
            return [self._run(content, value, element.text or "")]
        return [self._spans.fill_empty(element, self._escaper.text(value))]

    def _set_among_comments(self, element: Element, value: str) -> list[Splice]:
        """The comments stay, and the value takes the place of the first text."""
        if any(map(is_element, element)):
            raise Refusal(
                "The element has child elements, which set would destroy. Select its text() or a "
                "child, or use replace with markup."
            )
        if string_value(element) == value:
            return []
        texts = [Text(element, False), *(Text(child, True) for child in element)]
        for node in (*element, *filter(string_value, texts)):
            self._spans.check_written(node)
        first = next((text for text in texts if string_value(text).strip(SPACE)), texts[-1])
        return [
            self._run(self._spans.text(one), value if one == first else "", string_value(one))
            for one in texts
        ]

    def _run(self, span: Span, value: str, old: str) -> Splice:
        start, end = span
        written, escaper = self._text[start:end], self._escaper
        escape = escaper.cdata if value and "<![CDATA[" in written else escaper.text
        if self.is_computed and value and escape(old) != written:
            entities = self._document.source.doctype.entities
            if kept := rewrite_value(written, old, value, entities, escaper.text, escaper.cdata):
                return start, end, kept
        return start, end, escape(value)

    def _literal(self, attribute: Span, value: str, old: str = "") -> Splice:
        quote = self._text[attribute[1] - 1]
        start, end = self._text.index(quote, attribute[0]) + 1, attribute[1] - 1
        written, escape = self._text[start:end], partial(self._escaper.attribute, quote=quote)
        if self.is_computed and escape(old) != written:
            entities = self._document.source.doctype.entities
            if kept := rewrite_value(written, old, value, entities, escape, None):
                return start, end, kept
        return start, end, escape(value)

    def _set_comment_or_instruction(self, node: Element, value: str) -> list[Splice]:
        if string_value(node) == value:
            return []
        start, end = self._spans.span(node)
        if node.tag is COMMENT:
            if "--" in value or value.endswith("-"):
                raise Refusal('A comment cannot hold "--" or end with "-".')
            return [
                (start + len("<!--"), end - len("-->"), self._escaper.verbatim(value, "A comment"))
            ]
        if "?>" in value or value != value.lstrip(SPACE):
            raise Refusal('An instruction cannot hold "?>" or begin with white space.')
        start, end = start + len("<?") + len(split_instruction(node)[0]), end - len("?>")
        data = self._text[start:end]
        separator = data[: len(data) - len(data.lstrip(SPACE))] or " "
        return [(start, end, value and separator + self._escaper.verbatim(value, "An instruction"))]

    def _add_attribute(
        self, element: Element, name: str, value: str, declaration: str = ""
    ) -> list[Splice]:
        """After the last one, with its quotes, and on a new line if that has one."""
        tag = self._spans.start_tag(element)
        end, separator = tag.attributes_end, tag.last_separator
        quote = self._text[end - 1] if separator else '"'
        if not separator.strip(" \t"):
            separator = " "
        added = f"{name}={quote}{self._escaper.attribute(value, quote)}{quote}"
        return [(end, end, "".join(separator + one for one in (declaration[1:], added) if one))]

    def _rename_element(self, element: Element, name: str) -> list[Splice]:
        qualified = self._naming.qualify(
            name, self._document.names.in_scope(element), is_attribute=False
        )
        if qualified.expanded == element.tag and qualified.written != name:
            return []
        if ":" not in name and split_name(element.tag)[0] != split_name(qualified.expanded)[0]:
            self.left_namespace = True
        start, end = self._spans.start(element) + 1, self._spans.start_tag(element).name_end
        splices = [(start, end, qualified.written + self._naming.declaration(qualified))]
        if content := self._spans.content(element):
            closing = content[1] + len("</")
            splices.append((closing, closing + end - start, qualified.written))
        return splices

    def _rename_attribute(self, node: Attribute, name: str) -> list[Splice]:
        if tokens.is_declaration(name):
            raise Refusal("An attribute cannot become a namespace declaration.")
        names = self._document.names
        qualified = self._naming.qualify(name, names.in_scope(node.owner), is_attribute=True)
        if qualified.expanded == node.name:
            return []
        start, _ = self._spans.span(node)
        self._spans.check_no_default(node)
        other = Attribute(node.owner, qualified.expanded)
        if node.owner.get(other.name) is not None and self._spans.attribute(other):
            raise Refusal(f"The element already has an attribute `{truncate(name)}`.")
        written = f"{self._naming.declaration(qualified)} {qualified.written}"[1:]
        return [(start, start + len(names.qualified(node)), written)]
