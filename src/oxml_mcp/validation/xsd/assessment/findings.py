"""What is learnt about one document while it is walked."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from xmlschema.validators import XsdElement

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import XML_NAMESPACE, Attribute, Node, is_element, own_text
from oxml_mcp.errors import truncate
from oxml_mcp.validation.xsd.components.places import written_scope
from oxml_mcp.validation.xsd.grammar import Grammar
from oxml_mcp.validation.xsd.names import LONGEST_NAME, XSI_NIL
from oxml_mcp.validation.xsd.values.builtins import Value
from oxml_mcp.validation.xsd.values.decoding import decode


class Typed(NamedTuple):
    declaration: XsdElement | None
    type: Any


class TypedText(NamedTuple):
    """The text that an attribute or a simple element has, or gets by default."""

    type: Any
    text: str
    scope: Mapping[str, str]

    def value(self) -> Value:
        """Raises InvalidValueError."""
        return decode(self.type, self.text, self.scope)


class Findings:
    """`left_out` are elements to be taken as absent."""

    def __init__(self, grammar: Grammar, document: Document, left_out: Container[Element]) -> None:
        self.grammar = grammar
        self.document = document
        self.left_out = left_out
        self.faults: list[tuple[Node, str]] = []
        #: Elements that a wildcard took without a declaration or a type to go by.
        self.unchecked: list[Element] = []
        #: Those that a wildcard lets through whatever is declared.
        self.skipped: list[Element] = []
        #: Only those that IDs, identity constraints or XPath tests may ask about.
        self.typed: dict[Element, Typed] = {}

    def report(self, node: Node, message: str) -> None:
        self.faults.append((node, message))

    def scope(self, element: Element) -> Mapping[str, str]:
        return LazyScope(self.document, element)

    def tag(self, element: Element) -> str:
        return f"<{self.name(element)}>"

    def name(self, node: Element | Attribute) -> str:
        return truncate(self.document.names.qualified(node), LONGEST_NAME)

    def children(self, element: Element) -> list[Element]:
        return [child for child in element if is_element(child) and child not in self.left_out]

    def content(self, element: Element, typed: Typed) -> TypedText | None:
        """None unless the element has simple content and is not nil."""
        declaration, simple_type = typed.declaration, typed.type.simple_type
        if simple_type is None or is_nil(element, declaration):
            return None
        text = own_text(element)
        if text or declaration is None or declaration.value_constraint is None:
            return TypedText(simple_type, text, self.scope(element))
        return TypedText(simple_type, declaration.value_constraint, constraint_scope(declaration))

    def attributes(self, element: Element, xsd_type: Any) -> Iterator[tuple[str, Any, TypedText]]:
        """Each attribute that has a declaration, with it. Defaults are among them."""
        for name, text in element.items():
            if (declaration := self.grammar.attribute(xsd_type, name)) is not None:
                yield name, declaration, TypedText(declaration.type, text, self.scope(element))
        for name, declaration in self.grammar.defaulted_attributes(xsd_type):
            if element.get(name) is None:
                default = declaration.value_constraint
                yield (
                    name,
                    declaration,
                    TypedText(declaration.type, default, constraint_scope(declaration)),
                )


class LazyScope(Mapping[str, str]):
    """Looked up on first use, since that may take a second reading of the document."""

    def __init__(self, document: Document, element: Element) -> None:
        self._names, self._element = document.names, element

    def __getitem__(self, prefix: str) -> str:
        return XML_NAMESPACE if prefix == "xml" else self._names.in_scope(self._element)[prefix]

    def __iter__(self) -> Iterator[str]:
        return iter([*self._names.in_scope(self._element), "xml"])

    def __len__(self) -> int:
        return len(self._names.in_scope(self._element)) + 1


def constraint_scope(declaration: Any) -> Mapping[str, str]:
    """The bindings for a declaration's default or fixed value."""
    if not {"default", "fixed"} & declaration.elem.attrib.keys():
        declaration = declaration.ref
    return written_scope(declaration.schema, declaration.elem)


def place_of(element: Element, attribute: str | None) -> Element | Attribute:
    """The attribute, if it is written. One that the schema supplies has no place of its own."""
    return Attribute(element, attribute) if attribute and attribute in element.attrib else element


def is_nil(element: Element, declaration: XsdElement | None) -> bool:
    nil = element.get(XSI_NIL, "").strip()
    return nil in ("true", "1") and declaration is not None and declaration.nillable
