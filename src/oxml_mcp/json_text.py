"""JSON text in and out, within the limits on depth and digits."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from oxml_mcp.errors import ArgumentError, LimitError, truncate
from oxml_mcp.lazy import regex
from oxml_mcp.limits import JSON_DEPTH, NUMBER_DIGITS

JSON_STRING = r'"(?:[^"\\]++|\\.)*+"?'  # the closing quote may be missing
_NO_BRACKETS = regex(rf'(?:[^"\[\]{{}}]++|{JSON_STRING})++', re.DOTALL)
PIECE_CHARACTERS = 65_536
_PIECE_ITEMS = 50
_LEVELS_IN_PIECES = 4  # below these, Python's pace would count for more than the memory


class JsonNumber(float):
    """A number that a float would not write as it was read, such as 1700000000.123456789 or 1.10.

    It is the nearest float to all code but `encode_json_exactly`, and it can be pickled.
    """

    text: str

    def __new__(cls, text: str) -> JsonNumber:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __reduce__(self) -> tuple[type[JsonNumber], tuple[str]]:
        return JsonNumber, (self.text,)


class JsonPieces(NamedTuple):
    """A value that is already encoded."""

    pieces: list[str]


def too_deep() -> LimitError:
    return LimitError(f"The JSON value is nested more than {JSON_DEPTH} deep, the limit.")


def check_depth(text: str, depth: int = JSON_DEPTH) -> None:
    """Comes before decoding, because the C decoder would overflow WebAssembly's stack."""
    if text.count("[") + text.count("{") > depth:
        steps = (1 if bracket in "[{" else -1 for bracket in _NO_BRACKETS.sub("", text))
        if any(level > depth for level in accumulate(steps)):
            raise too_deep()


def decode_json(text: str, depth: int = JSON_DEPTH) -> Any:
    """Raises ValueError for text that is not JSON. Every number keeps its digits."""
    import json

    check_depth(text, depth)
    return json.loads(
        text,
        parse_int=_integer,
        parse_float=read_fraction,
        parse_constant=_refuse_constant,
        object_pairs_hook=_object,
    )


def decode_if_json(value: Any) -> Any:
    """Real clients send objects and arrays as JSON text. Any other string, "2.10" too, is text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return decode_json(value)
    return value


def encode_json(value: object) -> str:
    """Compact JSON, with every character as itself."""
    return _encoder(True)(value)


@cache
def _encoder(allow_nan: bool) -> Callable[[object], str]:
    import json  # slow to import

    return json.JSONEncoder(
        ensure_ascii=False, check_circular=False, allow_nan=allow_nan, separators=(",", ":")
    ).encode


def json_pieces(value: object, levels: int = _LEVELS_IN_PIECES) -> Iterator[str]:
    """`encode_json` a little at a time. One wide character makes a text four times larger."""
    if isinstance(value, JsonPieces):
        for piece in value.pieces:
            yield from _slices(piece)
    elif isinstance(value, str):
        yield '"'
        yield from string_pieces(value)
        yield '"'
    elif not levels or not value or not isinstance(value, dict | list):
        yield encode_json(value)
    elif isinstance(value, dict):
        for index, (key, member) in enumerate(value.items()):
            yield f"{',' if index else '{'}{encode_json(key)}:"
            yield from json_pieces(member, levels - 1)
        yield "}"
    else:
        for start in range(0, len(value), _PIECE_ITEMS):
            yield "," if start else "["
            yield encode_json(value[start : start + _PIECE_ITEMS])[1:-1]
        yield "]"


def string_pieces(text: str) -> Iterator[str]:
    """A JSON string without its quotes."""
    return (encode_json(piece)[1:-1] for piece in _slices(text))


def _slices(text: str) -> Iterator[str]:
    return (text[at : at + PIECE_CHARACTERS] for at in range(0, len(text), PIECE_CHARACTERS))


def encode_json_exactly(value: object) -> str:
    """`encode_json` for a value that may come from `decode_json`. Slower, but numbers stay as read.

    Raises ValueError for an infinite float, NaN, and an integer that is too long for a client.
    """
    encode = _encoder(False)
    if isinstance(value, dict):
        members = (f"{encode(key)}:{encode_json_exactly(item)}" for key, item in value.items())
        return f"{{{','.join(members)}}}"
    if isinstance(value, list):
        return f"[{','.join(map(encode_json_exactly, value))}]"
    if isinstance(value, JsonNumber):
        return value.text
    return encode(value)


def read_fraction(text: str) -> float:
    """For `json.loads(parse_float=)`."""
    return number if repr(number := float(text)) == text else JsonNumber(text)


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    decoded = dict(members)
    if len(decoded) < len(members):  # json would keep only the last
        key = Counter(key for key, _ in members).most_common(1)[0][0]
        raise ArgumentError(
            f'A JSON object has the key "{truncate(key)}" twice. Put repeated values in an array.'
        )
    return decoded


def _integer(digits: str) -> int:
    if len(digits.lstrip("-")) > NUMBER_DIGITS:
        raise LimitError(f"A JSON number has more than {NUMBER_DIGITS:,} digits, the limit.")
    return int(Decimal(digits))  # int(str) has a lower limit of its own


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
