"""Keeps loops linear: what does not change between turns is computed once, and joins use sets.

Sequences never change, so whatever was worked out from one still holds while it is the same object.
"""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.fast.analysis import (
    DOCUMENT,
    FOCUS,
    ITEM,
    POSITION,
    SIZE,
    bound_for,
    needs,
)
from oxml_mcp.xpath.v31.tokens.base import Token
from oxml_mcp.xpath.v31.tokens.bindings import Let
from oxml_mcp.xpath.v31.tokens.operators import GeneralComparison, ValueComparison
from oxml_mcp.xpath.v31.tokens.paths import Filter, filtered
from oxml_mcp.xpath.v31.values.atomic import NUMBERS
from oxml_mcp.xpath.v31.values.items import NODES, Items, atomize, truth

T = TypeVar("T")

_FEW = 8  # a set does not pay for so few values


class Once(Token):
    """Gives its operand's last value again, if all that the operand reads is as it was."""

    reads: set[int]

    def compute(self, focus: Focus) -> Items:
        inputs = [_read(focus, need) for need in self.reads]
        return _remembered(self, focus, inputs, lambda: self.operands[0].compute(focus))


class Subscript(Filter):
    """A predicate that is the same for every item, as in `$items[$i]` or `$items[last()]`."""

    def compute(self, focus: Focus) -> Items:
        return subscripted(self.operands[0].compute(focus), self.operands[1], focus)


def is_subscript(predicate: Token) -> bool:
    return needs(predicate) & FOCUS <= {SIZE}


def subscripted(items: Items, predicate: Token, focus: Focus) -> Items:
    if not items:
        return items
    verdict = predicate.compute(Focus(focus.run, focus.variables, items[0], 1, len(items)))
    if len(verdict) != 1 or type(verdict[0]) not in NUMBERS:
        return items if truth(verdict) else []
    is_position = 1 <= verdict[0] <= len(items) and verdict[0] == int(verdict[0])
    return [items[int(verdict[0]) - 1]] if is_position else []


class Membership(GeneralComparison):
    """`=` with many strings on one side."""

    def compute(self, focus: Focus) -> Items:
        lefts, rights = self.operands[0].compute(focus), self.operands[1].compute(focus)
        if len(lefts) > _FEW or len(rights) > _FEW:
            few, many = sorted((lefts, rights), key=len)
            known = _remembered(self, focus, [many], lambda: _strings(many))
            if known is not None and (sought := _strings(few)) is not None:
                return [not known.isdisjoint(sought)]
        return [self.holds(atomize(lefts), atomize(rights))]


@dataclass
class _Visit:
    count: int = 0
    index: dict[str, list[int]] | None = None


class Join(Filter):
    """`items[key = value]` in a loop. Once the same items come again, they are indexed by key."""

    #: Which side of the comparison reads the item.
    key_side: int

    def compute(self, focus: Focus) -> Items:
        source, comparison = self.operands
        items = source.compute(focus)
        visit = _remembered(self, focus, [items], _Visit)
        visit.count += 1
        if visit.count == 2 and len(items) > _FEW:
            visit.index = self._index(items, focus)
        index = visit.index
        sought = self._side(1 - self.key_side, focus) if index else None
        if not index or sought is None:
            return filtered(items, comparison, focus)
        places = {place for value in sought for place in index.get(value, ())}
        return [items[place] for place in sorted(places)]

    def _index(self, items: Items, focus: Focus) -> dict[str, list[int]] | None:
        index = defaultdict(list)
        for inner in focus.each(items):
            keys = self._side(self.key_side, inner)
            if keys is None:
                return None
            for key in keys:
                index[key].append(inner.position - 1)
        return index

    def _side(self, side: int, focus: Focus) -> set[str] | None:
        """None where the plain comparison would convert the values, or refuse several."""
        comparison = self.operands[1]
        values = atomize(comparison.operands[side].compute(focus))
        return None if comparison.text == "eq" and len(values) > 1 else _strings(values)


def _read(focus: Focus, need: int) -> object:
    if need == DOCUMENT and type(focus.item) in NODES:
        return focus.run.document_of(focus.item)
    if need in (ITEM, DOCUMENT):
        return focus.item
    return {POSITION: focus.position, SIZE: focus.size}[need] if need < 0 else focus.variables[need]


def _remembered(token: Token, focus: Focus, inputs: list[object], compute: Callable[[], T]) -> T:
    last: tuple[list[object], T] | None = focus.run.kept.get(id(token))
    if last is None or not all(map(operator.is_, last[0], inputs)):
        last = focus.run.kept[id(token)] = inputs, compute()
    return last[1]


def _strings(items: Items) -> set[str] | None:
    """None unless all the values are text, which is equal only to the very same text."""
    values = atomize(items)
    return set(values) if all(isinstance(value, str) for value in values) else None


def hoisted(token: Token, loops: list[frozenset[int]]) -> Token:
    """`loops` holds what changes in each loop around the token, outermost first."""
    if not token.operands:
        return token
    reads = needs(token)
    if loops and reads.isdisjoint(loops[-1]):
        outer = loops[:-1]
        while outer and reads.isdisjoint(outer[-1]):
            outer.pop()
        once = token.become(Once, hoisted(token, outer))
        once.reads = reads
        return once
    token = _specialized(token, in_loop=bool(loops))
    token.operands = [
        hoisted(operand, _loops_within(token, index, loops))
        for index, operand in enumerate(token.operands)
    ]
    return token


def _loops_within(token: Token, index: int, loops: list[frozenset[int]]) -> list[frozenset[int]]:
    bound = bound_for(token, index) - {DOCUMENT}
    if isinstance(token, Let):
        source = needs(token.operands[0])
        return [loop if source.isdisjoint(loop) else loop | bound for loop in loops]
    return [*loops, bound] if bound else loops


def _specialized(token: Token, *, in_loop: bool) -> Token:
    if isinstance(token, GeneralComparison) and token.text == "=":
        return token.become(Membership, *token.operands)
    if not isinstance(token, Filter):
        return token
    predicate = token.operands[1]
    if is_subscript(predicate):
        return token.become(Subscript, *token.operands)
    is_equality = isinstance(predicate, GeneralComparison | ValueComparison) and (
        predicate.text in ("=", "eq")
    )
    if in_loop and is_equality:
        sides = [needs(side) for side in predicate.operands]
        for key_side in (0, 1):
            if sides[key_side] == {ITEM} and sides[1 - key_side].isdisjoint(FOCUS):
                join = token.become(Join, *token.operands)
                join.key_side = key_side
                return join
    return token
