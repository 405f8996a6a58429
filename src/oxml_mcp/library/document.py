"""Parse once, then ask."""

from __future__ import annotations

from collections.abc import Mapping

from oxml_mcp import document
from oxml_mcp.document.decoding import decode_file
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.library.format import FormatMethods
from oxml_mcp.library.inspect import InspectMethods
from oxml_mcp.library.query import QueryMethods
from oxml_mcp.library.transform import TransformMethods
from oxml_mcp.library.validate import ValidateMethods
from oxml_mcp.limits import UNPAGED


class XmlDocument(QueryMethods, InspectMethods, ValidateMethods, FormatMethods, TransformMethods):
    """A parsed document. Made by `parse`."""


def parse(
    xml: str | bytes, *, name: str | None = None, schemas: Mapping[str, str] | None = None
) -> XmlDocument:
    """`xml` is the content, never a path. Bytes are decoded by XML's own rule.

    `schemas` maps the location of each DTD, entity or included file to its text.
    """
    resolver = Resolver(schemas)
    if isinstance(xml, str):
        return XmlDocument(
            document.parse(xml, UNPAGED, name=name, resolver=resolver), None, resolver
        )
    saved = decode_file(xml)
    return XmlDocument(
        document.parse(saved.text, UNPAGED, name=name, resolver=resolver), saved, resolver
    )
