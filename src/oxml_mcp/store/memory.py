"""A store of what a program or a page already holds."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from typing import IO, Any, Protocol, TypeAlias
from unicodedata import normalize

from oxml_mcp.limits import FILE_BYTES, UNLIMITED
from oxml_mcp.store.base import Store
from oxml_mcp.store.content import Stream


class Openable(Protocol):
    """A file that is opened when it is needed, such as a `pathlib.Path`."""

    def open(self, mode: Any, /) -> IO[Any]: ...

    def stat(self) -> Any: ...


#: A `str` is the text itself, never a path. Bytes may be compressed, or a zip file.
Content: TypeAlias = str | bytes | Openable


class MemoryStore(Store):
    def __init__(self, files: Mapping[str, Content], file_bytes: int = FILE_BYTES) -> None:
        super().__init__(file_bytes)
        self._files = dict(files)
        self._composed = {normalize("NFC", name): content for name, content in files.items()}

    def _content(self, name: str) -> Content | None:
        return self._files.get(name, self._composed.get(normalize("NFC", name)))

    def open_file(self, name: str) -> IO[bytes] | None:
        content = self._content(name)
        if isinstance(content, str):
            content = content.encode("utf-8", "surrogatepass")
        if isinstance(content, bytes):
            return io.BytesIO(content)
        return None if content is None else content.open("rb")

    def size(self, name: str) -> int:
        content = self._content(name) or b""
        if isinstance(content, str | bytes):
            return len(content)
        try:
            return int(content.stat().st_size)
        except OSError:
            return 0

    def has_file(self, name: str) -> bool:
        return self._content(name) is not None

    def names(self) -> Sequence[str]:
        return sorted(self._files)

    def read(self, name: str, encoding: str | None = None) -> str | None:
        content = self._content(name)
        return content if isinstance(content, str) else super().read(name, encoding)

    def load(self, name: str, whole_bytes: int = UNLIMITED, *, keep: bool = True) -> str | Stream:
        content = self._content(name)
        return content if isinstance(content, str) else super().load(name, whole_bytes)
