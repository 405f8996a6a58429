"""Which format a name stands for, and how a file of that format is decoded."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, TypeAlias, get_args

from oxml_mcp.document.decoding import (
    Encoding,
    decode,
    decode_chunks,
    find_encoding,
    opening_encoding,
)
from oxml_mcp.document.other_formats import describe_bytes
from oxml_mcp.errors import EncodingError
from oxml_mcp.lazy import regex
from oxml_mcp.limits import KIB
from oxml_mcp.remedies import Remedy

TRY_RECOVERY = Remedy("To read it as it is, use {recover}.")
#: What a caller can ask for. A name can also stand for "tsv" or "sheet".
Format: TypeAlias = Literal["xml", "html", "csv"]
FORMATS: tuple[str, ...] = get_args(Format)
DELIMITED = ("csv", "tsv")

_FORMAT_BY_ENDING = {
    f".{extension}{packed}": "html" if extension == "htm" else extension
    for extension in ("html", "htm", *DELIMITED)
    for packed in ("", ".gz", ".bz2", ".xz")
}
_ENDINGS = tuple(_FORMAT_BY_ENDING)
# A sheet's name cannot hold a slash, so `book.xlsx!/xl/styles.xml` is none.
_SHEET = regex(r"(.*?\.xl[st][xm])(?:!([^/]+))?", re.IGNORECASE | re.DOTALL)
_META_CHARSET = regex(
    rb"""<!--.*?(?:-->|\Z)|(?:<meta\s[^<>]*?charset|\A<\?xml[^<>]*?encoding)"""
    rb"""\s*+=\s*+["']?\s*+([\w.:-]+)""",
    re.IGNORECASE | re.DOTALL,
)
_HEAD_BYTES = 64 * KIB  # browsers also heed a charset that comes later than the standard's 1 KiB


class SheetText(str):
    """A worksheet's values as CSV, with the hints from reading it."""

    hints: Sequence[str]

    def __new__(cls, text: str, hints: Sequence[str] = ()) -> SheetText:
        sheet = super().__new__(cls, text)
        sheet.hints = hints
        return sheet


def split_sheet(name: str) -> tuple[str, str | None] | None:
    """The workbook and any sheet's name, for `book.xlsx` and `book.xlsx!Sheet1`."""
    found = _SHEET.fullmatch(name) if ".xl" in name.lower() else None
    return (found[1], found[2]) if found else None


def format_of(name: str | None) -> str:
    """A workbook's own name gives "xml", since only its content tells that it is one."""
    if name and "!" in name and (split := split_sheet(name)) and split[1]:
        return "sheet"
    lower = name.lower() if name else ""
    if not lower.endswith(_ENDINGS) or ".epub!/" in lower:  # whose pages are always XML
        return "xml"
    return next(format for ending, format in _FORMAT_BY_ENDING.items() if lower.endswith(ending))


def decode_as(data: bytes, format: str) -> str:
    if format == "html" and not describe_bytes(data):
        return _decode_html(data)
    if format not in DELIMITED:
        return decode(data)
    with _advice_for_tables():
        return decode(data)


def decode_table(chunks: Iterable[bytes]) -> Iterator[str]:
    with _advice_for_tables():
        yield from decode_chunks(chunks)


@contextmanager
def _advice_for_tables() -> Iterator[None]:
    try:
        yield
    except EncodingError as error:
        if not error.is_other_format:
            error.headline = "The table cannot be read"
            error.cause = 'it is not UTF-8. Save it as UTF-8, which Excel calls "CSV UTF-8".'
        raise


def _decode_html(data: bytes) -> str:
    """As a browser reads a saved page: by its mark, its declared encoding, or else its bytes."""
    labels = (found[1] for found in _META_CHARSET.finditer(data, 0, _HEAD_BYTES) if found[1])
    declared = next(filter(None, (find_encoding(label.decode()) for label in labels)), None)
    if declared and declared.codec.startswith("utf"):  # a <meta> that can be read is not UTF-16
        declared = Encoding()
    if encoding := opening_encoding(data) or declared:
        return encoding.decode(data, "replace").removeprefix("\ufeff")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
