"""One side of a general comparison, prepared once for all the values that it is compared with."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property, partial

from oxml_mcp.lazy import regex
from oxml_mcp.xpath.dialects import Dialect, PairTest
from oxml_mcp.xpath.fast.shortcuts import Accepts
from oxml_mcp.xpath.notes import Notes
from oxml_mcp.xpath.values import kinds
from oxml_mcp.xpath.values.atomic import Atomic, to_double
from oxml_mcp.xpath.values.comparing import COMPARISONS, MIRRORED, ORDERINGS
from oxml_mcp.xpath.values.index import FEW, ValueIndex
from oxml_mcp.xpath.values.items import Items
from oxml_mcp.xpath.values.numerals import PLAIN_NUMERAL
from oxml_mcp.xpath.values.readings import read

_PLAIN_NUMBERS = (int, Decimal, float)
#: Days that every month has, with or without a time. Others take the full test.
_COMMON_DAY = regex(
    r"[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])"
    r"(?:T(?:[01]\d|2[0-3])(?::[0-5]\d){2}(?:\.\d+)?(?:Z|[+-](?:0\d|1[0-4]):[0-5]\d)?)?",
    re.ASCII,
)


class RightSide:
    def __init__(self, symbol: str, values: Items, dialect: Dialect, test: PairTest) -> None:
        self._symbol, self._values, self._dialect, self._test = symbol, values, dialect, test
        #: A quick verdict on the text of a node on the left side.
        self.accepts = self._acceptor() or (lambda text: None)

    def holds(self, left: Atomic, notes: Notes) -> bool:
        return any(self._test(left, right, notes) for right in self._candidates(left))

    def _candidates(self, left: Atomic) -> Iterable[Atomic]:
        values = self._values
        if len(values) <= FEW or isinstance(values, range):
            return values
        if self._symbol == "=":
            places = self._index.candidates([left])
            return values if places is None else map(values.__getitem__, places)
        if self._symbol in ORDERINGS and self._extreme:
            family, extreme = self._extreme
            if self._classify(left)[0] == family:
                return [extreme]
        return self._distinct

    @cached_property
    def _index(self) -> ValueIndex:
        return ValueIndex(([value] for value in self._values), self._dialect.read_number)

    @cached_property
    def _distinct(self) -> Items:
        return list(
            {(type(v), v if isinstance(v, str) else id(v)): v for v in self._values}.values()
        )

    @cached_property
    def _extreme(self) -> tuple[str, Atomic] | None:
        """The family of all the values, and the one that is the easiest to pass."""
        classes = list(map(self._classify, self._distinct))
        families = {family for family, _ in classes}
        if len(families) > 1 or "" in families:
            return None
        choose = max if "<" in self._symbol else min
        best = choose(range(len(classes)), key=lambda index: classes[index][1])
        return families.pop(), self._distinct[best]

    def _classify(self, value: Atomic) -> tuple[str, Atomic]:
        """The family is "" unless all values of it have one total order."""
        if not isinstance(value, str) and type(value) not in _PLAIN_NUMBERS:
            return "", None
        if not self._dialect.converts:
            family = "text" if isinstance(value, str) else type(value).__name__
            return family if value == value else "", value
        if not self._dialect.is_auto:
            return "number", _least_likely(self._dialect.number(value, Notes()), self._symbol)
        kind, (key, *_) = read(value)
        if kind == kinds.DATE:
            return ("moment", key.moment) if key.moment else ("day", key.day)
        return kind.family if kind in (kinds.NUMBER, kinds.TEXT) else "", key

    def _acceptor(self) -> Accepts | None:
        symbol, values, dialect = self._symbol, self._values, self._dialect
        if not isinstance(values, range) and all(isinstance(value, str) for value in values):
            distinct = set(values)
            if symbol == "=" or not distinct:
                return distinct.__contains__
            if len(distinct) > 1:
                return (lambda text: True) if symbol == "!=" else None
            if symbol == "!=" or not dialect.converts:
                return partial(COMPARISONS[MIRRORED[symbol]], values[0])
            kind, (key, *_) = read(values[0])
            if dialect.is_auto and kind == kinds.DATE and not key.moment:
                return _day_acceptor(symbol, key.day)
            if dialect.is_auto and "." in values[0]:
                return None  # it may be a version, which the full test takes note of
            values = [dialect.read_number(values[0])]
        if len(values) == 1 and type(values[0]) in _PLAIN_NUMBERS and values[0] == values[0]:
            return _number_acceptor(symbol, values[0], dialect)
        return None


def _least_likely(number: Atomic, symbol: str) -> Atomic:
    """NaN passes no test, so it must not be the extreme."""
    return number if number == number else float("-inf" if "<" in symbol else "inf")


def _number_acceptor(symbol: str, number: Atomic, dialect: Dialect) -> Accepts:
    """Doubles that differ order their decimals the same way, so only a tie needs more."""
    holds, bound, spelled = COMPARISONS[symbol], to_double(number), dialect.spell(number)

    def accepts(text: str) -> bool | None:
        if text.strip(PLAIN_NUMERAL):
            return None
        try:
            found = float(text)
        except ValueError:
            return None
        return holds(found, bound) if found != bound or text == spelled else None

    return accepts


def _day_acceptor(symbol: str, day: str) -> Accepts:
    holds, is_common = COMPARISONS[symbol], _COMMON_DAY.fullmatch
    return lambda text: holds(text[:10], day) if is_common(text) else None
