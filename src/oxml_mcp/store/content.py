"""A file's content in pieces, unpacked in memory and within the limits."""

from __future__ import annotations

import io
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO, Any, NamedTuple

from oxml_mcp.document.decoding import begins_as_xml
from oxml_mcp.errors import LimitError, OxmlError
from oxml_mcp.limits import KIB, format_size
from oxml_mcp.store.errors import UnreadableError, quote_names
from oxml_mcp.store.kinds import CONTAINERS, Kind, has_compressed_extension, kind_of

LARGEST_RATIO = 500  # real XML packs at up to about 100 to 1, and deflate reaches 1,032
FIRST_BYTES = 4 * KIB
PIECE_BYTES = 64 * KIB  # a larger buffer would be mapped and unmapped for each small file
PDF_MAGIC = b"%PDF-"
ZIP_MAGIC = (b"PK\3\4", b"PK\5\6")

# The first bytes tell, not the name: browsers unpack a download and leave its name as it was.
_CODECS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}
_PACKED_MAGIC = (*_CODECS, *ZIP_MAGIC, PDF_MAGIC)
_READ_AHEAD = 8 * KIB  # what a decompressor may have read and not yet unpacked
_DOUBT = 4 * LARGEST_RATIO * _READ_AHEAD


class ArchiveFound(Exception):
    """The file is a zip archive or a PDF, which has members and no content of its own."""


class Piece(NamedTuple):
    data: bytes
    #: Whether a little more unpacking may show that the content is packed too tightly.
    may_be_bomb: bool = False


class Stream:
    """Content that is too large to hold whole. It can be read once."""

    def __init__(self, name: str, first: list[bytes], rest: Generator[Piece]) -> None:
        self.name = name
        self._first, self._rest = deque(first), rest

    def __iter__(self) -> Iterator[bytes]:
        while self._first:
            yield self._first.popleft()
        for piece in self._rest:
            yield piece.data

    def peek(self) -> Iterator[bytes]:
        """The pieces, which stay to be read again."""
        yield from list(self._first)
        for piece in self._rest:
            self._first.append(piece.data)
            yield piece.data

    def close(self) -> None:
        self._first.clear()
        self._rest.close()


class PackedBytes(io.RawIOBase):
    """Counts what a decompressor reads. `first` has been read from the file already."""

    def __init__(self, file: IO[bytes], first: bytes = b"") -> None:
        self._file, self._first = file, io.BytesIO(first)
        self.count = 0

    def readinto(self, buffer: Any) -> int:
        # Little at first, so that the count stays close to what has been unpacked.
        size = min(len(buffer), 256 + self.count // 16)
        data = self._first.read(size) or self._file.read(size)
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


def is_packed(first_bytes: bytes) -> bool:
    return first_bytes.startswith(_PACKED_MAGIC)


def codec_of(first_bytes: bytes) -> str | None:
    """The name of the standard module that unpacks it."""
    return next((codec for magic, codec in _CODECS.items() if first_bytes.startswith(magic)), None)


def file_pieces(name: str, file: IO[bytes], limit: int) -> Iterator[Piece]:
    first = file.read(PIECE_BYTES)
    # Office saves a document with a password in another container, under the same name.
    if first.startswith((*ZIP_MAGIC, PDF_MAGIC)) or (
        kind_of(name) in CONTAINERS and not begins_as_xml(first)
    ):
        if not file.seekable():
            raise UnreadableError("An archive or a PDF cannot be read from a pipe. Name its file.")
        raise ArchiveFound
    codec = codec_of(first) if is_packed(first) else None
    if codec is None:
        while first:
            yield Piece(first)
            first = file.read(PIECE_BYTES) if len(first) == PIECE_BYTES else b""
        return
    packed, size = PackedBytes(file, first), 0
    with damage_reported(name):
        for piece in _unpacked_xz(packed) if codec == "lzma" else _unpacked(codec, packed):
            if not size:
                _check_unpacked(name, piece)
            size += len(piece)
            check_ratio(name, size, packed.count, limit)
            yield Piece(piece, LARGEST_RATIO * (packed.count - _READ_AHEAD) < size < limit + _DOUBT)


def _unpacked(codec: str, packed: PackedBytes) -> Iterator[bytes]:
    with import_module(codec).open(packed) as content:
        while piece := content.read(PIECE_BYTES):
            yield piece


def _unpacked_xz(packed: PackedBytes) -> Iterator[bytes]:
    """Zeros may stand between xz streams. `lzma.open` takes them for the end of the file."""
    from lzma import LZMADecompressor

    data, piece = b"", b""
    while data or (data := packed.read(_READ_AHEAD)):
        if not (data := data.lstrip(b"\0")):
            continue
        stream = LZMADecompressor()
        while not stream.eof:
            if stream.needs_input and not (data or (data := packed.read(_READ_AHEAD))):
                raise EOFError
            piece, data = piece + stream.decompress(data, PIECE_BYTES - len(piece)), b""
            if len(piece) == PIECE_BYTES:
                yield piece
                piece = b""
        data = stream.unused_data
    if piece:
        yield piece


def check_ratio(name: str, size: int, packed_size: int, limit: int) -> None:
    if size > limit and size > LARGEST_RATIO * packed_size:
        raise LimitError(
            f"{quote_names(name)} unpacks to more than the limit of {format_size(limit)} for a "
            f"file, at more than {LARGEST_RATIO} to 1, as a compression bomb does."
        )


def nested_archive(name: str) -> UnreadableError:
    return UnreadableError(
        f"{quote_names(name)} is an archive inside an archive, which is never opened. "
        "Unpack the outer one first."
    )


@contextmanager
def damage_reported(name: str) -> Iterator[None]:
    """Each decompressor has its own errors, and zipfile lets half a dozen built-in ones out."""
    try:
        yield
    except (OxmlError, MemoryError):
        raise
    except Exception:
        raise UnreadableError(
            f"{quote_names(name)} is cut off or damaged, so it cannot be unpacked. "
            "Copy or download it again."
        ) from None


def _check_unpacked(name: str, first: bytes) -> None:
    if is_packed(first):
        raise nested_archive(name)
    is_unknown = has_compressed_extension(name) and kind_of(name.rpartition(".")[0]) is Kind.UNKNOWN
    # A message about its first fault would quote a file that was never meant to be offered.
    if is_unknown and not begins_as_xml(first[:FIRST_BYTES]):
        raise UnreadableError(f"{quote_names(name)} does not unpack to XML.")
