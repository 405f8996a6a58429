"""What the methods of an `XmlCollection` share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from oxml_mcp.document import Document, parse
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.errors import ArgumentError
from oxml_mcp.limits import MIB, UNPAGED
from oxml_mcp.store import MemoryStore, Selection
from oxml_mcp.store.memory import Content

_TREE_BYTES = 256 * MIB


class Corpus:
    """Each feature adds its methods in a subclass, and `XmlCollection` inherits them all."""

    def __init__(
        self,
        files: Mapping[str, Content] | Iterable[Path],
        *,
        schemas: Mapping[str, str] | None = None,
        max_document_mib: int = 128,
    ) -> None:
        """`files` are paths, or names with their text, bytes or path. Each is read when needed."""
        if isinstance(files, str | Path):
            raise TypeError("XmlCollection takes many files, such as Path(folder).rglob('*.xml')")
        contents = dict(files) if isinstance(files, Mapping) else dict(map(_named, files))
        self._store = MemoryStore(contents, max_document_mib * MIB)
        self._schemas = schemas
        self._trees = DocumentCache(_TREE_BYTES)

    def _selection(self, documents: str | Iterable[str] | None = None) -> Selection:
        """`documents` are names and globs. By default all are selected."""
        patterns = "**" if documents is None else documents
        return Selection(self._store, [patterns] if isinstance(patterns, str) else patterns)

    def _parse(self, text: str, name: str, keep: bool = True) -> Document:
        resolver = Resolver(self._schemas, self._store)
        if keep:
            return self._trees.parse(text, UNPAGED, name, resolver)
        return parse(text, UNPAGED, name=name, resolver=resolver, compact=False)


def _named(path: Path) -> tuple[str, Content]:
    if not hasattr(path, "open"):
        raise ArgumentError("Give each file as a pathlib.Path, or give a dict of name to content.")
    return path.as_posix(), path
