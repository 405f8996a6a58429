"""What the methods of an `XmlDocument` share."""

from __future__ import annotations

from oxml_mcp.document import Document


class Parsed:
    """Each feature adds its methods in a subclass, and `XmlDocument` inherits them all."""

    def __init__(self, document: Document) -> None:
        self._document = document


def tree_of(parsed: Parsed) -> Document:
    return parsed._document
