"""Compares a value with a whole set at once: by membership, or against the set's extreme."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

from oxml_mcp.xpath.numbers import text_to_number
from oxml_mcp.xpath.ordering import text_to_instant
from oxml_mcp.xpath.v1.operators import COMPARISONS

Accepts: TypeAlias = Callable[[Any], bool]

MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def some(symbol: str, members: Iterable[Any]) -> Accepts:
    """Tells of a value whether `member symbol value` holds for some member."""
    distinct = set(members)
    if symbol == "!=":
        if len(distinct) > 1:
            return lambda value: True
    else:
        distinct = {member for member in distinct if member == member}  # all but NaN
    if symbol == "=" or not distinct:
        return distinct.__contains__
    return partial(COMPARISONS[symbol], min(distinct) if "<" in symbol else max(distinct))


def some_number(symbol: str, numbers: Iterable[float]) -> Accepts:
    """The same for a text, read as a number."""
    accepts = some(symbol, numbers)
    return lambda text: accepts(text_to_number(text))


def some_number_or_date(symbol: str, members: Iterable[str]) -> Accepts:
    """The same for texts under the "auto" rule."""
    texts = list(members)
    by_number = some_number(symbol, map(text_to_number, texts))
    instants = list(filter(None, map(text_to_instant, texts)))
    if not instants:
        return by_number
    by_instant = some(symbol, instants)

    def accepts(text: str) -> bool:
        instant = text_to_instant(text)
        return by_number(text) if instant is None else by_instant(instant)

    return accepts
