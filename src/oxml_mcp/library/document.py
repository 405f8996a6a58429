"""Parse once, then ask."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from oxml_mcp import document
from oxml_mcp.document.decoding import Decoded, decode_file
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.library.diff import DiffMethods
from oxml_mcp.library.edit import CollectionEditMethods, EditMethods
from oxml_mcp.library.format import FormatMethods
from oxml_mcp.library.inspect import CorpusInspectMethods, InspectMethods
from oxml_mcp.library.query import CollectionQueryMethods, QueryMethods
from oxml_mcp.library.transform import TransformMethods
from oxml_mcp.library.validate import ValidateManyMethods, ValidateMethods
from oxml_mcp.limits import UNPAGED


class XmlDocument(
    QueryMethods,
    InspectMethods,
    ValidateMethods,
    FormatMethods,
    TransformMethods,
    EditMethods,
    DiffMethods,
):
    """A parsed document. Made by `parse`."""

    def __reduce__(self) -> tuple[Any, ...]:
        """The text travels, and is parsed again on arrival."""
        return _parse, (self._document.text, self._document.name, self._saved, self._resolver)


class XmlCollection(
    CollectionQueryMethods, CorpusInspectMethods, ValidateManyMethods, CollectionEditMethods
):
    """Many documents for one question. Compressed files and zip archives are read too."""


def parse(
    xml: str | bytes, *, name: str | None = None, schemas: Mapping[str, str] | None = None
) -> XmlDocument:
    """`xml` is the content, never a path. Bytes are decoded by XML's own rule.

    `schemas` maps the location of each DTD, entity or included file to its text.
    """
    if isinstance(xml, str):
        return _parse(xml, name, None, Resolver(schemas))
    if not isinstance(xml, bytes | bytearray):
        raise TypeError(f"parse() takes the content as str or bytes, not {type(xml).__name__}")
    saved = decode_file(xml)
    return _parse(saved.text, name, saved, Resolver(schemas))


def _parse(text: str, name: str | None, saved: Decoded | None, resolver: Resolver) -> XmlDocument:
    return XmlDocument(document.parse(text, UNPAGED, name=name, resolver=resolver), saved, resolver)
