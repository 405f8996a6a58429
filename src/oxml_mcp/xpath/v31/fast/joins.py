"""Equality by hashing, in place of comparing every pair."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.fast.analysis import FOCUS, ITEM, needs
from oxml_mcp.xpath.v31.fast.kept import remembered
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.tokens.base import Token
from oxml_mcp.xpath.v31.tokens.bindings import Quantifier
from oxml_mcp.xpath.v31.tokens.operators import GeneralComparison, ValueComparison
from oxml_mcp.xpath.v31.tokens.paths import Filter, filtered
from oxml_mcp.xpath.v31.values.atomic import Atomic, is_nan
from oxml_mcp.xpath.v31.values.items import Items, atomize

_FEW = 8  # a set does not pay for so few values


class _Index:
    """The places at which each value occurs."""

    def __init__(self, values_by_place: Iterable[Items]) -> None:
        self._families: set[type | None] = set()
        self._places: dict[Atomic, list[int]] = defaultdict(list)
        for place, values in enumerate(values_by_place):
            for value in values:
                self._families.add(family := _family(value))
                if family and not is_nan(value):
                    self._places[value].append(place)

    def find(self, sought: Items) -> list[list[int]] | None:
        """The places of each value that occurs. None where `=` would convert values, or fail."""
        families = self._families.union(map(_family, sought))
        if len(families) > 1 or None in families:
            return None
        return [self._places[value] for value in sought if value in self._places]


def _family(value: Atomic) -> type | None:
    """Within one family, XPath's equality is Python's."""
    if isinstance(value, str):
        return str
    if isinstance(value, int | Decimal) and type(value) is not bool:
        return Decimal
    return float if type(value) is float else None


def _is_worth_an_index(items: Items) -> bool:
    # A range takes no memory, however long it is, and its index would.
    return len(items) > _FEW and not isinstance(items, range)


class Membership(GeneralComparison):
    """`=` with many values on one side."""

    def compute(self, focus: Focus) -> Items:
        lefts, rights = self.operands[0].compute(focus), self.operands[1].compute(focus)
        few, many = (lefts, rights) if len(lefts) <= len(rights) else (rights, lefts)
        if _is_worth_an_index(many):
            visit = _visit(self, many, focus)
            if not visit.index and (visit.count > 1 or len(few) > _FEW):
                visit.index = _Index([atomize(many)])
            if visit.index and (found := visit.index.find(atomize(few))) is not None:
                return [bool(found)]
        return [self.holds(atomize(lefts), atomize(rights))]


@dataclass
class _Visit:
    count: int = 0
    index: _Index | None = None


def _visit(token: Token, items: Items, focus: Focus) -> _Visit:
    visit = remembered(token, focus, [items], _Visit)
    visit.count += 1
    return visit


class _Join(Token):
    """Tests `key = value` on items in a loop. Once the same items come again, they are indexed."""

    #: Which side of the comparison reads the item.
    key_side: int

    def find(self, items: Items, turns: Iterable[Focus], focus: Focus) -> list[list[int]] | None:
        visit = _visit(self, items, focus)
        try:
            if visit.count == 2 and _is_worth_an_index(items):
                visit.index = _Index(self._side(self.key_side, turn) for turn in turns)
            return visit.index.find(self._side(1 - self.key_side, focus)) if visit.index else None
        except Fault:
            return None  # the plain loop may end before it meets the fault

    def _side(self, side: int, focus: Focus) -> Items:
        comparison = self.operands[1]
        values = atomize(comparison.operands[side].compute(focus))
        if comparison.text == "eq" and len(values) > 1:
            raise Fault("XPTY0004", "eq takes single values")
        return values


class FilterJoin(_Join, Filter):
    """`items[key = value]`"""

    def compute(self, focus: Focus) -> Items:
        source, comparison = self.operands
        items = source.compute(focus)
        found = self.find(items, focus.each(items), focus)
        if found is None:
            return filtered(items, comparison, focus)
        return [items[place] for place in sorted(set().union(*found))]


class SomeJoin(_Join, Quantifier):
    """`some $item in items satisfies key = value`"""

    def compute(self, focus: Focus) -> Items:
        items = self.operands[0].compute(focus)
        found = self.find(items, self.turns(items, focus), focus)
        return [self.holds_for(items, focus) if found is None else bool(found)]


def as_join(token: Token) -> Token:
    """The token itself, if it is no join."""
    join: _Join
    if isinstance(token, Filter):
        join, item, changing = token.become(FilterJoin, *token.operands), ITEM, FOCUS
    elif isinstance(token, Quantifier) and token.text == "some":
        join = some = token.become(SomeJoin, *token.operands)
        some.slot = item = token.slot
        changing = frozenset([item])
    else:
        return token
    test = token.operands[1]
    if isinstance(test, GeneralComparison | ValueComparison) and test.text in ("=", "eq"):
        sides = [needs(side) for side in test.operands]
        for key_side in (0, 1):
            if sides[key_side] == {item} and sides[1 - key_side].isdisjoint(changing):
                join.key_side = key_side
                return join
    return token
