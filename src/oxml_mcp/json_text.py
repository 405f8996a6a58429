"""JSON text in and out, within the limits on depth and digits."""

from __future__ import annotations

import json
import re
from collections import Counter
from decimal import Decimal
from itertools import accumulate
from typing import Any

from oxml_mcp.errors import ArgumentError, LimitError, truncate
from oxml_mcp.limits import JSON_DEPTH, NUMBER_DIGITS

JSON_STRING = r'"(?:[^"\\]++|\\.)*+"?'  # the closing quote may be missing
_NO_BRACKETS = re.compile(rf'(?:[^"\[\]{{}}]++|{JSON_STRING})++', re.DOTALL)


def too_deep() -> LimitError:
    return LimitError(f"The JSON value is nested more than {JSON_DEPTH} deep, the limit.")


def check_depth(text: str, depth: int = JSON_DEPTH) -> None:
    """Comes before decoding, because the C decoder would overflow WebAssembly's stack."""
    if text.count("[") + text.count("{") > depth:
        steps = (1 if bracket in "[{" else -1 for bracket in _NO_BRACKETS.sub("", text))
        if any(level > depth for level in accumulate(steps)):
            raise too_deep()


def decode_json(text: str, depth: int = JSON_DEPTH) -> Any:
    """Raises ValueError for text that is not JSON."""
    check_depth(text, depth)
    return json.loads(
        text, parse_int=_integer, parse_constant=_refuse_constant, object_pairs_hook=_object
    )


def encode_json(value: object) -> str:
    """Compact JSON, with every character as itself."""
    return json.dumps(value, ensure_ascii=False, check_circular=False, separators=(",", ":"))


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
