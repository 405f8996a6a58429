"""What the methods of an `XmlDocument` share."""

from __future__ import annotations

from oxml_mcp.document import Document
from oxml_mcp.document.decoding import Decoded
from oxml_mcp.document.resolver import Resolver


class Parsed:
    """Each feature adds its methods in a subclass, and `XmlDocument` inherits them all."""

    def __init__(
        self, document: Document, saved: Decoded | None = None, resolver: Resolver | None = None
    ) -> None:
        self._document = document
        #: The bytes and their encoding, if the document came as bytes.
        self._saved = saved
        self._resolver = resolver


def tree_of(parsed: Parsed) -> Document:
    if not isinstance(parsed, Parsed):
        raise TypeError(f"expected what oxml_mcp.parse() returns, not {type(parsed).__name__}")
    return parsed._document
