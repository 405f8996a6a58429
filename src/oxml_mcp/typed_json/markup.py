"""Writes a tree that has no prefixes as XML, with every namespace declared on its root.

A text or an attribute value may be `Words`, whose QNames get their prefixes here too.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element, QName

from oxml_mcp.document.nodes import XML_NAMESPACE, split_name
from oxml_mcp.serialization.escaping import escape_attribute, escape_text
from oxml_mcp.validation.xsd.names import XSD_NAMESPACE, XSI_NAMESPACE

Words: TypeAlias = tuple[str | QName, ...]

_USUAL_PREFIXES = {XSI_NAMESPACE: "xsi", XSD_NAMESPACE: "xs"}


def write_tree(root: Element, preferred: Mapping[str, str], *, use_default: bool) -> str:
    """`preferred` has prefixes by URI. `use_default` lets the root's namespace do without one."""
    names = dict.fromkeys(_names(root))
    namespaces = dict.fromkeys(split_name(name)[0] for name in names)
    in_attributes = {split_name(name)[0] for element in root.iter() for name in element.attrib}
    prefixes = {"": "", XML_NAMESPACE: "xml"}
    own = split_name(root.tag)[0]
    if use_default and "" not in namespaces and own not in in_attributes:
        prefixes[own] = ""
    taken = {"", "xml", "xmlns"}
    numbered = (f"ns{number}" for number in count(1))
    for uri in namespaces:
        if uri not in prefixes:
            prefix = _USUAL_PREFIXES.get(uri) or preferred.get(uri, "")
            while prefix in taken:
                prefix = next(numbered)
            prefixes[uri] = prefix
            taken.add(prefix)
    declarations = "".join(
        f' xmlns{prefix and ":"}{prefix}="{escape_attribute(uri)}"'
        for uri, prefix in prefixes.items()
        if uri not in ("", XML_NAMESPACE)
    )
    writer = _Writer(prefixes)
    writer.write(root, declarations)
    return "".join(writer.pieces)


def _names(root: Element) -> Iterator[str]:
    """All that need a prefix or the default namespace. Unqualified attributes need neither."""
    for element in root.iter():
        yield element.tag
        yield from (name for name in element.attrib if name[0] == "{")
        values: tuple[Any, ...] = (element.text, *element.attrib.values())
        words = (word for value in values if isinstance(value, tuple) for word in value)
        yield from (word.text for word in words if isinstance(word, QName))


class _Writer:
    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self._prefixes = prefixes
        self.pieces: list[str] = []

    def write(self, element: Element, declarations: str = "") -> None:
        tag = self._qualified(element.tag)
        attributes = "".join(
            f' {self._qualified(name)}="{escape_attribute(self._text(value))}"'
            for name, value in element.items()
        )
        if element.text or len(element):
            text = escape_text(self._text(element.text or ""))
            self.pieces.append(f"<{tag}{declarations}{attributes}>{text}")
            for child in element:
                self.write(child)
            self.pieces.append(f"</{tag}>")
        else:
            self.pieces.append(f"<{tag}{declarations}{attributes}/>")
        if element.tail:
            self.pieces.append(escape_text(element.tail))

    def _text(self, value: str | Words) -> str:
        if isinstance(value, str):
            return value
        return " ".join(self._qualified(it.text) if isinstance(it, QName) else it for it in value)

    def _qualified(self, name: str) -> str:
        uri, local = split_name(name)
        prefix = self._prefixes[uri]
        return f"{prefix}:{local}" if prefix else local
