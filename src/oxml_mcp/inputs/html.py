"""HTML as the tree that a browser builds with scripts off."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from oxml_mcp.document.builder import Builder, ElementName
from oxml_mcp.document.characters import FORBIDDEN, NAME_PART, NCNAME, as_comment
from oxml_mcp.document.expat_input import too_deep
from oxml_mcp.document.nodes import XML_NAMESPACE
from oxml_mcp.inputs.html_parser import parse_page
from oxml_mcp.limits import ELEMENT_DEPTH

_NAMESPACES = {"svg": "http://www.w3.org/2000/svg", "math": "http://www.w3.org/1998/Math/MathML"}
_ATTRIBUTE_NAMESPACES = {"xml": XML_NAMESPACE, "xlink": "http://www.w3.org/1999/xlink"}
_NOT_IN_NAMES = re.compile(f"[^{NAME_PART}]")


def build_html(text: str, builder: Builder) -> list[str]:
    """Sends the page's nodes to the builder, and gives the hints."""
    root = parse_page(text)
    copier = _Copier(builder)
    try:
        copier.add_children(root, 0)
    finally:
        _dismantle(root)
    if not copier.renamed:
        return []
    written, name = next(iter(copier.renamed.items()))
    return [f"In names, a character that XML forbids became _, so {written[:40]} is {name[:40]}."]


class _Copier:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._elements: dict[tuple[str, str], ElementName] = {}
        self._attributes: dict[str, tuple[str, str]] = {}
        self.renamed: dict[str, str] = {}

    def add_children(self, parent: Any, depth: int) -> None:
        builder = self._builder
        for node in parent.children:
            name = node.name
            if name == "#text":
                builder.text(_allowed(node.data))
            elif name[0] == "#":  # to a browser, an instruction is a comment too
                comment = _allowed(node.data if name == "#comment" else f"?{node.data}?")
                builder.comment(as_comment(comment))
            elif name == "!doctype":
                continue
            elif depth == ELEMENT_DEPTH:
                raise too_deep()
            else:
                key = name, node.namespace
                builder.open(self._elements.get(key) or self._element_name(key))
            # An element that the page leaves out, such as <tbody>, is on its parent's line.
            if line := node.origin_line or int(not depth):
                builder.place(line, node.origin_col or 1)
            if name[0] != "#":
                if node.attrs:
                    self._add_attributes(node.attrs)
                content = node.template_content or node
                if content.children:
                    self.add_children(content, depth + 1)
                builder.end()

    def _add_attributes(self, attributes: Mapping[str, str | None]) -> None:
        taken: set[str] = set()
        for written, value in attributes.items():
            name, prefix = self._attributes.get(written) or self._attribute_name(written)
            if written in self.renamed:
                while name in attributes or name in taken:  # :class and @class, beside _class
                    name += "_"
                taken.add(name)
            if name:
                self._builder.attribute(name, _allowed(value) if value else "", prefix)

    def _element_name(self, key: tuple[str, str]) -> ElementName:
        local, uri = self._as_xml_name(key[0]), _NAMESPACES.get(key[1])
        name = self._elements[key] = ElementName(f"{{{uri}}}{local}" if uri else local)
        return name

    def _attribute_name(self, written: str) -> tuple[str, str]:
        """The name and its prefix. No name for `xmlns`, which means nothing in HTML."""
        prefix, _, local = written.partition(":")
        if prefix == "xmlns":
            found = "", ""
        elif prefix in _ATTRIBUTE_NAMESPACES and NCNAME.fullmatch(local):
            found = f"{{{_ATTRIBUTE_NAMESPACES[prefix]}}}{local}", prefix
        else:
            found = self._as_xml_name(written), ""
        self._attributes[written] = found
        return found

    def _as_xml_name(self, written: str) -> str:
        if NCNAME.fullmatch(written):
            return written
        name = _NOT_IN_NAMES.sub("_", written)
        name = self.renamed[written] = name if NCNAME.fullmatch(name) else f"_{name}"
        return name


def _allowed(text: str) -> str:
    """As the HTML standard turns a page into XML: a form feed is a space, and the rest U+FFFD."""
    if text.isprintable() or not FORBIDDEN.search(text):
        return text
    return FORBIDDEN.sub("\ufffd", text.replace("\f", " "))


def _dismantle(root: Any) -> None:
    """Unlinks the tree, which frees it at once and without overflowing WebAssembly's stack."""
    pending = [root]
    while pending:
        node = pending.pop()
        node.parent = None
        if node.name != "#text" and node.children:
            pending += node.children
            node.children = None
