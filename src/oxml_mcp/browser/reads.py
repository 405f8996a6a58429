"""Which of the page's files a result depends on. A link and a copied call must have them all."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.lru import Lru
from oxml_mcp.store import MemoryStore


@dataclass
class Reads:
    #: Names, whichever pane they are in.
    names: set[str] = field(default_factory=set)
    #: Whether an expression has doc() or collection(), which on a server read listed files.
    needs_listing: bool = False


class RecordingStore(MemoryStore):
    def __init__(self, texts: Mapping[str, str], reads: Reads) -> None:
        super().__init__(texts)
        self._reads = reads

    def read(self, name: str, *rest: Any) -> str | None:
        self._reads.names.add(name)
        return super().read(name, *rest)


class RecordingResolver(Resolver):
    def __init__(
        self,
        supplied: Mapping[str, File],
        store: MemoryStore,
        reads: Reads,
        cache: Lru[Hashable, Any] | None = None,
    ) -> None:
        super().__init__(supplied, store, cache)
        self._reads = reads

    def find(self, reference: Reference) -> File | None:
        if found := super().find(reference):
            # A catalog may have led to it.
            self._reads.names.update([found.name], (catalog.name for catalog in self._catalogs))
        return found
