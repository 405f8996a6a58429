"""The character classes of XML 1.0, fifth edition, as regular expressions."""

from itertools import compress, count
from operator import ne

from oxml_mcp.lazy import regex

SPACE = " \t\r\n"  # [3] S

# [4] NameStartChar and [4a] NameChar, less the colon, as the inside of a character class
NAME_START = (
    "A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f"
    "\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)
# Wider than a name, whose own pattern is slow to compile. `scan` narrows it.
LOOSE_NAME = r"[^\x00-@\[-^`{-\x7f][^\x00-,/:-@\[-^`{-\x7f]*"
NAME_PART = NAME_START + "\\-.0-9\xb7\u0300-\u036f\u203f\u2040"

# The same by their complements. `re` compiles a class character by character, and these have fewer.
_NEITHER = (
    "\xd7\xf7\u037e\u2000-\u200b\u200e-\u203e\u2041-\u206f\u2190-\u2bff\u2ff0-\u3000"
    "\ud800-\uf8ff\ufdd0-\ufdef\ufffe\uffff\U000f0000-\U0010ffff"
)
NCNAME = regex(
    f"[^\x00-@\\[-^`{{-\xbf\u0300-\u036f\u203f\u2040{_NEITHER}]"
    f"[^\x00-,/:-@\\[-^`{{-\xb6\xb8-\xbf{_NEITHER}]*"
)
# The complement of [2] Char
FORBIDDEN = regex("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
#: A Python string may hold one, and UTF-8 cannot.
SURROGATE = regex("[\ud800-\udfff]")

_FORBIDDEN_HYPHEN = regex(r"-(?=-|\Z)")
_WORD = regex(f"[^{SPACE}]+")


def words(text: str) -> list[str]:
    """The parts between XML's white space, which is narrower than `str.split`'s."""
    return _WORD.findall(text)


def normalize_space(text: str) -> str:
    # str.split() knows more spaces than XML does, but XML allows none of the ASCII ones, and
    # the others are not printable.
    return " ".join(text.split() if text.isascii() or text.isprintable() else words(text))


def normalize_tokens(value: str) -> str:
    """What XML does to an attribute whose type is not CDATA. Only U+0020 counts as a space."""
    return " ".join(filter(None, value.split(" ")))


def is_name(text: str) -> bool:
    """[5] Name, which unlike an NCName may hold colons."""
    return bool(NCNAME.fullmatch(text.replace(":", "_")))


def is_name_token(text: str) -> bool:
    """[7] Nmtoken"""
    return bool(text) and is_name("_" + text)


def as_comment(text: str) -> str:
    """With a space after each hyphen that [15] Comment forbids."""
    return _FORBIDDEN_HYPHEN.sub("- ", text)


def common_prefix_length(text: str, other: str) -> int:
    return next(compress(count(), map(ne, text, other)), min(len(text), len(other)))


def forbidden_character(character: str) -> str:
    return f"the character U+{ord(character):04X} is not allowed in XML. Remove it."
