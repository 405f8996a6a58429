"""An element as an XPath test sees it: with no parent and no comments, and with its defaults."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.builder import Builder
from oxml_mcp.document.nodes import Attribute, Node, Text, children, is_element, string_value
from oxml_mcp.limits import UNPAGED
from oxml_mcp.validation.xsd.assessment.findings import Findings, TypedText
from oxml_mcp.validation.xsd.components.assertion_xpath import as_items
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.items import Items


class Fragment:
    """A copy of `element`. Given `attributes`, it has those, untyped, and no content."""

    def __init__(
        self, findings: Findings, element: Element, attributes: Mapping[str, str] | None = None
    ) -> None:
        self._findings, self._builder = findings, Builder(UNPAGED)
        self._types: dict[Node, Any] = {}
        self._literals: dict[Node, TypedText | None] = {}
        if attributes is None:
            self._copy(element)
        else:
            self._start(element, attributes)
            self._builder.end()
        self.document = self._builder.document

    def typed_value(self, node: Node) -> Items | None:
        """None for a node that has only its text."""
        if node in self._literals:
            literal = self._literals[node]
            try:
                return as_items(literal and literal.value())
            except InvalidValueError:
                return None
        if (xsd_type := self._types.get(node)) is None or xsd_type.mixed:
            return None
        if xsd_type.is_empty():
            return []
        raise Fault("FOTY0012", "an element that holds only elements has no value")

    def _start(self, element: Element, attributes: Mapping[str, str]) -> Element:
        self._builder.open_copy(self._findings.document, element)
        for name, value in attributes.items():
            self._builder.attribute(name, value)
        return self._builder.current

    def _copy(self, element: Element) -> None:
        findings, builder = self._findings, self._builder
        typed, is_top = findings.typed.get(element), not builder.is_open
        declared = findings.attributes(element, typed.type) if typed else ()
        literals = {name: literal for name, _, literal in declared}
        copy = self._start(element, element.attrib | {k: v.text for k, v in literals.items()})
        self._literals |= {Attribute(copy, name): literal for name, literal in literals.items()}
        if typed and not is_top:  # which has no type yet. Its value is in $value.
            self._types[copy] = typed.type
        if typed and typed.type.simple_type is not None:
            content = findings.content(element, typed)
            builder.text(content.text if content else "")
            self._literals |= {} if is_top else {copy: content}
        keeps_text = not typed or (typed.type.simple_type is None and typed.type.mixed)
        for node in children(element):
            if isinstance(node, Element) and is_element(node):
                self._copy(node)
            elif isinstance(node, Text) and keeps_text:
                builder.text(string_value(node))
        builder.end()
