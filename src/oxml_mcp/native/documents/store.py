"""A worker's store. It reads listed files itself, and asks the server for the texts of handles."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import IO, Any

from oxml_mcp.disk.files import Version, file_identity
from oxml_mcp.disk.listing import Listing
from oxml_mcp.disk.walking import Walk
from oxml_mcp.errors import ArgumentError
from oxml_mcp.inputs.formats import format_of
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.lru import Lru
from oxml_mcp.native.documents.repository import repository_prefix
from oxml_mcp.store import Store, Stream
from oxml_mcp.store.errors import passed_over
from oxml_mcp.store.globs import Glob
from oxml_mcp.store.kinds import MEMBER_SEPARATOR, Kind, kind_of
from oxml_mcp.tools.stored import HANDLE_PREFIX

_BYTES_PER_ENTRY = 500
_REMEMBERED_STREAMS = 100


class WorkerStore(Store):
    """Caches the most recently used texts within `budget_bytes`, and always the latest one."""

    def __init__(
        self,
        listing: Listing,
        ask: Callable[..., Any],
        on_read: Callable[[int, bool], None],
        *,
        budget_bytes: int,
        file_bytes: int,
    ) -> None:
        super().__init__(file_bytes)
        self._listing = listing
        self._ask = ask  # calls a method of the server's ServerStore
        self._on_read = on_read
        self._texts: Lru[str, tuple[str, Version | None]] = Lru(budget_bytes)
        self._streamed: Lru[str, Version] = Lru(_REMEMBERED_STREAMS)

    def open_file(self, name: str) -> IO[bytes] | None:
        return self._listing.open(name)

    def is_handle(self, name: str) -> bool:
        return name.startswith(HANDLE_PREFIX) and self._ask("find", name, False) is not None

    def has_file(self, name: str) -> bool:
        return self._listing.has(name)

    def real_name(self, name: str) -> str:
        file = self._listing.find(name)
        return "/".join(file.steps) if file and file.steps else name

    def repository_prefix(self, name: str) -> str:
        file = self._listing.find(name)
        return repository_prefix(file.root if file.steps else file.root.parent) if file else ""

    def names(self) -> Sequence[str]:
        return list(self._listing.names())

    def size(self, name: str) -> int:
        return self._listing.size(name)

    def has_files(self) -> bool:
        return any(self._listing.names())

    def match_files(self, glob: Glob) -> Iterable[str]:
        names = self._listing.match(walk := Walk(glob))
        self.hidden += walk.hidden
        return names

    def real_path(self, name: str) -> str:
        archive, member = self.split(name)
        file = self._listing.find(archive or name)
        path = file.path.replace(os.sep, "/") if file else name
        return path + MEMBER_SEPARATOR + member if file and archive else path

    def real_folder(self, name: str) -> str:
        if self.split(name)[0]:
            return super().real_folder(name)
        return self._listing.real_folder(name).replace(os.sep, "/")

    def identity(self, name: str) -> tuple[Hashable, bool]:
        try:
            file = self._listing.find(name)
        except ArgumentError:  # a clash is reported when the name is read
            file = None
        if not file:
            return name, False
        version = self._listing.version(name, file)
        identity = version[:2] if version and version[1] else file_identity(file.path)
        return identity, file.name != name

    def search_names(self, pattern: re.Pattern[str]) -> list[str]:
        return self._listing.search(pattern)

    def near_files(self, name: str) -> list[str]:
        return self._listing.near(name)

    def why_unlisted(self, name: str) -> list[str]:
        if self.split(name)[0]:
            return []
        if kind_of(name) is Kind.DATA or name.lower().endswith(".txt"):
            return ["CSV, JSON and text files are listed only if the operator passes --include."]
        if "/." in f"/{name}":
            self.match_files(Glob(f"{name.rstrip('/')}/**"))  # which notes a hidden folder
        hidden = passed_over(self.hidden)
        return hidden and [*hidden, "The operator can list one with a --documents of its own."]

    def close(self) -> None:
        super().close()
        self._listing.end_question()

    def count_read(self, size: int, *, is_new_file: bool) -> None:
        self._on_read(size, is_new_file)

    def keep(self, text: str) -> str | None:
        handle: str | None = self._ask("keep", text)
        if handle:
            self._cache(handle, text)
        return handle

    def load(self, name: str, whole_bytes: int = UNLIMITED, *, keep: bool = True) -> str | Stream:
        cached_text, cached_version = self._texts.get(name) or ("", None)
        if name.startswith(HANDLE_PREFIX):
            # The server is asked even for a cached text, which may have expired.
            source: bytes | None = self._ask("find", name, not cached_text)
            if source is not None:
                return self._cache(name, cached_text or source.decode("utf-8", "surrogatepass"))
        if not keep and not cached_text:
            return super().load(name, whole_bytes)
        container = self.container(name) if "!" in name else name
        file = self._listing.find(container)
        version = self._listing.version(container, file) if file else None
        if version is not None and version == cached_version:
            self.count_read(len(cached_text), is_new_file=True)
            return self._cache(name, cached_text, version)
        # More questions are likely to follow a second one, and a tree answers them at once.
        is_second = version is not None and version == self._streamed.get(name)
        content = super().load(name, UNLIMITED if is_second else whole_bytes)
        if isinstance(content, Stream):
            # A table's tree is many times its size, so it stays with one pass.
            if version and self.size(name) <= self.file_bytes and format_of(name) == "xml":
                self._streamed.put(name, version)
            return content
        # The old object is the tree cache's key, so an equal text need not be held twice.
        is_same = type(content) is type(cached_text) is str and content == cached_text
        return self._cache(name, cached_text if is_same else content, version)

    def _cache(self, name: str, text: str, version: Version | None = None) -> str:
        self._texts.put(name, (text, version), _cost(text))
        return text


def _cost(text: str) -> int:
    """Not `sys.getsizeof`, which grows when a string's UTF-8 form is cached."""
    return _BYTES_PER_ENTRY + len(text) * (1 if text.isascii() else 2)
