"""Where the meanings of XPath 3.1, XPath 1.0 and "auto" differ: numbers, comparisons, formats."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import reduce
from operator import add
from typing import Any, TypeAlias

from oxml_mcp.document.characters import SPACE
from oxml_mcp.lazy import regex
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.arithmetic import (
    DOUBLE_OPERATORS,
    calculate,
    calculate_exactly,
)
from oxml_mcp.xpath.values.atomic import (
    NUMBERS,
    PRIMITIVES,
    TYPE_NAMES,
    Atomic,
    Number,
    Single,
    Untyped,
    Uri,
    describe_atomic,
    format_atomic,
    is_nan,
    shortest_decimal,
    to_double,
    within_digits,
)
from oxml_mcp.xpath.values.casting import cast, cast_to_sequence
from oxml_mcp.xpath.values.comparing import COMPARISONS, ORDERINGS, compare, compare_generally
from oxml_mcp.xpath.values.items import Items, truth
from oxml_mcp.xpath.values.notes import Notes, Span
from oxml_mcp.xpath.values.numerals import (
    PLAIN_NUMERAL,
    number_to_text,
    plain_numbers,
    text_to_decimal,
    text_to_number,
)
from oxml_mcp.xpath.values.ordering import ordered_pair
from oxml_mcp.xpath.values.versions import Version

#: Compares one value of each side of a general comparison.
PairTest: TypeAlias = Callable[[Atomic, Atomic, Notes], bool]

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
#: Such as 1,250.00 or $5. Other text is unequal to a number without any surprise.
_FORMATTED_NUMBER = regex(r"\s*[^\w\s]{0,2}\s?\d[\d.,' \xa0]*[^\w\s]?\s*")


def _read_double(text: str) -> Number:
    try:
        if type(text) is not Uri and not text.strip(PLAIN_NUMERAL):
            return float(text)
        return cast(text, "double")  # type: ignore[no-any-return]
    except (Fault, ValueError):
        return math.nan


class Dialect:
    """XPath 3.1."""

    #: Whether operands and arguments are converted as in XPath 1.0.
    converts = False
    #: Whether the first of several nodes stands for them where one is wanted.
    takes_first = False
    #: Whether numbers are exact and texts have the order in `values.ordering`.
    is_auto = False

    format_atomic = staticmethod(format_atomic)
    calculate = staticmethod(calculate)
    #: Gives NaN for text that is no number.
    read_number: Any = staticmethod(_read_double)

    def literal(self, numeral: str) -> Number:
        if "e" in numeral.lower():
            return float(numeral)
        number: Decimal = within_digits(Decimal(numeral))
        return number if "." in numeral else int(number)

    def number(self, value: Atomic | None, notes: Notes) -> Number:
        """What number() gives."""
        if value is None or isinstance(value, str):
            number: Number = self.read_number(value or "")
            if number != number:
                notes.saw_non_number(value or "")
            return number
        if type(value) not in NUMBERS and type(value) is not bool:
            return math.nan
        return to_double(value)

    def operand(self, value: Atomic, notes: Notes) -> Atomic:
        """A value as arithmetic takes it."""
        if self.converts and isinstance(value, str | bool):
            return self.number(value, notes)
        if type(value) is not Untyped:
            return value
        # Text that is no number fails only when it is used: an empty operand comes first.
        number = self.read_number(value)
        return value if number != number and value.strip(SPACE) != "NaN" else number

    def total(self, values: Items, notes: Notes) -> Atomic:
        for value in (addends := [self.operand(value, notes) for value in values]):
            if type(value) not in NUMBERS and not TYPE_NAMES[type(value)].endswith("Duration"):
                raise Fault("FORG0006", f"{describe_atomic(value)} is not a number or a duration")
        classes = set(map(type, addends))
        if classes == {float}:
            # sum() rounds differently from Python 3.12 on, so hosts would disagree.
            return reduce(add, addends)
        if classes <= {int, Decimal}:
            return within_digits(sum(addends))
        return reduce(lambda left, right: self.calculate("+", left, right), addends)

    def cast(self, value: Atomic, target: str, namespaces: Mapping[str, str]) -> Items:
        if self.converts and isinstance(value, float):
            if target in ("string", "untypedAtomic"):
                value = self.format_atomic(value)
            elif target == "decimal" and math.isfinite(value):
                value = shortest_decimal(value)
        return cast_to_sequence(value, target, namespaces)

    def pair_test(self, symbol: str, place: Span, namespaces: Mapping[str, str]) -> PairTest:
        return lambda left, right, notes: compare_generally(symbol, left, right, namespaces)


class XPath1(Dialect):
    converts = takes_first = True

    read_number: Any = staticmethod(text_to_number)

    def literal(self, numeral: str) -> Number:
        return float(numeral)

    @staticmethod
    def format_atomic(value: Atomic) -> str:
        if isinstance(value, float):
            return number_to_text(
                float(shortest_decimal(value)) if type(value) is Single else value
            )
        return format_atomic(value)

    @staticmethod
    def calculate(symbol: str, left: Atomic, right: Atomic) -> Atomic:
        if type(left) not in NUMBERS or type(right) not in NUMBERS:
            return calculate(symbol, left, right)  # from a caller's variable
        return DOUBLE_OPERATORS[symbol](float(left), float(right))

    def total(self, values: Items, notes: Notes) -> Atomic:
        if all(isinstance(value, str) for value in values):
            total = reduce(add, map(text_to_number, values), 0.0)
            if total == total:
                return total
        return super().total(values, notes)

    def pair_test(self, symbol: str, place: Span, namespaces: Mapping[str, str]) -> PairTest:
        """Section 3.4."""
        holds, orders = COMPARISONS[symbol], symbol in ORDERINGS

        def test(left: Atomic, right: Atomic, notes: Notes) -> bool:
            if not orders:
                if isinstance(left, str) and isinstance(right, str):
                    return holds(left, right)
                if type(left) is bool or type(right) is bool:
                    return holds(truth([left]), truth([right]))
            return holds(self.number(left, notes), self.number(right, notes))

        return test


class Auto(XPath1):
    """The answer that the asker meant. Only `takes_first` depends on the version."""

    is_auto = True

    read_number = staticmethod(text_to_decimal)
    calculate = staticmethod(calculate_exactly)

    def __init__(self, *, takes_first: bool) -> None:
        self.takes_first = takes_first

    def literal(self, numeral: str) -> Number:
        return (
            text_to_decimal(numeral) if "e" in numeral.lower() else Dialect.literal(self, numeral)
        )

    def number(self, value: Atomic | None, notes: Notes) -> Number:
        if type(value) is bool:
            return int(value)
        return value if type(value) in NUMBERS else super().number(value, notes)  # type: ignore[return-value]

    def total(self, values: Items, notes: Notes) -> Atomic:
        numbers = plain_numbers(values, Decimal)
        return sum(numbers) if numbers else Dialect.total(self, values, notes)

    def pair_test(self, symbol: str, place: Span, namespaces: Mapping[str, str]) -> PairTest:
        holds, orders = COMPARISONS[symbol], symbol in ORDERINGS

        def test(left: Atomic, right: Atomic, notes: Notes) -> bool:
            pair: tuple[Atomic, Atomic] | None
            if type(left) is type(right) and not isinstance(left, str | float | Version):
                return compare(symbol, left, right)
            if type(left) is bool or type(right) is bool:
                pair = _as_booleans(left, right, orders)
            elif is_nan(left) or is_nan(right):
                other = right if is_nan(left) else left
                if notes.non_number and not is_nan(self.number(other, Notes())):
                    notes.saw_incomparable(place, notes.non_number, self.format_atomic(other))
                return symbol == "!="
            elif Version in (type(left), type(right)) or (orders and _mix_times(left, right)):
                pair = ordered_pair(_as_text_or_number(left), _as_text_or_number(right), notes)
            elif not (isinstance(left, str) or isinstance(right, str) or _mix_dates(left, right)):
                return compare(symbol, left, right)
            elif not (_is_plain(left) and _is_plain(right)):
                return compare_generally(symbol, left, right, namespaces)
            elif orders or _is_date(left) or _is_date(right):
                pair = ordered_pair(_as_text_or_number(left), _as_text_or_number(right), notes)
            elif isinstance(left, str) and isinstance(right, str):
                return holds(left, right)
            else:
                pair = _as_numbers(left, right)
            if pair is None:
                shown = (left, right) if _is_suspect(left, right) else (right, left)
                notes.saw_incomparable(place, *map(self.format_atomic, shown))
                return symbol == "!="
            return compare(symbol, *pair) if type(pair[0]) in NUMBERS else holds(*pair)

        return test


def _is_date(value: Atomic) -> bool:
    return PRIMITIVES[type(value)] in ("date", "dateTime")


def _mix_dates(left: Atomic, right: Atomic) -> bool:
    return type(left) is not type(right) and _is_date(left) and _is_date(right)


def _mix_times(left: Atomic, right: Atomic) -> bool:
    """Whether one is an xs:time, and the other a text."""
    names = {PRIMITIVES[type(left)], PRIMITIVES[type(right)]}
    return "time" in names and not names.isdisjoint(("string", "untypedAtomic"))


def _is_plain(value: Atomic) -> bool:
    return isinstance(value, str) or type(value) in NUMBERS or _is_date(value)


def _as_text_or_number(value: Atomic) -> Atomic:
    return (
        value
        if isinstance(value, str | Version) or type(value) in NUMBERS
        else format_atomic(value)
    )


def _is_suspect(value: Atomic, other: Atomic) -> bool:
    """Of two values that have no order, whether this is the one to show first."""
    if (type(value) is Untyped) != (type(other) is Untyped):
        return type(value) is Untyped
    return isinstance(value, str) and text_to_decimal(value) != text_to_decimal(value)


def _as_booleans(left: Atomic, right: Atomic, orders: bool) -> tuple[Atomic, Atomic] | None:
    def convert(value: Atomic) -> Atomic:
        if isinstance(value, str):
            return _BOOLEANS.get(value.strip(SPACE))
        if type(value) in NUMBERS:
            return value if orders else truth([value])
        return cast(value, "boolean")

    first, second = convert(left), convert(right)
    return None if first is None or second is None else (+first, +second)


def _as_numbers(left: Atomic, right: Atomic) -> tuple[Atomic, Atomic] | None:
    text = left if isinstance(left, str) else right
    number = text_to_decimal(text)
    if number != number and _FORMATTED_NUMBER.fullmatch(text):
        return None
    return (number, right) if text is left else (left, number)


XPATH_31, XPATH_1 = Dialect(), XPath1()
AUTO_1, AUTO_31 = Auto(takes_first=True), Auto(takes_first=False)
