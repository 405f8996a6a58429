"""What a host gives an operation, and the one way from a text, handle or name to a tree."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

from oxml_mcp.document import Document, parse
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.decoding import Decoded, decode_file
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.limits import MIB, UNPAGED, Limits
from oxml_mcp.lru import Lru
from oxml_mcp.operations.sources import Source
from oxml_mcp.store import Store
from oxml_mcp.streaming.stored_document import WHOLE_BYTES, StoredDocument

Json: TypeAlias = dict[str, Any]
R = TypeVar("R", bound=tuple[Any, ...])


def request_from(kind: type[R], arguments: Mapping[str, Any], **others: Any) -> R:
    """A named tuple from the arguments or options that are named as its fields."""
    names: tuple[str, ...] = kind._fields  # type: ignore[attr-defined]
    return kind(**{name: arguments[name] for name in names if name in arguments} | others)


class Reading(NamedTuple):
    """How a text becomes a tree. Hosts fill it with `request_from`."""

    #: Set by the operations that judge or rewrite the text itself, so that nothing is repaired.
    as_written: bool = False


class Context:
    """Serves one call. A host overrides the methods in which it differs."""

    reading = Reading()
    #: The texts that the caller gave for the resolver, by their locations.
    supplied: Mapping[str, str | File] | None = None
    #: A smaller tree that no cache holds is gone too soon to repay the time of compacting it.
    compacts_from = MIB
    #: Whether a caller's bindings go with the documents' own, and not in their place.
    adds_to_own_namespaces = False

    def __init__(
        self,
        limits: Limits = UNPAGED,
        store: Store | None = None,
        *,
        trees: DocumentCache | None = None,
        compiled: Lru[Hashable, Any] | None = None,
    ) -> None:
        self.limits, self.store, self.trees = limits, store, trees
        self.compiled = Lru[Hashable, Any](32 * MIB) if compiled is None else compiled
        #: The reader and the operation add theirs.
        self.hints: list[str] = []

    @cached_property
    def resolver(self) -> Resolver:
        """Finds DTDs, schemas and included files."""
        return Resolver(self.supplied, self.store, self.compiled)

    def changed(self, **attributes: Any) -> Self:
        """A copy that shares all else, the hints included."""
        context = copy(self)
        vars(context).update(attributes)
        return context

    def as_written(self) -> Self:
        return self.changed(reading=self.reading._replace(as_written=True))

    def parse(self, text: str, name: str | None = None, keep: bool = True) -> Document:
        """Every tree that an operation works on is made here. `keep` asks for it to be cached."""
        if self.trees and keep:
            document = self.trees.parse(text, self.limits, name, self.resolver)
        else:
            compact = keep and len(text) >= self.compacts_from
            document = parse(text, self.limits, name=name, resolver=self.resolver, compact=compact)
        self.hints += document.hints
        return document

    def text(self, source: Source, keep: bool = True) -> str:
        if source.text is not None:
            return source.text
        assert self.store and source.name is not None
        return self.store.whole(self.store.load(source.name, keep=keep))

    def tree(self, source: Source, keep: bool = True) -> Document:
        return source.tree or self.parse(self.text(source, keep), source.name, keep)

    def stored(self, source: Source, whole_bytes: int = WHOLE_BYTES) -> StoredDocument | None:
        """For reading in one pass. None if the text is in memory already."""
        if source.text is not None:
            return None
        assert self.store and source.name is not None
        return StoredDocument(self.store, source.name, self.parse, whole_bytes)

    def with_bytes(self, source: Source) -> Source:
        """With `saved` if it is a file, for output that must match the very bytes."""
        store, name = self.store, source.name
        if source.text is not None or not (store and name and store.is_listed(name)):
            return source
        saved: Decoded = decode_file(store.read_bytes(name))
        return Source(name, saved.text, saved=saved)

    def patch_name(self, name: str) -> str:
        return self.store.real_name(name) if self.store else name

    def can_read_twice(self, name: str) -> bool:
        return True

    def reachable(self) -> Store | None:
        """What doc() and collection() may read."""
        return self.store

    def loading(self, main: File) -> AbstractContextManager[None]:
        """Surrounds the loading of a schema or rules, for a host that names the file at fault."""
        return nullcontext()
