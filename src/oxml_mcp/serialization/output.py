"""Writes a whole result by the XML, XHTML, HTML or text method."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import DOCUMENT, Text, children, is_element, string_value
from oxml_mcp.document.tree import Document
from oxml_mcp.limits import Limits
from oxml_mcp.serialization.parameters import Parameters, SerializationError
from oxml_mcp.serialization.xml_method import XmlWriter

#: A text, or a node that is no attribute or namespace.
Part: TypeAlias = str | tuple[Document, Element | Text]


def write_output(parts: Iterable[Part], parameters: Parameters, limits: Limits) -> str:
    """`parts` together are the content of the result document."""
    content = list(_top_level(parts))
    if parameters.method in ("html", "xhtml"):
        from oxml_mcp.serialization.html_method import HtmlWriter, XhtmlWriter

        writer: XmlWriter = (HtmlWriter if parameters.method == "html" else XhtmlWriter)(
            parameters, limits
        )
    else:
        writer = XmlWriter(parameters, limits)
    if parameters.method == "text":
        write = writer.characters.writer(None)
        for part in content:
            if isinstance(part, str) or is_element(part[1]):
                writer.add_text(part if isinstance(part, str) else string_value(part[1]), write)
    else:
        _write_markup(writer, content)
    return writer.characters.finished("".join(writer.pieces))


def _top_level(parts: Iterable[Part]) -> Iterator[str | tuple[Document, Element]]:
    for part in parts:
        if isinstance(part, str):
            yield part
            continue
        document, top = part
        for node in children(top) if isinstance(top, Element) and top.tag == DOCUMENT else (top,):
            yield string_value(node) if isinstance(node, Text) else (document, node)


def _write_markup(writer: XmlWriter, content: list[str | tuple[Document, Element]]) -> None:
    parameters = writer.parameters
    roots = [part for part in content if not isinstance(part, str) and is_element(part[1])]
    has_text = any(part.strip(SPACE) for part in content if isinstance(part, str))
    wants_document = parameters.doctype_system or parameters.standalone is not None
    is_checked = parameters.method != "html" and not parameters.is_xslt1
    if wants_document and is_checked and (has_text or len(roots) > 1):
        cause = "`doctype-system` and `standalone` need one root element and no text beside it"
        raise SerializationError("SEPM0004", cause)
    line_break = "\n" if parameters.indent and not has_text else ""
    if prolog := writer.prolog():
        writer.add(prolog)
    for part in content:
        if isinstance(part, str):
            writer.add_text("" if line_break else part, writer.text)
            continue
        names, node = part[0].names, part[1]
        writer.add(line_break if any(writer.pieces) else "")
        if roots and part is roots[0] and (doctype := writer.doctype(names, node)):
            writer.add(f"{doctype}\n")
        writer.add_tree(names, node, names.in_scope(node) if is_element(node) else {})
