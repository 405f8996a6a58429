"""One side of a general comparison, prepared once for all the values that it is compared with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, partial
from itertools import compress, product, repeat
from operator import eq
from typing import TypeVar

from oxml_mcp.xpath.compiler.base import Compiler
from oxml_mcp.xpath.compiler.operators import pair_test
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.dialects import Dialect, PairTest
from oxml_mcp.xpath.fast.date_bounds import DateBound
from oxml_mcp.xpath.fast.shortcuts import Accepts
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.syntax import Comparison, Literal, Memo, ValueComparison
from oxml_mcp.xpath.values import kinds
from oxml_mcp.xpath.values.atomic import TYPE_NAMES, Atomic, Untyped, to_double
from oxml_mcp.xpath.values.comparing import COMPARISONS, MIRRORED, ORDERINGS, compare
from oxml_mcp.xpath.values.index import FEW, ValueIndex
from oxml_mcp.xpath.values.items import Items
from oxml_mcp.xpath.values.notes import Notes
from oxml_mcp.xpath.values.numerals import PLAIN_NUMERAL, plain_numbers
from oxml_mcp.xpath.values.readings import read

_PLAIN_NUMBERS = (int, Decimal, float)
_DATES = ("date", "dateTime")

C = TypeVar("C", bound=Comparison | ValueComparison)


def mirrored(node: C) -> C:
    return replace(node, symbol=MIRRORED[node.symbol], left=node.right, right=node.left)


def plain_pairs(compiler: Compiler, node: Comparison | ValueComparison) -> set[tuple[type, type]]:
    """The pairs of classes that Python compares as XPath does, but for NaN."""
    plain: set[tuple[type, type]] = {(float, float), *product((int, Decimal), (int, Decimal))}
    if node.symbol not in ORDERINGS or not compiler.dialect.converts:
        plain.update(product((str, Untyped), (str, Untyped)))
    if isinstance(node.right, Literal) and type(bound := node.right.value) in (int, float):
        plain.update([(float, int), (int, float)] if abs(bound) < 2**53 else [])
    return plain


def value_test(
    compiler: Compiler, node: Comparison | ValueComparison
) -> Callable[..., bool | None]:
    """Takes the one value of each side, or None, and the frame."""
    test, is_general = pair_test(compiler, node), isinstance(node, Comparison)
    is_strict = not (is_general or compiler.dialect.is_auto)

    def decide(first: Atomic, second: Atomic, frame: Frame) -> bool | None:
        if first is None or second is None:
            return False if is_general else None
        try:
            if is_strict:
                return compare(node.symbol, first, second)
            if node.symbol not in ORDERINGS and isinstance(first, str) and isinstance(second, str):
                return COMPARISONS[node.symbol](first, second)
            return test(first, second, frame.context.notes)
        except FAILURES as error:
            raise located(error, node.offset) from None

    return decide


def right_side(compiler: Compiler, node: Comparison) -> Evaluate[RightSide]:
    right = node.right.operand if isinstance(node.right, Memo) else node.right
    test, values = pair_test(compiler, node), compiler.values(right)
    return compiler.memoized(
        node.right.inputs,
        lambda item, frame: RightSide(node.symbol, values(item, frame), compiler.dialect, test),
    )


class RightSide:
    def __init__(self, symbol: str, values: Items, dialect: Dialect, test: PairTest) -> None:
        self._symbol, self._values, self._dialect, self._test = symbol, values, dialect, test
        self._number: Atomic = None
        self._date: DateBound | None = None
        #: Whether `accepts` is right for any string, and not only for the text of a node.
        self.is_set_of_texts = False
        #: A quick verdict on the text of a node on the left side.
        self.accepts = self._acceptor() or (lambda text: None)

    def accepts_each(self, texts: Sequence[str]) -> list[bool | None]:
        if self._number is not None and (doubles := plain_numbers(texts, float)):
            bounds = repeat(to_double(self._number))
            ties = set(compress(texts, map(eq, doubles, bounds)))
            if ties <= {self._dialect.format_atomic(self._number)}:
                return list(map(COMPARISONS[self._symbol], doubles, bounds))
        return (self._date and self._date.accepts_all(texts)) or list(map(self.accepts, texts))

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
                self.is_set_of_texts = True
                return distinct.__contains__
            if len(distinct) > 1:
                return (lambda text: True) if symbol == "!=" else None
            if symbol == "!=" or not dialect.converts:
                return partial(COMPARISONS[MIRRORED[symbol]], values[0])
            self._date = DateBound.of(symbol, values[0]) if dialect.is_auto else None
            if self._date:
                return self._date.accepts
            if dialect.is_auto and "." in values[0]:
                return None  # it may be a version, which the full test takes note of
            values = [dialect.read_number(values[0])]
        if len(values) == 1 and type(values[0]) in _PLAIN_NUMBERS and values[0] == values[0]:
            self._number = values[0]
            return _number_acceptor(symbol, values[0], dialect)
        if dialect.is_auto and len(values) == 1 and TYPE_NAMES[type(values[0])] in _DATES:
            self._date = DateBound.of(symbol, dialect.format_atomic(values[0]))
        return self._date.accepts if self._date else None


def _least_likely(number: Atomic, symbol: str) -> Atomic:
    """NaN passes no test, so it must not be the extreme."""
    return number if number == number else float("-inf" if "<" in symbol else "inf")


def _number_acceptor(symbol: str, number: Atomic, dialect: Dialect) -> Accepts:
    """Doubles that differ order their decimals the same way, so only a tie needs more."""
    holds, bound, literal = COMPARISONS[symbol], to_double(number), dialect.format_atomic(number)

    def accepts(text: str) -> bool | None:
        if text.strip(PLAIN_NUMERAL):
            return None
        try:
            found = float(text)
        except ValueError:
            return None
        return holds(found, bound) if found != bound or text == literal else None

    return accepts
