"""Writes a node as markup that reads back the same."""

from __future__ import annotations

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import (
    COMMENT,
    DOCUMENT,
    INSTRUCTION,
    Attribute,
    Namespace,
    Node,
    Text,
    children,
    string_value,
)
from oxml_mcp.document.tokens import PREFIX_IN_VALUE, declaration_name
from oxml_mcp.document.tree import Document
from oxml_mcp.limits import Limits, check_output_size

# A reader would turn a carriage return into a line feed. The others come from XML 1.1.
_NEEDS_REFERENCE = re.compile("[\x01-\x08\x0b-\x1f]")


def escape_text(text: str) -> str:
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    if text.isprintable():
        return text
    return _NEEDS_REFERENCE.sub(lambda control: f"&#{ord(control[0])};", text)


def escape_attribute(text: str) -> str:
    """For double quotes. A reader would turn tabs and line ends into spaces."""
    return escape_text(text).replace('"', "&quot;").replace("\t", "&#9;").replace("\n", "&#10;")


def write_node(document: Document, node: Node, limits: Limits) -> str:
    """An element comes with the namespace declarations that it needs from its ancestors."""
    if isinstance(node, Attribute):
        return _attribute(document.names.qualified(node), string_value(node))
    if isinstance(node, Namespace):
        return _declaration(node.prefix, node.uri)
    if isinstance(node, Text):
        return escape_text(string_value(node))
    if node.tag == DOCUMENT:
        return "".join(write_node(document, child, limits) for child in children(node))
    writer = _Writer(document, limits)
    writer.write(node, needed_declarations(document, node))
    return "".join(writer.pieces)


def needed_declarations(document: Document, element: Element) -> dict[str, str]:
    """What an element must declare to stand alone: its own declarations and those it inherits."""
    if not document.bindings or not isinstance(element.tag, str):
        return {}
    names = document.names
    own, scope = names.declared(element), names.in_scope(element)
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


class _Writer:
    def __init__(self, document: Document, limits: Limits) -> None:
        self._names = document.names
        self._limits = limits
        self._size = 0
        self.pieces: list[str] = []

    def write(self, node: Element, declarations: Mapping[str, str]) -> None:
        if node.tag is COMMENT:
            self._add(f"<!--{node.text or ''}-->")
        elif node.tag is INSTRUCTION:
            self._add(f"<?{node.text}?>")
        elif not len(node) and not node.text:
            self._add(f"<{self._tag_content(node, declarations)}/>")
        else:
            self._add(f"<{self._tag_content(node, declarations)}>{escape_text(node.text or '')}")
            for child in node:
                self.write(child, self._names.declared(child))
                if child.tail:
                    self._add(escape_text(child.tail))
            self._add(f"</{self._names.qualified(node)}>")

    def _tag_content(self, element: Element, declarations: Mapping[str, str]) -> str:
        qualified = self._names.qualified
        parts = [qualified(element)]
        parts += (_declaration(prefix, uri) for prefix, uri in declarations.items())
        parts += (_attribute(qualified(Attribute(element, k)), v) for k, v in element.items())
        return " ".join(parts)

    def _add(self, piece: str) -> None:
        self._size += len(piece)
        check_output_size(self._size, self._limits)
        self.pieces.append(piece)


def _attribute(name: str, value: str) -> str:
    return f'{name}="{escape_attribute(value)}"'


def _declaration(prefix: str, uri: str) -> str:
    return _attribute(declaration_name(prefix), uri)
