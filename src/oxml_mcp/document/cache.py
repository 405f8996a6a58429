"""Parsed documents, kept by their text so that a repeat question does not parse again."""

from __future__ import annotations

from oxml_mcp.document.reader import parse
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
        self._trees: Lru[str, Document] = Lru(budget_bytes)

    def parse(self, text: str, limits: Limits) -> Document:
        if document := self._trees.get(text):
            return document
        size = estimated_memory(text)
        self._trees.make_room(size)
        document = parse(text, limits, compact=self._compact)
        size += document.source.doctype.added_bytes * _BYTES_PER_TAG // len("<a/>")
        return self._trees.put(text, document, size)

    def clear(self) -> None:
        self._trees.clear()
