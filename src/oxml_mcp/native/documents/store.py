"""A worker's `DocumentStore`. The server says what exists, and the worker reads files itself."""

from __future__ import annotations

import os
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

from oxml_mcp.document.decoding import decode
from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.limits import spell_size
from oxml_mcp.native.documents.files import ListedFile, Version, version_of

_BYTES_PER_ENTRY = 500


class WorkerStore:
    """Caches the most recently used texts within `budget_bytes`, and always the latest one."""

    def __init__(self, ask: Callable[..., Any], budget_bytes: int, document_bytes: int) -> None:
        self._ask = ask  # calls a method of the server's Keeper
        self._budget_bytes = budget_bytes
        self._document_bytes = document_bytes
        self._used_bytes = 0
        self._texts: OrderedDict[str, tuple[str, Version | None]] = OrderedDict()

    def read(self, name: str) -> str | None:
        # The server is asked even for a cached text, which may have expired or been unlisted.
        found: ListedFile | bytes | None = self._ask("find", name, name in self._texts)
        if found is None:
            return None
        if isinstance(found, ListedFile):
            try:
                return self._read_file(name, found)
            except OSError:
                return None
        if name in self._texts:
            return self._cache(name, *self._texts[name])
        return self._cache(name, found.decode("utf-8", "surrogatepass"))

    def keep(self, text: str) -> str | None:
        handle: str | None = self._ask("keep", text)
        if handle:
            self._cache(handle, text)
        return handle

    def names(self) -> Sequence[str]:
        names: list[str] = self._ask("names")
        return names

    def _read_file(self, name: str, file: ListedFile) -> str:
        cached_text, cached_version = self._texts.get(name, ("", None))
        with file.open() as stream:
            status = os.fstat(stream.fileno())
            if status.st_size > self._document_bytes:
                raise LimitError(
                    f'"{truncate(name)}" is {status.st_size:,} bytes, over the limit of '
                    f"{spell_size(self._document_bytes)} for a file (--max-document-mib)."
                )
            version = version_of(status)
            if version is not None and version == cached_version:
                return self._cache(name, cached_text, version)
            text = decode(stream.read(status.st_size))
        # The old object is the tree cache's key, so an equal text need not be held twice.
        return self._cache(name, cached_text if text == cached_text else text, version)

    def _cache(self, name: str, text: str, version: Version | None = None) -> str:
        if name in self._texts:
            self._used_bytes -= _cost(self._texts.pop(name)[0])
        self._used_bytes += _cost(text)
        while self._texts and self._used_bytes > self._budget_bytes:
            self._used_bytes -= _cost(self._texts.popitem(last=False)[1][0])
        self._texts[name] = text, version
        return text


def _cost(text: str) -> int:
    """Not `sys.getsizeof`, which grows when a string's UTF-8 form is cached."""
    return _BYTES_PER_ENTRY + len(text) * (1 if text.isascii() else 2)
