"""Parsed documents, kept by name and text so that a repeat question does not parse again."""

from __future__ import annotations

from oxml_mcp.document.reader import parse
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.document.tree import Document
from oxml_mcp.limits import Limits
from oxml_mcp.lru import Lru

# Measured on CPython 3.11: an element with its text and tail, and an entry in each index.
_BYTES_PER_TAG = 250
_BYTES_PER_ATTRIBUTE = 200
_BYTES_PER_DOCUMENT = 4_000


def estimated_memory(text: str) -> int:
    """Roughly what the text, its tree and its indexes take, known before parsing."""
    markup = text.count("<") * _BYTES_PER_TAG + text.count("=") * _BYTES_PER_ATTRIBUTE
    return _BYTES_PER_DOCUMENT + 2 * text.__sizeof__() + markup


class DocumentCache:
    """Holds the most recently used trees within `budget_bytes`, and always the latest one."""

    def __init__(self, budget_bytes: int, *, compact: bool = True) -> None:
        self._compact = compact
        self._trees: Lru[tuple[str | None, str], Document] = Lru(budget_bytes)

    def parse(
        self, text: str, limits: Limits, name: str | None = None, resolver: Resolver | None = None
    ) -> Document:
        document = self._trees.get((name, text)) or self._named(text, name)
        if document and document.is_current(resolver):
            return document
        del document
        self.discard(text, name)
        size = estimated_memory(text)
        self._trees.make_room(size)
        document = parse(text, limits, name=name, resolver=resolver, compact=self._compact)
        return self._keep(document, text, size)

    def _named(self, text: str, name: str | None) -> Document | None:
        """A text that was sent inline comes back by its handle, and need not be parsed again."""
        document = self._trees.get((None, text))
        if document is None or document.has_doctype or document.parts or document.unread:
            return None
        self.discard(text)
        document.name = name
        return self._keep(document, text, estimated_memory(text))

    def _keep(self, document: Document, text: str, size: int) -> Document:
        size += document.added_bytes * _BYTES_PER_TAG // len("<a/>")
        return self._trees.put((document.name, text), document, size)

    def discard(self, text: str, name: str | None = None) -> None:
        self._trees.discard((name, text))

    def trim(self) -> None:
        self._trees.trim()

    def clear(self) -> None:
        self._trees.clear()
