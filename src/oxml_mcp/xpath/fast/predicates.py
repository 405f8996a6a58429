"""Predicates that visit no more items than they must."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile
from typing import Any

from oxml_mcp.xpath import static_types
from oxml_mcp.xpath.compiler.base import Compiler, Stage, guarded, selects
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.declarations import may_call_user_function
from oxml_mcp.xpath.fast import bounds, searches, shortcuts
from oxml_mcp.xpath.fast.analysis import LAST, split_predicates, window
from oxml_mcp.xpath.fast.axis_ranges import AxisRange, whole
from oxml_mcp.xpath.fast.node_steps import WIDE
from oxml_mcp.xpath.optimizer.equalities import lookup
from oxml_mcp.xpath.syntax import (
    ITEM,
    POSITION,
    ROOT,
    Comparison,
    ContextItem,
    FocusNumber,
    Syntax,
    reads,
)
from oxml_mcp.xpath.values.atomic import NUMBERS
from oxml_mcp.xpath.values.items import Item, Items

CONTEXT_NODE = ContextItem(static_types.ONE_NODE)
_LAZY_DEPTH = 100


class PredicateCompiler(Compiler):
    def predicate(self, predicate: Syntax) -> Stage:
        if by_index := self._by_index(predicate):
            return by_index
        return shortcuts.simple_filter(predicate) or super().predicate(predicate)

    def _by_index(self, predicate: Syntax) -> Stage | None:
        """For a predicate that need not visit the items. It also takes an `AxisRange`."""
        if kept := window(predicate):
            return lambda items, frame: items[kept]
        match predicate:
            case Comparison("=", FocusNumber(name), place) if name == POSITION:
                predicate = (
                    place if place.type.kind == "number" and not place.type.many else predicate
                )
        if not reads(predicate).isdisjoint((ITEM, POSITION, ROOT)):
            if POSITION not in predicate.inputs:
                return None
            return bounds.by_position(self, predicate, super().predicate(predicate))
        # It is the same for every item, as in `$items[$i]` or `$items[last() - 1]`.
        verdict_of = self.compile(predicate, "items")

        def subscript(items: Items, frame: Frame) -> Items:
            verdict = verdict_of(items[0], frame.over(len(items)))
            if len(verdict) != 1 or type(verdict[0]) not in NUMBERS:
                return items if selects(verdict, 0) else []
            place = int(verdict[0]) if 1 <= verdict[0] <= len(items) else 0
            return [items[place - 1]] if place and place == verdict[0] else []

        keep = guarded(subscript, predicate)
        return lambda items, frame: keep(items, frame) if items else items

    def _searched(self, along: Evaluate[Any], condition: Syntax) -> Evaluate[Iterable[Item]]:
        """As `_where`, for a step that may give an `AxisRange`."""
        few, by_index = self._lazy_filter(condition), None

        def compile_search() -> Evaluate[Iterable[Item]]:
            if found := lookup(CONTEXT_NODE, None, [condition], None):
                search = searches.by_keys(self, found)
            elif reads(condition) <= {ITEM, ROOT}:
                search = searches.by_test(self, condition)
            else:
                return few
            return self._unless_known(lambda found, frame: search(found, None, frame), condition)

        def select(node: Item, frame: Frame) -> Iterable[Item]:
            nonlocal by_index
            found = along(node, frame)
            if type(found) is not AxisRange or len(found.pool) <= WIDE:
                return few(found, frame)
            by_index = by_index or compile_search()
            return by_index(found, frame)

        return select

    def _unless_known(
        self, search: Evaluate[searches.Candidates], condition: Syntax
    ) -> Evaluate[Iterable[Item]]:
        keep = self._lazy_filter(condition)

        def select(item: Item, frame: Frame) -> Iterable[Item]:
            found, all_pass = search(item, frame)
            return found if all_pass else keep(found, frame)

        return select

    def _where(
        self, select: Evaluate[Iterable[Item]], condition: Syntax | None
    ) -> Evaluate[Iterable[Item]]:
        if condition is None:
            return select
        keep = self._lazy_filter(condition)
        return lambda item, frame: keep(select(item, frame), frame)

    def _lazy_filter(self, condition: Syntax) -> Callable[[Iterable[Item], Frame], Iterable[Item]]:
        holds = self.compile(condition, "boolean")
        if not may_call_user_function(condition):
            return lambda items, frame: (one for one in items if holds(one, frame))
        # A deep recursion must not go through generators: see `recursion.py`.
        return lambda items, frame: (
            (one for one in items if holds(one, frame))
            if frame.context.call_depth < _LAZY_DEPTH
            else [one for one in items if holds(one, frame)]
        )

    def _narrowed(
        self, select: Evaluate[Iterable[Item]], predicates: Sequence[Syntax]
    ) -> Evaluate[Items]:
        """Applies the predicates, and draws no more items than the first window needs."""
        condition, positional = split_predicates(predicates)
        kept = window(positional[0]) if positional else None
        if kept:
            select, predicates = self._where(select, condition), positional[1:]
        by_index = list(takewhile(bool, map(self._by_index, predicates)))
        later = predicates[len(by_index) :]
        keep = self.predicates(later) if later else None

        def narrow(item: Item, frame: Frame) -> Items:
            found: Any = select(item, frame)
            items: Any
            if (
                type(found) is list
                or isinstance(found, Sequence)
                or (by_index and type(found) is AxisRange and not found.left_out)
            ):
                items = found[kept] if kept else found
            elif kept is LAST:
                items = found.last() if isinstance(found, AxisRange) else list(found)[kept]
            else:
                items = list(islice(found, kept.start, kept.stop) if kept else found)
            if by_index:
                items = whole(items) if len(by_index) > 1 and type(items) is list else items
                for stage in by_index:
                    items = stage(items, frame)  # type: ignore[misc]
                items = list(items) if type(items) is AxisRange else items
            return keep(items, frame) if keep else items

        return narrow
