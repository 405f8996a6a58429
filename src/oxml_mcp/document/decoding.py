"""Bytes to text and back, by XML's own rule: byte order mark, then declaration, else UTF-8.

A label means what it means to a browser, so Shift_JIS is code page 932, as Windows saves it.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from oxml_mcp.document.characters import common_prefix_length
from oxml_mcp.document.other_formats import describe_bytes
from oxml_mcp.document.tokens import S
from oxml_mcp.errors import EncodingError, truncate
from oxml_mcp.lazy import Record, regex

# Appendix F of XML 1.0. UTF-32 comes first, as its marks begin with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32LE"),
    (codecs.BOM_UTF32_BE, "UTF-32BE"),
    (codecs.BOM_UTF16_LE, "UTF-16LE"),
    (codecs.BOM_UTF16_BE, "UTF-16BE"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_UNMARKED_OPENINGS = (
    (b"<\0\0\0", "UTF-32LE"),
    (b"\0\0\0<", "UTF-32BE"),
    (b"<\0?\0", "UTF-16LE"),
    (b"\0<\0?", "UTF-16BE"),
)
_OPENINGS = tuple(opening for opening, _ in (*_MARKS, *_UNMARKED_OPENINGS))
_DECLARATION = regex(
    rf"""\ufeff?{S}*+<\?xml{S}[^>]*?encoding{S}*+={S}*+["']([A-Za-z][\w.-]*+)["']""", re.ASCII
)
# Of the instructions, only XML's own: a PHP file begins with one too.
_BEGINNING = regex(rf"\ufeff?{S}*+<(?:\?(?:xml|xpacket)|!--|!DOCTYPE|[^\W\d])")
_DECLARATION_BYTES = 1024
# Python has these among its codecs, but they are no character encodings.
_NOT_ENCODINGS = {"unicode-escape", "raw-unicode-escape", "idna", "punycode", "undefined"}
# Browsers refuse the first of these, and take the second to be little-endian with no mark.
_NOT_AS_IN_BROWSERS = {"replacement", "utf-16le", "utf-16be"}
# These bytes are never part of a multi-byte character in the Windows code pages.
_WORD = r"""[^<>"'=&\t\n\r ]++|."""
_AS_WINDOWS = "oxml-mcp-as-windows"
_FIRST_NON_ASCII = regex(rb"[\x80-\xff]{1,4}")


class WrongLabelError(EncodingError):
    """The declared encoding cannot be the file's, so a reader that repairs takes it for UTF-8."""


class CutCharacterError(EncodingError):
    """The file ends in the middle of a character."""


class Encoding(Record):
    #: As the file or its sender names it.
    label: str = "UTF-8"
    codec: str = "utf-8"
    mark: bytes = b""

    def has(self, character: str) -> bool:
        """Whether every reader gets `character` back. If not, new text needs a reference.

        We read € in ISO-8859-1, as browsers do, but most XML parsers do not.
        """
        try:
            data = character.encode(self.codec)
            return data.decode(self.codec) == character == data.decode(self._strict_codec())
        except UnicodeError:
            return False

    def decode(self, data: bytes, errors: str = _AS_WINDOWS) -> str:
        return data.decode(self.reading_codec, errors)

    def encode(self, text: str) -> bytes:
        """The mark and the text. Raises EncodingError at a character that cannot be written."""
        data = text.encode(self.codec, "replace")
        # Read back, because a codec may silently write a look-alike: EUC-JP has \ for ¥.
        if (saved := self.decode(data, "replace")) != text:
            place = common_prefix_length(text, saved)
            missing = f"{self.label} has no character U+{ord(text[place]):04X}"
            raise EncodingError(f'{missing}. Declare encoding="UTF-8".', text, place)
        return self.mark + data

    @property
    def is_ascii(self) -> bool:
        return self.codec == "cp1252" and _python_codec(self.label) == "ascii"

    @property
    def reading_codec(self) -> str:
        return "gb18030" if self.codec == "gbk" else self.codec  # its superset, as in browsers

    def _strict_codec(self) -> str:
        return (
            self.codec if self.codec.startswith("utf") else _python_codec(self.label) or self.codec
        )


_UTF_8 = Encoding()


class Decoded(NamedTuple):
    """A file's text, with what it takes to save a changed text in the same way."""

    text: str
    encoding: Encoding
    data: bytes

    def encode(self, text: str) -> bytes:
        """`text` in the file's encoding, byte order and mark. Line ends are not translated."""
        encoding = self.encoding
        if encoding.codec.startswith("utf"):
            return encoding.encode(text)
        # Code page 932 and others encode some characters in two ways. Unchanged words keep theirs.
        with suppress(UnicodeError):
            words = dict.fromkeys(re.findall(_WORD.encode(), self.data, re.DOTALL))
            original_bytes = {encoding.decode(word): word for word in words}
            data = b"".join(
                original_bytes.get(word) or word.encode(encoding.codec)
                for word in re.findall(_WORD, text, re.DOTALL)
            )
            if encoding.decode(data) == text:
                return data
        return encoding.encode(text)


def decode(data: bytes, charset: str | None = None) -> str:
    """The text, without a byte order mark. Bytes that do not fit are never guessed at."""
    return decode_file(data, charset).text


def decode_file(data: bytes, charset: str | None = None) -> Decoded:
    """`charset` is from a Content-Type. It yields to a mark, and overrides the declaration."""
    try:
        return _decode_file(data, charset)
    except EncodingError as error:
        error.data = data
        raise


def _decode_file(data: bytes, charset: str | None) -> Decoded:
    encoding = detect_encoding(data, charset)
    if encoding.is_ascii and not data.isascii() and _continues_as_utf8(data):
        if not charset:
            raise _not_ascii(data)
        encoding = Encoding()
    try:
        return Decoded(encoding.decode(data).removeprefix("\ufeff"), encoding, data)
    except UnicodeDecodeError as error:
        before = encoding.decode(data[: error.start], "replace")
        raise _not_text(data) or _decoding_error(error, encoding, before) from None


def decode_chunks(
    chunks: Iterable[bytes], tolerates: Callable[[EncodingError], bool] = lambda _: False
) -> Iterator[str]:
    """`decode` for a file that is read in one pass. The pieces may end anywhere.

    If `tolerates` a WrongLabelError, the file is read as UTF-8. If it tolerates a
    CutCharacterError, that character is left out.
    """
    rest, head = iter(chunks), b""
    while len(head) < _DECLARATION_BYTES and (chunk := next(rest, None)) is not None:
        head += chunk
    try:
        encoding = detect_encoding(head)
    except WrongLabelError as error:
        if not tolerates(error):
            raise
        encoding = Encoding()
    decoder = codecs.getincrementaldecoder(encoding.reading_codec)(_AS_WINDOWS)
    is_label_unproven, lines, column = encoding.is_ascii, 0, 0
    for chunk in chain([head.removeprefix(encoding.mark)], rest, [None]):
        if is_label_unproven and chunk and not chunk.isascii():
            is_label_unproven = False
            chunk += b"".join(islice(rest, 3))  # enough to complete a character
            if _continues_as_utf8(chunk):
                if not tolerates(wrong_label := _not_ascii(head)):
                    raise wrong_label
                encoding, decoder = Encoding(), codecs.getincrementaldecoder("utf-8")()
        try:
            text = decoder.decode(chunk or b"", final=chunk is None)
        except UnicodeDecodeError as error:
            before = encoding.decode(error.object[: error.start], "replace")
            fault = _decoding_error(error, encoding, before)
            fault.column += column if fault.line == 1 else 0
            fault.line += lines
            if isinstance(fault, CutCharacterError) and tolerates(fault):
                return
            raise _not_text(head) or fault from None
        lines += text.count("\n")
        column = len(text) - text.rfind("\n") - 1 + (0 if "\n" in text else column)
        if text:
            yield text


def detect_encoding(first_bytes: bytes, charset: str | None = None) -> Encoding:
    if (opening := opening_encoding(first_bytes)) and (opening.mark or not charset):
        return opening
    if charset:
        if not (labelled := find_encoding(charset)):
            raise EncodingError(f'the charset "{truncate(charset)}" is unknown.', "", 0)
        return opening if opening and labelled.codec in ("utf-16", "utf-32") else labelled
    head = first_bytes[:_DECLARATION_BYTES].decode("latin-1")
    declaration = _DECLARATION.match(head)
    if not declaration:
        return _UTF_8
    encoding = _declared_encoding(declaration)
    if encoding.decode(first_bytes[: declaration.end()], "replace") != declaration[0]:
        cause = f"the declaration says {encoding.label}, but the file is not saved so."
        raise WrongLabelError(f"{cause} Correct the label.", head, declaration.start(1))
    return encoding


@lru_cache(32)  # many files have the same label
def find_encoding(label: str) -> Encoding | None:
    """What a browser takes `label` for, or else Python."""
    if label.lower() == "utf-8":
        return Encoding(label)
    import webencodings  # slow to import

    known = webencodings.lookup(label)
    if known and known.name not in _NOT_AS_IN_BROWSERS and _python_codec(known.codec_info.name):
        return Encoding(label, known.codec_info.name)
    codec = _python_codec(label) or (known and _python_codec(known.name))
    return Encoding(label, codec) if codec else None


def encode_as_declared(text: str) -> bytes:
    """The bytes to save for a text that came from no file, so that `decode` gives it back."""
    declaration = _DECLARATION.match(text)
    return (_declared_encoding(declaration) if declaration else Encoding()).encode(text)


def declared_label(text: str) -> str | None:
    declaration = _DECLARATION.match(text)
    return declaration[1] if declaration else None


def line_end(text: str) -> str:
    """The line end that most of the text's lines have. LF if there is none."""
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)


def begins_as_xml(first_bytes: bytes) -> bool:
    encoding = opening_encoding(first_bytes) or Encoding()
    return bool(_BEGINNING.match(encoding.decode(first_bytes, "replace")))


def opening_encoding(data: bytes) -> Encoding | None:
    if not data.startswith(_OPENINGS):
        return None
    for mark, label in _MARKS:
        if data.startswith(mark):
            return Encoding(label, label.lower(), mark)
    for opening, label in _UNMARKED_OPENINGS:
        if data.startswith(opening):
            return Encoding(label, label.lower())
    return None


def _declared_encoding(declaration: re.Match[str]) -> Encoding:
    if encoding := find_encoding(label := declaration[1]):
        return encoding
    cause = f'the declared encoding "{truncate(label)}" is unknown. Save the file as UTF-8.'
    raise WrongLabelError(cause, declaration.string, declaration.start(1))


def _python_codec(label: str) -> str | None:
    with suppress(LookupError, ValueError):
        if (name := codecs.lookup(label).name) not in _NOT_ENCODINGS:
            "".encode(label)  # refuses the codecs that are not for text, such as zlib
            return name
    return None


def _continues_as_utf8(data: bytes) -> bool:
    """Whether the first bytes beyond ASCII are a character of UTF-8."""
    first = _FIRST_NON_ASCII.search(data)
    return bool(
        first and not "\udc80" <= first[0].decode("utf-8", "surrogateescape")[0] <= "\udcff"
    )


def _not_ascii(data: bytes) -> WrongLabelError:
    head = data[:_DECLARATION_BYTES].decode("utf-8", "replace")
    declaration = _DECLARATION.match(head)
    assert declaration  # the label came from it
    cause = f"the declaration says {declaration[1]}, but the file is saved as UTF-8."
    return WrongLabelError(f"{cause} Correct the label.", head, declaration.start(1))


def _not_text(data: bytes) -> EncodingError | None:
    if not (what := describe_bytes(data)):
        return None
    error = EncodingError(f"this is {what}", "", 0)
    error.headline, error.excerpt, error.is_other_format = "The file is not XML", "", True
    return error


def _decoding_error(error: UnicodeDecodeError, encoding: Encoding, before: str) -> EncodingError:
    if error.reason in (
        "unexpected end of data",
        "truncated data",
        "incomplete multibyte sequence",
    ):
        return CutCharacterError("the file ends in the middle of a character.", before, len(before))
    wrong = " ".join(f"0x{byte:02X}" for byte in error.object[error.start : error.end])
    after = encoding.decode(error.object[error.start : error.start + _DECLARATION_BYTES], "replace")
    return EncodingError(
        f"the bytes {wrong} are not {encoding.label}. Save the file as {encoding.label}, or name "
        "its real encoding in the declaration, "
        'as in <?xml version="1.0" encoding="windows-1252"?>.',
        before + after,
        len(before),
    )


def _read_as_windows(error: UnicodeError) -> tuple[str, int]:
    """The few bytes that Windows and browsers define and Python's codecs do not."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start]
    if error.encoding == "charmap" and 0x80 <= byte <= 0x9F:
        return chr(byte), error.start + 1
    if error.encoding == "gb18030" and byte == 0x80:
        return "€", error.start + 1
    raise error


codecs.register_error(_AS_WINDOWS, _read_as_windows)
