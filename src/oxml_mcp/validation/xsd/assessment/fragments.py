"""An element as an XPath test sees it: with no parent and no comments, and with its defaults."""

from __future__ import annotations

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from oxml_mcp.document.names import Names
from oxml_mcp.document.nodes import DOCUMENT, XML_NAMESPACE, Attribute, Node, is_element
from oxml_mcp.document.parsed import ParsedDocument
from oxml_mcp.validation.xsd.assessment.findings import Findings, TypedText
from oxml_mcp.validation.xsd.components.assertion_xpath import as_items
from oxml_mcp.validation.xsd.names import spell_name
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.items import Items


class Fragment(ParsedDocument):
    """A copy of `element`. Given `attributes`, it has those, untyped, and no content."""

    def __init__(
        self, findings: Findings, element: Element, attributes: Mapping[str, str] | None = None
    ) -> None:
        self._findings = findings
        self._originals: dict[Element, Element] = {}
        self._literals: dict[Node, TypedText | None] = {}
        top = self._copy(element) if attributes is None else Element(element.tag, dict(attributes))
        self._originals[top] = element
        holder = Element(DOCUMENT)
        holder.append(top)
        super().__init__(findings.document.source, holder, [])
        self.top = top
        self.names = _CopiedNames(findings.document.names, self._originals)

    def typed_value(self, node: Node) -> Items | None:
        """None for a node that has only its text."""
        if node in self._literals:
            literal = self._literals[node]
            try:
                return as_items(literal and literal.value())
            except InvalidValueError:
                return None
        typed = self._findings.typed.get(self._originals.get(node))  # type: ignore[arg-type]
        if typed is None or node is self.top or typed.type.mixed:
            return None
        if typed.type.is_empty():
            return []
        raise Fault("FOTY0012", "an element that holds only elements has no value")

    def _copy(self, element: Element, *, is_top: bool = True) -> Element:
        copy = Element(element.tag, dict(element.items()))
        self._originals[copy], copy.text = element, element.text
        for child in element:
            if is_element(child):
                copy.append(self._copy(child, is_top=False))
                copy[-1].tail = child.tail
            elif len(copy):
                copy[-1].tail = (copy[-1].tail or "") + (child.tail or "")
            else:
                copy.text = (copy.text or "") + (child.tail or "")
        if typed := self._findings.typed.get(element):
            for name, _, literal in self._findings.attributes(element, typed.type):
                copy.set(name, literal.text)
                self._literals[Attribute(copy, name)] = literal
            if typed.type.simple_type is not None:
                content = self._findings.content(element, typed)
                copy.text = content and content.text
                # The element under test has no type yet. Its value is in $value.
                if not is_top:
                    self._literals[copy] = content
            elif not typed.type.mixed:
                _drop_layout(copy)
        return copy


def _drop_layout(element: Element) -> None:
    element.text = None
    for child in element:
        child.tail = None


class _CopiedNames(Names):
    def __init__(self, names: Names, originals: Mapping[Element, Element]) -> None:
        self._names, self._originals = names, originals

    def qualified(self, node: Element | Attribute) -> str:
        if isinstance(node, Element):
            return self._names.qualified(self._originals[node])
        scope = {"xml": XML_NAMESPACE, **self.in_scope(node.owner)}
        return spell_name(node.name, scope, attribute=True)

    def declared(self, element: Element) -> Mapping[str, str]:
        return self._names.declared(self._originals[element])

    def in_scope(self, element: Element) -> Mapping[str, str]:
        return self._names.in_scope(self._originals[element])
