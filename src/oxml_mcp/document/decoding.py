"""Bytes to text and back, by XML's own rule: byte order mark, then declaration, else UTF-8."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress
from itertools import compress, count
from operator import ne

from oxml_mcp.document.tokens import S
from oxml_mcp.errors import EncodingError, truncate

# Appendix F of XML 1.0. UTF-32 comes first, as its marks begin with UTF-16's.
_OPENINGS = (
    (codecs.BOM_UTF32_LE, "UTF-32LE"),
    (codecs.BOM_UTF32_BE, "UTF-32BE"),
    (codecs.BOM_UTF16_LE, "UTF-16LE"),
    (codecs.BOM_UTF16_BE, "UTF-16BE"),
    (codecs.BOM_UTF8, "UTF-8"),
    (b"<\0\0\0", "UTF-32LE"),
    (b"\0\0\0<", "UTF-32BE"),
    (b"<\0?\0", "UTF-16LE"),
    (b"\0<\0?", "UTF-16BE"),
)
_DECLARATION = re.compile(
    rf"""\ufeff?{S}*+<\?xml{S}[^>]*?encoding{S}*+={S}*+["']([A-Za-z][\w.-]*+)["']""", re.ASCII
)
# Of the instructions, only XML's own: a PHP file begins with one too.
_BEGINNING = re.compile(rf"\ufeff?{S}*+<(?:\?(?:xml|xpacket)|!--|!DOCTYPE|[^\W\d])")
_DECLARATION_BYTES = 1024
# Python has these among its codecs, but they are no character encodings.
_NOT_ENCODINGS = {"unicode-escape", "raw-unicode-escape", "idna", "punycode", "undefined"}


def decode(data: bytes) -> str:
    """The text, without a byte order mark. Bytes that do not fit are never guessed at."""
    encoding = _opening_encoding(data) or _labelled_encoding(data) or "UTF-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        wrong = " ".join(f"0x{byte:02X}" for byte in data[error.start : error.end])
        before = data[: error.start].decode(encoding, "replace")
        after = data[error.start : error.start + _DECLARATION_BYTES].decode(encoding, "replace")
        raise EncodingError(
            f"the bytes {wrong} are not {encoding}. Save the file as {encoding}, or name its real "
            'encoding in the declaration, as in <?xml version="1.0" encoding="windows-1252"?>.',
            before + after,
            len(before),
        ) from None


def encode_as_declared(text: str) -> bytes:
    """The bytes to save, so that `decode` gives the text back."""
    declaration = _DECLARATION.match(text)
    encoding = _known_label(declaration) if declaration else "UTF-8"
    data = text.encode(encoding, "replace")
    # Read back, because a codec may put a look-alike without a word: Shift_JIS has \ for ¥.
    if (saved := data.decode(encoding)) != text:
        place = next(compress(count(), map(ne, text, saved)))
        cause = f'{encoding} has no character U+{ord(text[place]):04X}. Declare encoding="UTF-8".'
        raise EncodingError(cause, text, place)
    return data


def begins_as_xml(first_bytes: bytes) -> bool:
    encoding = _opening_encoding(first_bytes) or "UTF-8"
    return bool(_BEGINNING.match(first_bytes.decode(encoding, "replace")))


def _opening_encoding(data: bytes) -> str | None:
    return next((encoding for opening, encoding in _OPENINGS if data.startswith(opening)), None)


def _labelled_encoding(data: bytes) -> str | None:
    head = data[:_DECLARATION_BYTES].decode("latin-1")
    declaration = _DECLARATION.match(head)
    if not declaration:
        return None
    label = _known_label(declaration)
    if data[: declaration.end()].decode(label, "replace") != declaration[0]:
        cause = f"the declaration says {label}, but the file is not saved so. Correct the label."
        raise EncodingError(cause, head, declaration.start(1))
    return label


def _known_label(declaration: re.Match[str]) -> str:
    label = declaration[1]
    with suppress(LookupError):
        if codecs.lookup(label).name not in _NOT_ENCODINGS:
            "".encode(label)  # refuses the codecs that are not for text, such as zlib
            return label
    cause = f'the declared encoding "{truncate(label)}" is unknown. Save the file as UTF-8.'
    raise EncodingError(cause, declaration.string, declaration.start(1))
