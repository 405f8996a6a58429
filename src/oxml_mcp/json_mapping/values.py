"""Facts about JSON values: their kind, their depth, and the lexical form of numbers."""

from __future__ import annotations

import math
import sys
from decimal import Decimal, InvalidOperation
from typing import Any

from oxml_mcp.errors import TransformError
from oxml_mcp.json_text import JsonNumber, encode_json_exactly, too_deep
from oxml_mcp.limits import JSON_DEPTH, NUMBER_DIGITS

_KINDS = {dict: "an object", list: "an array", str: "a string", bool: "a boolean"}
_CONTAINERS = (dict, list)
_EXACT_INTEGERS = 2**53  # below this, a double holds every integer
_TOO_MANY_DIGITS = 10**NUMBER_DIGITS


def kind_of(value: object) -> str:
    other = "a number" if isinstance(value, int | float) else f"a {type(value).__name__}"
    return "null" if value is None else _KINDS.get(type(value), other)


def check_depth(value: Any, levels_above: int = 0) -> None:
    """Goes level by level, so that no value can overflow the stack."""
    members = [value]
    for _ in range(JSON_DEPTH - levels_above + 1):
        containers = [member for member in members if isinstance(member, _CONTAINERS)]
        if not containers:
            return
        members = []
        for container in containers:
            members += container.values() if isinstance(container, dict) else container
    raise too_deep()


def encode_sendable(value: Any, label: str) -> str:
    """Compact JSON text. Refuses what Python can hold and a message cannot carry."""
    try:
        text = encode_json_exactly(value)
        text.encode()
    except UnicodeEncodeError as error:
        raise TransformError(
            f"{label} holds U+{ord(error.object[error.start]):04X}, a lone surrogate, "
            "which is half a character and cannot be sent."
        ) from None
    except ValueError:
        raise TransformError(
            f"{label} holds a number too large to send. Make it a string."
        ) from None
    return text


def format_decimal(number: int | float) -> str:
    """Plain digits with no exponent: hosts differ on whether 2.0 or 1e20 arrives as an integer."""
    if isinstance(number, int):
        if abs(number) >= _TOO_MANY_DIGITS:
            raise TransformError(f"the number has more than {NUMBER_DIGITS:,} digits, the limit")
        return str(Decimal(number))  # str(int) has a lower limit of its own
    if not math.isfinite(number):
        raise TransformError("the number is out of range. Send it as a string")
    if isinstance(number, JsonNumber):
        try:
            return _without_exponent(Decimal(number.text))
        except InvalidOperation:
            raise TransformError("the number is out of range. Send it as a string") from None
    digits = repr(number).lstrip("-").partition("e")[0].replace(".", "").strip("0")
    if abs(number) >= _EXACT_INTEGERS and len(digits) > sys.float_info.dig:
        raise TransformError("the number may have lost digits on its way. Send it as a string")
    return _without_exponent(Decimal(repr(number)))


def _without_exponent(number: Decimal) -> str:
    if not number:
        return "0"
    if number.adjusted() < -NUMBER_DIGITS or len(number.as_tuple().digits) > NUMBER_DIGITS:
        raise TransformError(f"the number has more than {NUMBER_DIGITS:,} digits, the limit")
    digits = format(number, "f")
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits
