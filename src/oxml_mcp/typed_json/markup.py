"""Gives prefixes to a draft: a plain tree that has none. They are all declared on its root.

In a draft, a text or an attribute value may be `Words`, whose QNames get their prefixes here too.
An attribute in the xmlns namespace binds a prefix that some text relies on.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import count
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element, QName

from oxml_mcp.document import Document
from oxml_mcp.document.builder import Builder, ElementName
from oxml_mcp.document.nodes import XML_NAMESPACE, XMLNS_NAMESPACE, split_name
from oxml_mcp.limits import Limits
from oxml_mcp.serialization.output import write_output
from oxml_mcp.serialization.parameters import Parameters
from oxml_mcp.validation.xsd.names import XSD_NAMESPACE, XSI_NAMESPACE

Words: TypeAlias = tuple[str | QName, ...]

XMLNS = f"{{{XMLNS_NAMESPACE}}}"
_USUAL_PREFIXES = {XSI_NAMESPACE: "xsi", XSD_NAMESPACE: "xs"}


def build_document(
    draft: Element, preferred: Mapping[str, str], limits: Limits, *, use_default: bool = True
) -> Document:
    """`preferred` has prefixes by URI. `use_default` lets the root's namespace do without one."""
    prefixes = _prefixes(draft, {**preferred, **_USUAL_PREFIXES}, use_default)
    builder = Builder(limits)
    name_of = cache(lambda tag: ElementName(tag, prefixes[split_name(tag)[0]]))
    bindings = {prefix: uri for uri, prefix in prefixes.items() if uri}
    root_name = ElementName(draft.tag, prefixes[split_name(draft.tag)[0]], bindings)

    def text(value: str | Words) -> str:
        if isinstance(value, str):
            return value
        return " ".join(name_of(it.text).qualified if isinstance(it, QName) else it for it in value)

    def add(element: Element) -> None:
        builder.open(root_name if element is draft else name_of(element.tag))
        for name, value in element.items():
            if name.startswith(XMLNS):
                builder.namespace(name[len(XMLNS) :], value)
            else:
                builder.attribute(name, text(value), prefixes[split_name(name)[0]])
        builder.text(text(element.text or ""))
        for child in element:
            add(child)
            builder.text(child.tail or "")
        builder.end()

    builder.start_document()
    add(draft)
    builder.end()
    return builder.document


def write_document(document: Document, limits: Limits, *, indent: bool = False) -> str:
    return write_output([(document, document.top)], Parameters(indent=indent), limits)


def _prefixes(draft: Element, preferred: Mapping[str, str], use_default: bool) -> dict[str, str]:
    namespaces = dict.fromkeys(split_name(name)[0] for name in dict.fromkeys(_names(draft)))
    attributes = [each for element in draft.iter() for each in element.items()]
    in_attributes = {split_name(name)[0] for name in dict(attributes)}
    bound = {(name[len(XMLNS) :], uri) for name, uri in attributes if name.startswith(XMLNS)}
    prefixes = {"": "", XML_NAMESPACE: "xml"}
    own = split_name(draft.tag)[0]
    if use_default and "" not in namespaces and own not in in_attributes:
        prefixes[own] = ""
    taken = {"", "xml", "xmlns"}
    numbered = (f"ns{number}" for number in count(1))
    for uri in namespaces:
        if uri not in prefixes and uri != XMLNS_NAMESPACE:
            prefix = preferred.get(uri, "")
            while prefix in taken or any(it == prefix and to != uri for it, to in bound):
                prefix = next(numbered)
            prefixes[uri] = prefix
            taken.add(prefix)
    return prefixes


def _names(draft: Element) -> Iterator[str]:
    """All that need a prefix or the default namespace. Unqualified attributes need neither."""
    for element in draft.iter():
        yield element.tag
        yield from (name for name in element.attrib if name[0] == "{")
        values: tuple[Any, ...] = (element.text, *element.attrib.values())
        words = (word for value in values if isinstance(value, tuple) for word in value)
        yield from (word.text for word in words if isinstance(word, QName))
