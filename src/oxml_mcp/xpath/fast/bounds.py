"""Predicates that keep one contiguous range of a sequence, which is found by bisection.

Such as `position() >= $k and position() < $k + 3`, or `. << $next` on nodes in document order.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Compiler, Stage
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.declarations import may_call_user_function
from oxml_mcp.xpath.fast.axis_ranges import AxisRange, whole
from oxml_mcp.xpath.faults import FAILURES
from oxml_mcp.xpath.syntax import ITEM, POSITION, ROOT, Comparison, Syntax, ValueComparison, reads
from oxml_mcp.xpath.values.index import FEW
from oxml_mcp.xpath.values.items import Item, Items

_POSITION, _ITEM = syntax.FocusNumber(POSITION), syntax.ContextItem()
#: 1 if a comparison turns from false to true as its left side grows, and -1 for the reverse.
_TRENDS = {
    _POSITION: {">": 1, ">=": 1, "<": -1, "<=": -1},
    _ITEM: {">>": 1, "<<": -1},
}


def by_position(compiler: Compiler, predicate: Syntax, plain: Stage) -> Stage | None:
    """For a predicate on position() alone: a stage that picks the items by index."""
    match predicate:
        case Comparison("=", left, right) if left == _POSITION and _is_fixed(right):
            return _at_positions(compiler.values(right), plain)
    bounds = _bounds(compiler, predicate, _POSITION)
    if not bounds or len(bounds) < len(_conjuncts(predicate)):
        return None

    def keep(items: Items, outer: Frame) -> Items:
        if not items:
            return items
        frame, first = outer.over(len(items)), items[0]

        def holds(test: Evaluate[bool], place: int) -> bool:
            frame.position = place + 1
            return test(first, frame)

        kept = _passing_range(range(len(items)), bounds, holds)
        return items[kept.start : kept.stop]

    return keep


def by_document_order(compiler: Compiler, test: Syntax) -> Callable[[Any, Frame], Any] | None:
    """Leaves out most nodes that fail the test. It takes a range of an axis, or a sorted list."""
    bounds = _bounds(compiler, test, _ITEM)

    def trim(nodes: Any, frame: Frame) -> Iterable[Item]:
        found = whole(nodes) if type(nodes) is list else nodes
        if type(found) is not AxisRange or len(found.places) <= FEW:
            return nodes  # type: ignore[no-any-return]
        step, pool = found.places.step, found.pool
        try:
            kept = _passing_range(
                found.places[::step], bounds, lambda test, at: test(pool[at], frame)
            )
        except FAILURES:  # the whole test may never meet this fault
            return nodes  # type: ignore[no-any-return]
        trimmed = AxisRange(pool, kept[::step], found.left_out)
        return iter(trimmed) if found.left_out else trimmed

    return trim if bounds else None


def _at_positions(positions: Evaluate[Items], plain: Stage) -> Stage:
    """For `position() = $k to $k + 2`."""

    def keep(items: Items, frame: Frame) -> Items:
        wanted = positions(items[0], frame.over(len(items))) if items else ()
        if isinstance(wanted, range) and wanted.step == 1:
            return items[max(wanted.start - 1, 0) : max(wanted.stop - 1, 0)]
        if all(type(each) is int for each in wanted):
            return [items[each - 1] for each in sorted(set(wanted)) if 1 <= each <= len(items)]
        return plain(list(items), frame)

    return keep


def _passing_range(
    places: range,
    bounds: Sequence[tuple[int, Evaluate[bool]]],
    holds: Callable[[Evaluate[bool], int], bool],
) -> range:
    for trend, test in bounds:
        if not trend:
            places = places if places and holds(test, places[0]) else places[:0]
            continue
        turn = bisect_left(places, True, key=lambda place: holds(test, place) == (trend > 0))
        places = places[turn:] if trend > 0 else places[:turn]
    return places


def _bounds(compiler: Compiler, test: Syntax, subject: Syntax) -> list[tuple[int, Evaluate[bool]]]:
    trends = [(_trend(each, subject), each) for each in _conjuncts(test)]
    if not any(trend for trend, _ in trends):
        return []
    return [
        (trend, compiler.compile(each, "boolean")) for trend, each in trends if trend is not None
    ]


def _conjuncts(test: Syntax) -> list[Syntax]:
    if isinstance(test, syntax.Logic) and test.symbol == "and":
        return [part for operand in test.operands for part in _conjuncts(operand)]
    return [test]


def _trend(test: Syntax, subject: Syntax) -> int | None:
    """As in `_TRENDS`. It is 0 for a test that is the same throughout, and None if not known."""
    if _is_fixed(test):
        return 0
    match test:
        case Comparison(symbol, left, right) | ValueComparison(symbol, left, right):
            for sign, own, other in ((1, left, right), (-1, right, left)):
                if own == subject and symbol in _TRENDS[subject] and _is_fixed(other):
                    return sign * _TRENDS[subject][symbol]
        case syntax.Call(function, (argument,)) if function.name == "not":
            return (trend := _trend(argument, subject)) and -trend
        case syntax.Logic(_, operands):
            trends = {_trend(operand, subject) for operand in operands} - {0}
            return trends.pop() if len(trends) == 1 else None
    return None


def _is_fixed(node: Syntax) -> bool:
    """A function that the user wrote might recurse, which must not go through `bisect_left`."""
    return reads(node).isdisjoint((ITEM, POSITION, ROOT)) and not may_call_user_function(node)
