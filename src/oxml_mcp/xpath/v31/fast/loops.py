"""Keeps loops linear: what does not change between turns is computed once."""

from __future__ import annotations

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
from oxml_mcp.xpath.v31.fast.joins import Membership, as_join
from oxml_mcp.xpath.v31.fast.kept import remembered
from oxml_mcp.xpath.v31.tokens.base import Token
from oxml_mcp.xpath.v31.tokens.bindings import Let
from oxml_mcp.xpath.v31.tokens.operators import GeneralComparison
from oxml_mcp.xpath.v31.tokens.paths import Filter
from oxml_mcp.xpath.v31.values.atomic import NUMBERS
from oxml_mcp.xpath.v31.values.items import NODES, Items, truth


class Once(Token):
    """Gives its operand's last value again, if all that the operand reads is as it was."""

    reads: set[int]

    def compute(self, focus: Focus) -> Items:
        inputs = [_read(focus, need) for need in self.reads]
        return remembered(self, focus, inputs, lambda: self.operands[0].compute(focus))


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


def _read(focus: Focus, need: int) -> object:
    if need == DOCUMENT and type(focus.item) in NODES:
        return focus.run.document_of(focus.item)
    if need in (ITEM, DOCUMENT):
        return focus.item
    return {POSITION: focus.position, SIZE: focus.size}[need] if need < 0 else focus.variables[need]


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
    if isinstance(token, Filter) and is_subscript(token.operands[1]):
        return token.become(Subscript, *token.operands)
    return as_join(token) if in_loop else token
