"""Paths and predicates that work on whole sets, and stop as soon as the answer is known."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from oxml_mcp.xpath import static_types
from oxml_mcp.xpath.axes import REVERSE_AXES
from oxml_mcp.xpath.compiler.base import Compiler, Stage, guarded, selects
from oxml_mcp.xpath.compiler.paths import pipeline, start_node
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.declarations import UserCall
from oxml_mcp.xpath.fast import indexes, shortcuts
from oxml_mcp.xpath.fast.analysis import LAST, simplified, split_predicates, window
from oxml_mcp.xpath.fast.axis_ranges import AxisRange
from oxml_mcp.xpath.fast.node_steps import walk
from oxml_mcp.xpath.fast.set_steps import Shape, from_each, possible_parents, set_step
from oxml_mcp.xpath.syntax import (
    ANY_DEPTH,
    ITEM,
    POSITION,
    ROOT,
    SIZE,
    Comparison,
    ContextItem,
    DynamicCall,
    Filter,
    FocusNumber,
    Literal,
    Path,
    Root,
    Step,
    Syntax,
    reads,
)
from oxml_mcp.xpath.values.atomic import NUMBERS
from oxml_mcp.xpath.values.items import NODES, Item, Items

CONTEXT_NODE = ContextItem(static_types.ONE_NODE)
_LAZY_DEPTH = 100


class PathCompiler(Compiler):
    def in_document_order(self, nodes: set[Item], frame: Frame) -> Items:
        document = frame.context.common_document(nodes)
        return (
            indexes.in_order(document, nodes)
            if document
            else super().in_document_order(nodes, frame)
        )

    def path(self, path: Path) -> Evaluate[Items]:
        if shortcut := shortcuts.nodes(path):
            return shortcut
        stages, steps = [], simplified(path.steps)
        shape = Shape(is_flat=not path.source.type.many)
        for step, following in zip_longest(steps, steps[1:]):
            condition, positional = split_predicates(step.predicates)
            if positional:
                stages.append(from_each(step, shape, self._along(step)))
            elif step == ANY_DEPTH and following and following.axis == "child":
                stages.append(possible_parents(following))
            else:
                stages.append(set_step(step, shape))
                if condition:
                    stages.append(self.predicate(condition))
            shape = shape.after(step)
        return pipeline(self, path, stages)

    def predicate(self, predicate: Syntax) -> Stage:
        if kept := window(predicate):
            return lambda items, frame: items[kept]
        match predicate:
            case Comparison("=", FocusNumber(name), place) if name == POSITION:
                predicate = (
                    place if place.type.kind == "number" and not place.type.many else predicate
                )
        if not reads(predicate).isdisjoint((ITEM, POSITION, ROOT)):
            return shortcuts.simple_filter(predicate) or super().predicate(predicate)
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

    def filter(self, node: Filter) -> Evaluate[Items]:
        first, *rest = node.predicates
        match node.source:
            case Path(source, (step,)) if step.axis in REVERSE_AXES and not source.type.many:
                # In document order, the first is the farthest and the last is the nearest.
                if (kept := window(first)) in (LAST, slice(0, 1)):
                    end = Literal(1) if kept is LAST else FocusNumber(SIZE)
                    step = replace(step, predicates=(*step.predicates, end, *rest))
                    return self.compile(Path(source, (step,), offset=node.offset), "items")
        return self._narrowed(self.ordered(node.source), node.predicates)

    def rebased(self, node: Syntax) -> tuple[Evaluate[Item], Path] | None:
        """For a path from one variable: its item, and the rest as a path from that item."""
        if not isinstance(node, Path) or isinstance(node.source, ContextItem | Root):
            return None
        if not node.source.type.is_one:
            return None
        return self.compile(node.source, "single"), replace(node, source=CONTEXT_NODE)

    def ordered(self, node: Syntax) -> Evaluate[Iterable[Item]]:
        """Items in their order. A path's last predicates run only as far as it is read."""
        if parts := self.rebased(node):
            start, onward = parts[0], self.ordered(parts[1])
            return lambda item, frame: onward(start(item, frame), frame)
        if isinstance(node, Path) and not shortcuts.nodes(node):
            *before, last = simplified(node.steps)
            if (
                isinstance(node.source, ContextItem)
                and not before
                and last.axis not in REVERSE_AXES
            ):
                return self._along(last)
            condition, positional = split_predicates(last.predicates)
            if condition and not positional:
                candidates = replace(node, steps=(*before, replace(last, predicates=())))
                return self._where(self.compile(candidates, "items"), condition)
        return self.compile(node, "items")

    def unordered(self, node: Syntax) -> Evaluate[Iterable[Item]]:
        """Items in any order, found only as far as they are read."""
        if parts := self.rebased(node):
            start, onward = parts[0], self.unordered(parts[1])
            return lambda item, frame: onward(start(item, frame), frame)
        if not (isinstance(node, Path) and isinstance(node.source, ContextItem | Root)):
            return self.ordered(node)
        first, *rest = simplified(node.steps)
        # Such steps reach no node twice, so they may be taken from each node separately.
        if first == ANY_DEPTH or any(step.axis not in ("child", "attribute") for step in rest):
            return self.ordered(node)
        if first.axis == "child" and not first.predicates:
            return self.ordered(node)
        along = self._along(first)
        if not rest:
            return along if isinstance(node.source, ContextItem) else self.ordered(node)
        begin = self.compile(node.source, "single")
        further = self.compile(Path(CONTEXT_NODE, tuple(rest)), "items")
        return lambda item, frame: (
            found
            for reached in along(begin(item, frame), frame)
            for found in further(reached, frame)
        )

    def _along(self, step: Step) -> Evaluate[Iterable[Item]]:
        """The step from one node, in the direction of its axis."""
        axis = walk(step.axis, step.test)
        condition, positional = split_predicates(step.predicates)

        def along(node: Item, frame: Frame) -> Iterable[Item]:
            start = node if type(node) in NODES else start_node(node, step)
            return axis(frame.context.only or frame.context.document_of(start), start)

        select = self._where(along, condition)
        return self._narrowed(select, positional) if positional else select

    def _where(
        self, select: Evaluate[Iterable[Item]], condition: Syntax | None
    ) -> Evaluate[Iterable[Item]]:
        if condition is None:
            return select
        holds = self.compile(condition, "boolean")
        if not any(isinstance(part, UserCall | DynamicCall) for part in condition.walk()):
            return lambda item, frame: (one for one in select(item, frame) if holds(one, frame))
        # A deep recursion must not go through generators: see `recursion.py`.
        return lambda item, frame: (
            (one for one in select(item, frame) if holds(one, frame))
            if frame.context.call_depth < _LAZY_DEPTH
            else [one for one in select(item, frame) if holds(one, frame)]
        )

    def _narrowed(
        self, select: Evaluate[Iterable[Item]], predicates: Sequence[Syntax]
    ) -> Evaluate[Items]:
        """Applies the predicates, and draws no more items than the first window needs."""
        condition, positional = split_predicates(predicates)
        kept = window(positional[0]) if positional else None
        if kept:
            select, predicates = self._where(select, condition), positional[1:]
        keep = self.predicates(predicates) if predicates else None

        def narrow(item: Item, frame: Frame) -> Items:
            found = select(item, frame)
            if type(found) is list or isinstance(found, Sequence):
                items = found[kept] if kept else found
            elif kept is LAST:
                items = found.last() if isinstance(found, AxisRange) else list(found)[kept]
            else:
                items = list(islice(found, kept.start, kept.stop) if kept else found)
            return keep(items, frame) if keep else items

        return narrow
