"""Which format a name stands for, and how a file of that format is decoded."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from oxml_mcp.document.decoding import Encoding, decode, find_encoding, opening_encoding
from oxml_mcp.errors import EncodingError
from oxml_mcp.lazy import regex
from oxml_mcp.limits import KIB

#: What a caller can ask for. A name can also stand for "tsv", and a text for "sheet".
Format: TypeAlias = Literal["xml", "html", "csv"]
FORMATS: tuple[str, ...] = get_args(Format)

_EXTENSION = regex(r"\.(html?|csv|tsv)(?:\.(?:gz|bz2|xz))?\Z", re.IGNORECASE)
_META_CHARSET = regex(
    rb"""<!--.*?-->|<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE | re.DOTALL
)
_HEAD_BYTES = 64 * KIB  # browsers also heed a charset that comes later than the standard's 1 KiB


class SheetText(str):
    """A worksheet's values as CSV, with what its reader has to say about them."""

    hints: Sequence[str]

    def __new__(cls, text: str, hints: Sequence[str] = ()) -> SheetText:
        sheet = super().__new__(cls, text)
        sheet.hints = hints
        return sheet


def format_of(name: str | None) -> str:
    found = _EXTENSION.search(name[-len(".html.bz2") :]) if name else None
    if not (name and found) or ".epub!/" in name.lower():  # whose pages are always XML
        return "xml"
    return "html" if found[1].lower() == "htm" else found[1].lower()


def decode_as(data: bytes, format: str) -> str:
    if format == "xml":
        return decode(data)
    if format == "html":
        return _decode_html(data)
    try:
        return decode(data)
    except EncodingError as error:
        error.cause = 'the file is not UTF-8. Save it as UTF-8, which Excel calls "CSV UTF-8".'
        raise


def _decode_html(data: bytes) -> str:
    """As a browser reads a saved page: by its mark, its <meta>, or else its bytes."""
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
