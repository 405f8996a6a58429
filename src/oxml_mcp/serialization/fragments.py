"""Writes any one node as it is shown in a result: markup that reads back the same."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import (
    DOCUMENT,
    Attribute,
    Namespace,
    Node,
    Text,
    children,
    string_value,
)
from oxml_mcp.document.tokens import PREFIX_IN_VALUE, declaration_name
from oxml_mcp.document.tree import Document
from oxml_mcp.limits import Limits
from oxml_mcp.serialization.escaping import escape_attribute, escape_text
from oxml_mcp.serialization.parameters import Parameters
from oxml_mcp.serialization.xml_method import XmlWriter

_PLAIN = Parameters()


def write_node(
    document: Document, node: Node, limits: Limits, writer: XmlWriter | None = None
) -> str:
    """An element comes with the namespace declarations that it needs from its ancestors."""
    if isinstance(node, Attribute):
        return _attribute(document.names.qualified(node), string_value(node))
    if isinstance(node, Namespace):
        return _attribute(declaration_name(node.prefix), node.uri)
    if isinstance(node, Text):
        return escape_text(string_value(node))
    if node.tag == DOCUMENT:
        return "".join(write_node(document, child, limits) for child in children(node))
    writer = writer or plain_writer(limits)
    writer.add_tree(document.names, node, needed_declarations(document, node))
    return writer.take()


def plain_writer(limits: Limits) -> XmlWriter:
    """For `write_node`, where it is called for many nodes."""
    return XmlWriter(_PLAIN, limits)


def needed_declarations(document: Document, element: Element) -> dict[str, str]:
    """What an element must declare to stand alone: its own declarations and those it inherits."""
    if not document.bindings or not isinstance(element.tag, str):
        return {}
    names = document.names
    own, scope = names.declared(element), names.in_scope(element)
    if not own and list(scope) == [""] and ":" not in names.qualified(element):
        return dict(scope)  # the element itself uses the only binding
    used: set[str] = set()
    pending: list[tuple[Element, frozenset[str]]] = [(element, frozenset(own))]
    while pending and len(scope) > len(own.keys() & scope.keys()):
        inner, hidden = pending.pop()
        used |= _prefixes_used(document, inner) - hidden
        for child in inner:
            if isinstance(child.tag, str):
                declared = names.declared(child)
                pending.append((child, hidden.union(declared) if declared else hidden))
    inherited = {prefix: scope[prefix] for prefix in sorted(used) if prefix in scope}
    return inherited | {prefix: uri for prefix, uri in own.items() if uri}


def _prefixes_used(document: Document, element: Element) -> set[str]:
    qualified = document.names.qualified
    used = {qualified(element).rpartition(":")[0]}
    for name, value in element.items():
        if name[0] == "{":
            used.add(qualified(Attribute(element, name)).partition(":")[0])
            if name.endswith("XMLSchema-instance}type") and ":" not in value:
                used.add("")
        if ":" in value:
            used.update(PREFIX_IN_VALUE.findall(value))
    if element.text and ":" in element.text:
        used.update(PREFIX_IN_VALUE.findall(element.text))
    return used


def _attribute(name: str, value: str) -> str:
    return f'{name}="{escape_attribute(value)}"'
