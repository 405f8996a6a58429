"""What `<`, `<=`, `>` and `>=` mean on a document's text under "auto", in both versions.

XPath 1.0 calls every comparison of dates false, and 3.1 puts "10" before "9".
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, TypeAlias

from oxml_mcp.document.characters import SPACE
from oxml_mcp.xpath.numbers import text_to_number

ORDERINGS: Mapping[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

#: Whole seconds in UTC, and the digits of their fraction, which sort as text.
Instant: TypeAlias = tuple[float, str]

_DATE_TIME = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d)"
    r"(?:[T ](?P<time>\d\d:\d\d(?::\d\d)?)(?:(?<=:\d\d:\d\d)[.,](?P<fraction>\d+))?)?"
    r"(?P<zone>Z|[+-]\d\d(?::?\d\d)?)?",
    re.ASCII,
)
_DAY_SECONDS = 24 * 60 * 60


def auto_compare(
    symbol: str, left: str, right: str, *, left_literal: bool = False, right_literal: bool = False
) -> bool:
    """Compares one pair of texts. A side is a literal if it is written in the expression.

    Against a number, use `text_to_number` instead.
    """
    holds = ORDERINGS[symbol]
    if (left_literal and is_plain_text(left)) or (right_literal and is_plain_text(right)):
        return holds(left, right)
    left_instant = text_to_instant(left)
    if left_instant is None:
        return holds(text_to_number(left), text_to_number(right))
    right_instant = text_to_instant(right)
    return right_instant is not None and holds(left_instant, right_instant)


def is_plain_text(text: str) -> bool:
    """Whether the text is neither a number nor a date."""
    return math.isnan(text_to_number(text)) and text_to_instant(text) is None


def text_to_instant(text: str) -> Instant | None:
    """An ISO 8601 date or date-time. A date is its first moment, and no time zone means UTC."""
    match = _DATE_TIME.fullmatch(text.strip(SPACE))
    if match is None:
        return None
    date, time, fraction, zone = match.groups("")
    ends_day = time in ("24:00", "24:00:00")
    try:
        moment = datetime.fromisoformat(f"{date}T{'00' if ends_day else time or '00'}{zone or 'Z'}")
    except ValueError:
        return None
    return moment.timestamp() + ends_day * _DAY_SECONDS, fraction.rstrip("0")
