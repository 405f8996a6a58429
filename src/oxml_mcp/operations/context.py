"""What a host gives an operation, and the one way from a text, handle or name to a tree."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from copy import copy
from functools import cached_property, partial
from typing import Any, Self, TypeAlias, TypeVar

from oxml_mcp.document import Document
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.decoding import Decoded, decode_file
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import EncodingError
from oxml_mcp.inputs.formats import split_sheet
from oxml_mcp.inputs.reading import Reading as Reading
from oxml_mcp.inputs.reading import TolerantText, read_tree
from oxml_mcp.limits import MIB, UNPAGED, Limits
from oxml_mcp.lru import Lru
from oxml_mcp.operations.sources import Source
from oxml_mcp.store import ArchiveError, Store
from oxml_mcp.streaming.stored_document import WHOLE_BYTES, Parse, StoredDocument

Json: TypeAlias = dict[str, Any]
T = TypeVar("T")
R = TypeVar("R", bound=tuple[Any, ...])


def request_from(kind: type[R], arguments: Mapping[str, Any], **others: Any) -> R:
    """A named tuple from the arguments or options that are named as its fields."""
    names: tuple[str, ...] = kind._fields  # type: ignore[attr-defined]
    return kind(**{name: arguments[name] for name in names if name in arguments} | others)


class Context:
    """Serves one call. A host overrides the methods in which it differs."""

    reading = Reading()
    #: The texts that the caller gave for the resolver, by their locations.
    supplied: Mapping[str, str | File] | None = None
    #: An uncached tree of a smaller text is freed too soon for compacting to pay.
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
        context = object.__new__(type(self))  # `copy` takes five times as long
        vars(context).update(vars(self), **attributes)
        return context

    def as_written(self) -> Self:
        return self.changed(reading=self.reading._replace(as_written=True))

    def parse(
        self, text: str, name: str | None = None, keep: bool = True, is_section: bool = False
    ) -> Document:
        """Every tree that an operation works on is made here. `keep` asks for it to be cached."""
        reading = self.reading._replace(is_section=True) if is_section else self.reading
        read = partial(read_tree, reading=reading)
        if self.trees and keep:
            accepted = reading.accepted(name, text)
            document = self.trees.parse(text, self.limits, name, self.resolver, read, accepted)
        else:
            compact = keep and len(text) >= self.compacts_from
            document = read(text, self.limits, name=name, resolver=self.resolver, compact=compact)
        self.hints += document.hints
        return document

    def text(self, source: Source, keep: bool = True) -> str:
        text = self._stored(source).text(keep=keep) if source.text is None else source.text
        if self.reading.as_written and isinstance(text, TolerantText):
            raise copy(text.error)
        return text

    def tree(self, source: Source, keep: bool = True) -> Document:
        tree = source.tree
        if tree and (tree.read_as == "xml" or not self.reading.as_written):
            return tree
        if tree and tree.read_as in self.reading.accepted(source.name, source.text or ""):
            return tree
        return self.parse(self.text(source, keep), source.name, keep)

    def stored(
        self, source: Source, whole_bytes: int = WHOLE_BYTES, parse: Parse | None = None
    ) -> StoredDocument | None:
        """For reading in one pass. None if the text is in memory already."""
        return self._stored(source, whole_bytes, parse) if source.text is None else None

    def _stored(
        self, source: Source, whole_bytes: int = WHOLE_BYTES, parse: Parse | None = None
    ) -> StoredDocument:
        assert self.store and source.name is not None
        return StoredDocument(
            self.store, source.name, parse or self.parse, whole_bytes, self.reading, self.hints
        )

    def require_xml(self, source: Source) -> None:
        """For the operations that change the text itself."""
        if source.text is not None or self._format_of(source) != "xml":
            self.reading.require_xml(source.name, self.text(source))

    def refuse_table(self, source: Source) -> None:
        """For the operations that judge the markup, of which a table has none."""
        if self._format_of(source) not in ("xml", "html"):
            self.require_xml(source)

    def _format_of(self, source: Source) -> str:
        if source.text is None and split_sheet(source.name or ""):
            return "sheet"
        return self.reading.format_of(source.name, source.text or "")

    def loaded(self, source: Source) -> Source:
        """With its text, and with its bytes too if it is XML as it was saved."""
        # On these errors `text` takes over: it repairs a wrong label, or reads the first sheet.
        with suppress(EncodingError, ArchiveError):
            if self._format_of(source) == "xml":
                return self.with_bytes(source)
        return source._replace(text=self.text(source))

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

    def has_helpers(self, names: Sequence[str]) -> bool:
        """Whether other processes can read these documents too."""
        return False

    def share(
        self, work: Callable[[Context, Sequence[str]], T | None], batches: Sequence[Sequence[str]]
    ) -> Iterator[T | None]:
        """See `sharing.in_batches`. A helper passes `work` a context like this one."""
        raise NotImplementedError

    def reachable(self) -> Store | None:
        """What doc() and collection() may read."""
        return self.store

    def loading(self, main: File) -> AbstractContextManager[None]:
        """Surrounds the loading of a schema or rules, for a host that names the file at fault."""
        return nullcontext()
