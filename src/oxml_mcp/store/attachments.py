"""The XML files that are attached to a PDF, offered as an archive's members are."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import IO
from unicodedata import normalize

from oxml_mcp.document.decoding import begins_as_xml
from oxml_mcp.inputs.pdf import attachments
from oxml_mcp.store.content import FIRST_BYTES, PIECE_BYTES
from oxml_mcp.store.kinds import Kind, kind_of


class Attachments:
    is_pdf = True

    def __init__(self, name: str, file: IO[bytes], limit: int) -> None:
        self.name = name
        self._contents: dict[str, bytes] = {}
        with file:
            for written, content in attachments(name, file, limit, _may_be_xml):
                if kind_of(written) is Kind.XML or begins_as_xml(content[:FIRST_BYTES]):
                    self._add(written, content)
        self.members = sorted(self._contents)

    def _add(self, written: str, content: bytes) -> None:
        """A PDF may list one file twice, and may give two files one name."""
        # Some programs write the whole path that the file had.
        name = first = normalize("NFC", written).replace("\\", "/").rpartition("/")[2].lstrip(".")
        numbers = count(2)
        while not name or self._contents.setdefault(name, content) != content:
            name = f"{next(numbers)}-{first}"

    def pieces(self, member: str) -> Iterator[bytes] | None:
        content = self._contents.get(normalize("NFC", member))
        if content is None:
            return None
        return (content[at : at + PIECE_BYTES] for at in range(0, len(content), PIECE_BYTES))

    def check(self, member: str) -> None:
        """Each was unpacked when the PDF was opened, so none has an error left."""


def _may_be_xml(name: str) -> bool:
    return kind_of(name) in (Kind.XML, Kind.UNKNOWN)
