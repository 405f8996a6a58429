"""Compares texts in the usual ISO 8601 forms with one date, with no XPath value made for them."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, date, datetime
from itertools import repeat
from operator import itemgetter
from typing import Any

from oxml_mcp.lazy import regex
from oxml_mcp.xpath.values import kinds
from oxml_mcp.xpath.values.comparing import COMPARISONS
from oxml_mcp.xpath.values.readings import read
from oxml_mcp.xpath.values.written_dates import iso_moment, iso_moments

_MONTH = regex(r"[0-9]{4}-(?:0[1-9]|1[0-2])")


class DateBound:
    """`bound` is a moment in UTC, or the text of a day or a month. Verdicts are None if unsure."""

    def __init__(self, symbol: str, bound: datetime | str) -> None:
        self._holds, self._bound = COMPARISONS[symbol], bound

    @classmethod
    def of(cls, symbol: str, written: str) -> DateBound | None:
        """As "auto" compares: a moment with moments, and all else by the calendar."""
        kind, (key, *_) = read(written)
        if kind != kinds.DATE:
            is_month = type(written) is str and _MONTH.fullmatch(written)
            return cls(symbol, written) if is_month else None
        if not key.moment:
            return cls(symbol, key.day)
        moment = iso_moment(written)
        if not isinstance(moment, datetime) or moment.year in (1, 9999):  # those might overflow
            return None
        return cls(symbol, moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))

    def accepts(self, text: str) -> bool | None:
        found = iso_moment(text)
        if isinstance(self._bound, str):
            return self._holds(text[: len(self._bound)], self._bound) if found else None
        return self._holds(found, self._like(found)) if type(found) is datetime else None

    def accepts_all(self, texts: Sequence[str]) -> list[Any] | None:
        found = iso_moments(texts)
        if found and isinstance(self._bound, str):
            periods = map(itemgetter(slice(len(self._bound))), texts)
            return list(map(self._holds, periods, repeat(self._bound)))
        if found and type(found[0]) is datetime:
            return list(map(self._holds, found, repeat(self._like(found[0]))))
        return None

    def _like(self, moment: Any) -> date:
        """Python compares a moment that has no zone only with another."""
        bound: Any = self._bound
        return bound if moment.tzinfo else bound.replace(tzinfo=None)  # type: ignore[no-any-return]
