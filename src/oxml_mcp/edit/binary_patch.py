"""A patch in git's binary form, for a file whose changed lines are not UTF-8.

A patch travels as UTF-8 text, so its plain form would not match such a file, or would corrupt it.
"""

from __future__ import annotations

import re
import zlib
from base64 import b85encode
from collections.abc import Iterable, Iterator
from hashlib import sha1
from string import ascii_letters, ascii_lowercase, ascii_uppercase

from oxml_mcp.edit.patch import quoted_name

_LINE_BYTES = len(ascii_letters)  # a letter gives each line's length
_LONGEST_INSERT = 0x7F
_LONGEST_COPY = 0xFFFF
_ASCII_LINE = re.compile(rb"(?m)^([\t -~]*+\r\n)")
_TWO_ASCII_LINES = re.compile(_ASCII_LINE.pattern + rb"([\t -~]*+\r\n)")


def binary_patch(name: str, old: bytes, new: bytes, kept: Iterable[bytes]) -> str:
    """`kept` are the parts that both have, in order. One that is not found only costs room."""
    header = f"diff --git {quoted_name('a/' + name)} {quoted_name('b/' + name)}"
    hunk, patched = _crlf_hunk(old)
    first = f"{header}\nindex {_blob_id(old)}..{_blob_id(patched)}\n{hunk}" if hunk else ""
    old = patched
    delta = zlib.compress(_size(len(old)) + _size(len(new)) + b"".join(_delta(old, new, kept)))
    chunks = (delta[start : start + _LINE_BYTES] for start in range(0, len(delta), _LINE_BYTES))
    lengths = ascii_uppercase + ascii_lowercase
    lines = [
        header,
        f"index {_blob_id(old)}..{_blob_id(new)}",
        "GIT binary patch",
        f"delta {len(zlib.decompress(delta))}",
        *(lengths[len(chunk) - 1] + b85encode(chunk, pad=True).decode() for chunk in chunks),
    ]
    return first + "\n".join(lines) + "\n\n"


def _crlf_hunk(old: bytes) -> tuple[str, bytes]:
    """A text hunk to apply first, if the file has CRLF, and the file after it.

    Under `core.autocrlf`, git turns CRLF into LF before it patches, unless a text hunk has CRLF.
    The hunk changes nothing if two lines in a row are ASCII. Otherwise it adds an empty line,
    which the binary patch takes out again.
    """
    found = _TWO_ASCII_LINES.search(old) or _ASCII_LINE.search(old)
    if not found or b"\0" in old:
        return "", old
    start, lines = found.start(), [line.decode() for line in found.groups()]
    number = old.count(b"\n", 0, start) + 1
    if len(lines) == 2:
        return f"@@ -{number},2 +{number},2 @@\n-{lines[0]}+{lines[0]} {lines[1]}", old
    return f"@@ -{number},1 +{number},2 @@\n+\r\n {lines[0]}", old[:start] + b"\r\n" + old[start:]


def _delta(old: bytes, new: bytes, kept: Iterable[bytes]) -> Iterator[bytes]:
    old_done = new_done = 0
    for part in kept:
        old_at, new_at = old.find(part, old_done), new.find(part, new_done)
        if old_at >= 0 and new_at >= 0:
            yield from _inserts(new[new_done:new_at])
            old_done, new_done = old_at + len(part), new_at + len(part)
            for start in range(old_at, old_done, _LONGEST_COPY):
                size = min(_LONGEST_COPY, old_done - start)
                yield b"\xbf" + start.to_bytes(4, "little") + size.to_bytes(2, "little")
    yield from _inserts(new[new_done:])


def _inserts(data: bytes) -> Iterator[bytes]:
    for start in range(0, len(data), _LONGEST_INSERT):
        chunk = data[start : start + _LONGEST_INSERT]
        yield bytes([len(chunk)]) + chunk


def _size(size: int) -> bytes:
    return bytes([size]) if size < 0x80 else bytes([size & 0x7F | 0x80]) + _size(size >> 7)


def _blob_id(data: bytes) -> str:
    return sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
