"""Finds the Schematron in the annotations of a RELAX NG or XSD file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import XML_NAMESPACE, XSLT_NAMESPACE, is_element, split_name
from oxml_mcp.validation.relaxng.source import RNG, is_compact
from oxml_mcp.validation.sources import SCHEMATRON_NAMESPACES
from oxml_mcp.validation.xsd.names import XS

_XSL = f"{{{XSLT_NAMESPACE}}}"
_LOCATIONS = {
    **dict.fromkeys((RNG + "include", RNG + "externalRef"), "href"),
    **{XS + kind: "schemaLocation" for kind in ("include", "import", "redefine", "override")},
}


def is_compact_grammar(text: str) -> bool:
    return is_compact(text) and bool(re.search(r"\b(?:element|include|namespace)\s", text))


def is_grammar(root: Element) -> bool:
    return root.tag.startswith(RNG) or root.tag == XS + "schema"


def embedded_parts(parent: Element) -> Iterator[Element | str]:
    """The outermost Schematron elements, and the locations of the files that may hold more."""
    location = parent.get(_LOCATIONS.get(parent.tag, ""))
    if location and parent.get("namespace") != XML_NAMESPACE:  # its schema is built in
        yield location.strip()
    for child in filter(is_element, parent):
        is_schematron = split_name(child.tag)[0] in SCHEMATRON_NAMESPACES
        if is_schematron or child.tag in (_XSL + "key", _XSL + "function"):
            yield child
        elif child.tag != XS + "documentation":
            yield from embedded_parts(child)
