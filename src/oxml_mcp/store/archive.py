"""The members of a zip file. They are read in memory, and their names never become paths."""

from __future__ import annotations

import io
import re
import weakref
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import IO
from unicodedata import normalize

from oxml_mcp.document.decoding import begins_as_xml
from oxml_mcp.errors import LimitError
from oxml_mcp.store.content import (
    FIRST_BYTES,
    PIECE_BYTES,
    check_ratio,
    damage_reported,
    is_packed,
    nested_archive,
)
from oxml_mcp.store.errors import UnreadableError, quote_names
from oxml_mcp.store.kinds import MEMBER_SEPARATOR, Kind, has_compressed_extension, kind_of

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # what Office saves in place of a zip, given a password
_ENCRYPTED = 0x1
UTF8_NAME = 0x800
_XHTML = re.compile(rb"<\?xml|xmlns=.http://www\.w3\.org/1999/xhtml")
_LEAVES_THE_ARCHIVE = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)")
_OFFERED = (Kind.XML, Kind.DTD, Kind.HTML)
_MAC_METADATA = "__MACOSX/"


class Archive:
    is_pdf = False

    def __init__(self, name: str, file: IO[bytes], limit: int) -> None:
        """Closes the file when neither its owner nor a member that is being read needs it."""
        weakref.finalize(self, file.close)
        self.name, self._limit = name, limit
        with damage_reported(name):
            if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
                raise _encrypted(name)
            self._size = file.seek(0, io.SEEK_END)
            self._zip = zipfile.ZipFile(file)
        entries = [entry for entry in self._zip.infolist() if entry.filename[-1:] not in "/\\"]
        # The ratio of the total is checked too, because members can share their packed bytes.
        check_ratio(name, sum(entry.file_size for entry in entries), self._size, limit)
        names = list(map(member_name, entries))
        self._entries = dict(zip(names, entries, strict=True))
        self._uses = Counter(names)

    @cached_property
    def members(self) -> list[str]:
        """Those that are XML or may hold some, even if they are refused, sorted."""
        return [member for member in sorted(self._entries) if self._may_hold_xml(member)]

    def pieces(self, member: str) -> Iterator[bytes] | None:
        """None if there is no such member, or it is no XML."""
        member = normalize("NFC", member)
        outer, separator, _ = member.partition(MEMBER_SEPARATOR)
        if separator and member not in self._entries and outer in self._entries:
            raise nested_archive(self.name + MEMBER_SEPARATOR + outer)
        if member not in self._entries:
            return None
        self.check(member)
        is_offered = kind_of(member) in _OFFERED or self._begins_as_xml(member)
        return self._pieces(member) if is_offered else None

    def check(self, member: str) -> None:
        """Raises the error that keeps this member from being read, as far as the index tells."""
        name, entry = self.name + MEMBER_SEPARATOR + member, self._entries[member]
        if _LEAVES_THE_ARCHIVE.search(member):
            cause = "has a name that leads outside its archive, so it is refused"
        elif self._uses[member] > 1:
            cause = (
                f"is the name of {self._uses[member]} members, so it is not clear which is meant"
            )
        elif entry.flag_bits & _ENCRYPTED:
            raise _encrypted(name)
        elif kind_of(member) is Kind.ZIP or has_compressed_extension(member):
            raise nested_archive(name)
        # zipfile cannot bound what one step of its other methods unpacks.
        elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            cause = "is packed by another method than deflate. Unpack it, or zip it again"
        else:
            return check_ratio(name, entry.file_size, self._packed_size(entry), self._limit)
        raise UnreadableError(f"{quote_names(name)} {cause}.")

    def _pieces(self, member: str) -> Iterator[bytes]:
        name, entry, size = self.name + MEMBER_SEPARATOR + member, self._entries[member], 0
        with damage_reported(name), self._zip.open(entry) as content:
            while piece := content.read(PIECE_BYTES):  # never more than the index says
                if not size and is_packed(piece):
                    raise nested_archive(name)
                size += len(piece)
                yield piece

    def _packed_size(self, entry: zipfile.ZipInfo) -> int:
        return min(entry.compress_size, self._size)

    def _may_hold_xml(self, member: str) -> bool:
        kind = kind_of(member)
        if kind in (Kind.OTHER, Kind.DATA, Kind.PDF, Kind.BACKUP) or member.startswith(
            _MAC_METADATA
        ):
            return False
        with suppress(UnreadableError, LimitError):
            self.check(member)
            if kind is Kind.HTML:
                return bool(_XHTML.search(self._first_bytes(member)))
            return kind is not Kind.UNKNOWN or self._begins_as_xml(member)
        return True

    def _begins_as_xml(self, member: str) -> bool:
        return begins_as_xml(self._first_bytes(member))

    def _first_bytes(self, member: str) -> bytes:
        name = self.name + MEMBER_SEPARATOR + member
        with damage_reported(name), self._zip.open(self._entries[member]) as content:
            return content.read(FIRST_BYTES)


def member_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write names in UTF-8 without the flag that says so."""
    name = entry.filename
    if not entry.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return normalize("NFC", name).replace("\\", "/")


def _encrypted(name: str) -> UnreadableError:
    return UnreadableError(f"{quote_names(name)} is encrypted. Save a copy without the password.")
