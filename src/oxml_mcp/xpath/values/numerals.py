"""Text to number and back: as XPath 1.0 has it, and exactly for "auto"."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any, TypeVar

from oxml_mcp.document.characters import SPACE
from oxml_mcp.limits import NUMBER_DIGITS

N = TypeVar("N")

#: float() and Decimal() alone would also take "inf", "1_0" and the digits of other scripts.
PLAIN_NUMERAL = "0123456789.-" + SPACE
_PLAIN_BYTES = PLAIN_NUMERAL.encode()
_NUMERAL = PLAIN_NUMERAL + "+eE"
_SHORT = 100


def text_to_number(text: str) -> float:
    """Section 4.4, and an exponent as libxml2 allows. NaN for anything else."""
    if text.strip(_NUMERAL) or ("+" in text and text.lstrip(SPACE)[0] == "+"):
        return math.nan
    try:
        return float(text)
    except ValueError:
        return math.nan


def text_to_decimal(text: str) -> Decimal | float:
    """NaN for text that is no number, and a double for one with more digits than the limit."""
    try:
        if not text.strip(PLAIN_NUMERAL) and len(text) < _SHORT:
            return Decimal(text)
        if text.strip(_NUMERAL):
            return math.nan
        double = float(text)
    except (ValueError, InvalidOperation):
        return math.nan
    mantissa, _, exponent = text.lower().partition("e")
    return Decimal(text) if len(mantissa) + abs(float(exponent or 0)) <= NUMBER_DIGITS else double


def plain_numbers(texts: Sequence[Any], cls: Callable[[str], N]) -> list[N] | None:
    """All at once, in C. None unless each is a short text of a number without an exponent."""
    try:
        joined = "".join(texts).encode()
        if joined.translate(None, _PLAIN_BYTES) or max(map(len, texts)) >= _SHORT:
            return None
        return list(map(cls, texts))
    except (TypeError, ValueError, InvalidOperation):
        return None


def number_to_text(number: float) -> str:
    """Section 4.2: the fewest digits that tell the number apart, and never an exponent."""
    if math.isnan(number):
        return "NaN"
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    digits = repr(number + 0.0)  # adding zero turns -0 into 0
    return format(Decimal(digits), "f") if "e" in digits else digits.removesuffix(".0")
