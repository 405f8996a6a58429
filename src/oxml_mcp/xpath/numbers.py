"""Text to number and back, as XPath 1.0 spells them."""

from __future__ import annotations

import math
from decimal import Decimal

from oxml_mcp.document.characters import SPACE

_NUMBER_CHARACTERS = "0123456789.-+eE" + SPACE


def text_to_number(text: str) -> float:
    """Section 4.4, and an exponent as libxml2 allows. NaN for anything else."""
    # float() alone would also take "inf", "1_0", "+1" and the digits of other scripts.
    if text.strip(_NUMBER_CHARACTERS) or ("+" in text and text.lstrip(SPACE)[0] == "+"):
        return math.nan
    try:
        return float(text)
    except ValueError:
        return math.nan


def number_to_text(number: float) -> str:
    """Section 4.2: the fewest digits that tell the number apart, and never an exponent."""
    if math.isnan(number):
        return "NaN"
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    digits = repr(number + 0.0)  # adding zero turns -0 into 0
    return format(Decimal(digits), "f") if "e" in digits else digits.removesuffix(".0")
