"""Text, bytes, a path or an open file, as a document or a schema's file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from oxml_mcp.disk.resolver import DiskResolver, read_file
from oxml_mcp.disk.store import LocalStore
from oxml_mcp.document.decoding import decode
from oxml_mcp.document.resolver import File
from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.operations import Context, Reading, Source
from oxml_mcp.operations.sources import looks_like_location
from oxml_mcp.store import MemoryStore, Store


class Xml:
    """What the library gives and takes again: a document, an edited one, a stylesheet's output."""

    #: Of the file that it was read from, if any.
    _path = ""


#: A `str` is always the text itself, so text from outside can never name a file.
Input: TypeAlias = str | bytes | bytearray | os.PathLike[str] | IO[Any] | Xml
Folders: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_UNNAMED = "the bytes"


class FileError(ArgumentError, OSError):
    """A path that was given cannot be read."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args


class MissingFileError(FileError, FileNotFoundError):
    pass


def reading_for(given: Input, format: str | None = None, recover: bool = False) -> Reading:
    """Only a file is repaired unasked. A name that the caller adds is just a label."""
    return Reading(format, recover, repairs_named=bool(name_of(given)))


def read_source(given: Input, name: str | None, file_bytes: int, reading: Reading) -> Source:
    """A compressed file is unpacked, and a path may lead into an archive."""
    if isinstance(given, os.PathLike):
        path = name_of(given)
        store: Store = LocalStore([path], file_bytes)
    else:
        path, content = name or name_of(given), content_of(given)
        if isinstance(content, str):
            return Source(path or None, checked_text(content))
        store = MemoryStore({path or _UNNAMED: content}, max(file_bytes, len(content)))
    with reported(path):
        source = Context(store=store).changed(reading=reading).loaded(Source(path or _UNNAMED))
    store.close()
    return source._replace(name=name or path or None)


def read_module(given: Input | File, key: str = "") -> File:
    """A schema, rules, a DTD or a stylesheet. One from a file finds others from its place."""
    if isinstance(given, File):
        return given
    if isinstance(given, os.PathLike):
        with reported(name_of(given)):
            return read_file(name_of(given))
    path, content = name_of(given), content_of(given)
    text = content if isinstance(content, str) else decode(content)
    if path and os.path.isfile(path):
        return File(path, text, listed=True)
    # The text of an entity or of an included text file may look like anything.
    return File(key, text if key else checked_text(text))


def resolver_for(schemas: Mapping[str, Input | File] | None, folders: Folders = ()) -> DiskResolver:
    supplied = {key: read_module(given, key) for key, given in (schemas or {}).items()}
    with reported(""):
        return DiskResolver(
            [folders] if isinstance(folders, str | os.PathLike) else folders, supplied
        )


def name_of(given: Input) -> str:
    """The path, if it is one or an open file that has one."""
    if isinstance(given, Xml):
        return given._path
    name = given if isinstance(given, os.PathLike) else getattr(given, "name", None)
    if not isinstance(name, str | os.PathLike) or not name:
        return ""
    path = Path(name).as_posix()
    return "./-" if path == "-" else path  # which would be standard input


def content_of(given: Any) -> str | bytes:
    """Of an open file, the rest. Its text is what the file's own encoding made of it."""
    if isinstance(given, Xml):
        return str(given)
    try:
        content = given.read() if hasattr(given, "read") else given
    except (OSError, ValueError) as error:
        raise ArgumentError(f"The open file cannot be read: {error}. Open it with 'rb'.") from None
    return content if isinstance(content, str) else bytes(content)


def checked_text(text: str) -> str:
    if looks_like_location(text):
        raise ArgumentError(
            f"A str is the text itself, and {truncate(text)!r} looks like a path or URL. "
            f"To read a file, pass pathlib.Path({truncate(text)!r})."
        )
    return text


@contextmanager
def reported(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
        raise kind(f'"{error.filename or path}" cannot be read: {error.strerror}.') from None
