"""Parsed documents, kept by their text so that a repeat question does not parse again."""

from __future__ import annotations

from collections import OrderedDict

from oxml_mcp.document.reader import parse
from oxml_mcp.document.tree import Document
from oxml_mcp.limits import Limits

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
        self._budget_bytes = budget_bytes
        self._used_bytes = 0
        self._entries: OrderedDict[str, tuple[Document, int]] = OrderedDict()

    def parse(self, text: str, limits: Limits) -> Document:
        if text in self._entries:
            self._entries.move_to_end(text)
            return self._entries[text][0]
        size = estimated_memory(text)
        # Room is made first, so that old trees and the new one never add up.
        while self._entries and self._used_bytes + size > self._budget_bytes:
            self._used_bytes -= self._entries.popitem(last=False)[1][1]
        document = parse(text, limits, compact=self._compact)
        size += document.source.doctype.added_bytes * _BYTES_PER_TAG // len("<a/>")
        self._entries[text] = document, size
        self._used_bytes += size
        return document

    def clear(self) -> None:
        self._entries.clear()
        self._used_bytes = 0
