"""Estimates what a text costs a model. Clients limit a result in tokens, not in characters.

Five letters of English are about one token, five digits two or three, and five Chinese characters
up to twelve. Costs are in eighths of a token, written as that many set bits, so that one
`bit_count()` adds up a whole text.
"""

from __future__ import annotations

from collections.abc import Mapping
from string import ascii_lowercase, ascii_uppercase, digits

#: A client shows the text or the structured result, and refuses 25,000. The rest is a margin.
PAGE_TOKENS = 22_000

_LOWER, _UPPER, _DIGITS = ascii_lowercase.encode(), ascii_uppercase.encode(), digits.encode()
_RARE_LETTERS = b"jkqvxz"
_COSTLIEST = b"\n" + bytes(range(0x80, 0x100))  # a word that begins a line splits further
_LONGER_THAN_A_WORD = 20
_PIECES, _PIECE_CHARACTERS = 61, 59  # primes, so as not to keep step with regular values


def _table(bits: Mapping[bytes, int], otherwise: int) -> bytes:
    by_byte = {byte: value for members, value in bits.items() for byte in members}
    return bytes(by_byte.get(byte, otherwise) for byte in range(256))


_COSTS = _table(
    {_LOWER + b" ": 0b1, _DIGITS: 0b111, b'<>/=".,-:': 0b1111, _COSTLIEST: 0b11111111}, 0b11111
)
# Each bit in which two neighbours differ is a cost too. This is what tells an id from a word.
_KINDS = _table({_LOWER: 0, _RARE_LETTERS: 0b11111111, _DIGITS: 0b11111000, _UPPER: 0b1100}, 0b11)


def estimate_tokens(text: str) -> int:
    """A long text is judged by pieces from all along it."""
    if len(text) <= _PIECES * _PIECE_CHARACTERS:
        return _count(text)
    starts = (len(text) * number // _PIECES for number in range(_PIECES))
    sample = "".join([text[start : start + _PIECE_CHARACTERS] for start in starts])
    return _count(sample) * len(text) // len(sample)


def _count(text: str) -> int:
    data = text.encode("utf-8", "surrogatepass")
    kinds = data.translate(_KINDS)
    eighths = int.from_bytes(data.translate(_COSTS)).bit_count() + _changed_bits(kinds)
    if runs := kinds.count(bytes(_LONGER_THAN_A_WORD)):
        # Letters that make no words, as in a gene, are costly unless they repeat.
        eighths += 2 * runs * _LONGER_THAN_A_WORD * _changed_bits(data) // len(data)
    return eighths // 8


def _changed_bits(data: bytes) -> int:
    number = int.from_bytes(data)
    return (number ^ (number >> 8)).bit_count()
