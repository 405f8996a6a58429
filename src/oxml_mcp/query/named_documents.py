"""What `doc()`, `collection()` and `unparsed-text()` reach: the files of a store."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from oxml_mcp.document import Document
from oxml_mcp.document.decoding import decode
from oxml_mcp.errors import ArgumentError, LocatedError, OxmlError
from oxml_mcp.store import Store, TooLargeError
from oxml_mcp.store.errors import quote_names

#: Hears of a document that cannot be read, and may raise.
Skip: TypeAlias = Callable[[str, OxmlError | OSError], None]


def reraise(name: str, error: OxmlError | OSError) -> None:
    """The `Skip` for a query on one document."""
    raise error


class NamedDocuments:
    """Serves one query, in which a name always gives the same tree."""

    def __init__(
        self, store: Store | None, parse: Callable[[str, str], Document], skip: Skip
    ) -> None:
        self._store, self._parse, self._skip = store, parse, skip
        self._in_context: dict[str | None, Document] = {}
        #: Those that were read for `doc()` and `collection()`.
        self.loaded: dict[str, Document] = {}
        #: What the globs of `collection()` stood for, with those that could not be read.
        self.collected: dict[str, bool] = {}
        self._collections: dict[str, list[Document]] = {}

    def share(self, documents: Sequence[Document]) -> None:
        """So that `doc()` does not give a second tree for a document of the context."""
        self._in_context = {document.name: document for document in documents}

    def doc(self, name: str, /) -> Document:
        try:
            return self._load(name)
        except LocatedError as error:
            error.file = error.file or name  # or the fault would seem to be the queried document's
            raise

    def collection(self, glob: str, /) -> Sequence[Document]:
        if glob not in self._collections:
            names = self._reachable(glob).select([glob])
            self._collections[glob] = list(filter(None, map(self._member, names)))
        return self._collections[glob]

    def text(self, name: str, encoding: str | None, /) -> str:
        store = self._reachable(name)
        try:
            return decode(store.read_bytes(name), encoding) if encoding else store.text(name)
        except LocatedError as error:
            error.file = error.file or name
            raise

    def _load(self, name: str) -> Document:
        if found := self._in_context.get(name) or self.loaded.get(name):
            return found
        self.loaded[name] = self._parse(self._reachable(name).text(name), name)
        return self.loaded[name]

    def _member(self, name: str) -> Document | None:
        if self.collected.get(name) is False:
            return None
        self.collected[name] = False
        try:
            document = self._load(name)
        except TooLargeError:
            raise  # it is readable in one pass, and a total without it would be wrong
        except (OxmlError, OSError) as error:
            self._skip(name, error)
            return None
        self.collected[name] = True
        return document

    def _reachable(self, name: str) -> Store:
        if self._store is None:
            raise ArgumentError(
                f"{quote_names(name)} cannot be reached: there are no named documents here, "
                "and no path or URL is ever opened."
            )
        return self._store
