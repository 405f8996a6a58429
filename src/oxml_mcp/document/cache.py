"""Parsed documents, kept by name and text so that a repeat question does not parse again."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable
from typing import TypeVar

from oxml_mcp.document.external import File, Lookups, still_hold
from oxml_mcp.document.reader import parse
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.document.tree import Document
from oxml_mcp.limits import MIB, Limits
from oxml_mcp.lru import Lru

# Measured on CPython 3.11: an element with its text and tail, and an entry in each index.
_BYTES_PER_TAG = 250
_BYTES_PER_ATTRIBUTE = 200
_BYTES_PER_DOCUMENT = 4_000
_BYTES_PER_MODULE = 4 * MIB  # the look-up tables that validation fills in

T = TypeVar("T")


def estimated_memory(text: str) -> int:
    """Roughly what the text, its tree and its indexes take, known before parsing."""
    markup = text.count("<") * _BYTES_PER_TAG + text.count("=") * _BYTES_PER_ATTRIBUTE
    return _BYTES_PER_DOCUMENT + 2 * text.__sizeof__() + markup


def load_cached(
    resolver: Resolver, settings: Hashable, main: File, load: Callable[[Resolver], T]
) -> T:
    """A schema, rule set or stylesheet. It is loaded again if a file that it refers to changes."""
    main = resolver.main(main)
    key = settings, main, tuple(resolver.supplied.items())
    resolver = resolver.for_module(main)
    entry: tuple[T, Lookups] | None = resolver.cache.get(key)
    if entry is None or not still_hold(entry[1], resolver):
        entry = load(resolver), resolver.lookups
        files = main, *resolver.supplied.values(), *resolver.lookups.values()
        texts = {file.text for file in files if file}
        resolver.cache.put(key, entry, _BYTES_PER_MODULE + sum(map(estimated_memory, texts)))
    return entry[0]


class DocumentCache:
    """Holds the most recently used trees within `budget_bytes`, and always the latest one."""

    def __init__(self, budget_bytes: int, *, compact: bool = True) -> None:
        self._compact = compact
        self._trees: Lru[tuple[str | None, str], Document] = Lru(budget_bytes)

    def parse(
        self,
        text: str,
        limits: Limits,
        name: str | None = None,
        resolver: Resolver | None = None,
        read: Callable[..., Document] = parse,
        accepted: Container[str] = ("xml",),
    ) -> Document:
        """`read` is called as `parse` is. `accepted` has the values of `read_as` that it gives."""
        document = self._trees.get((name, text)) or self._named(text, name)
        if document and document.read_as in accepted and document.is_current(resolver):
            return document
        del document
        self.discard(text, name)
        size = estimated_memory(text)
        self._trees.make_room(size)
        document = read(text, limits, name=name, resolver=resolver, compact=self._compact)
        return self._keep(document, text, size)

    def _named(self, text: str, name: str | None) -> Document | None:
        """Reuses the tree of an inline text when the same text is asked for by its handle."""
        document = self._trees.get((None, text))
        if document is None or document.has_doctype or document.parts or document.unread:
            return None
        self.discard(text)
        document.name = name
        return self._keep(document, text, estimated_memory(text))

    def _keep(self, document: Document, text: str, size: int) -> Document:
        size += document.added_bytes * _BYTES_PER_TAG // len("<a/>")
        if document.text is not text:  # a table's markup, or a repaired copy
            size = max(size, estimated_memory(document.text) + text.__sizeof__())
        return self._trees.put((document.name, text), document, size)

    def discard(self, text: str, name: str | None = None) -> None:
        self._trees.discard((name, text))

    def trim(self, budget_bytes: int) -> None:
        self._trees.trim(budget_bytes)

    def clear(self) -> None:
        self._trees.clear()
