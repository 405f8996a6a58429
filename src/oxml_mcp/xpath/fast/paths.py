"""Paths and filters that work on whole sets, and stop as soon as the answer is known."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

from oxml_mcp.xpath.axes import REVERSE_AXES
from oxml_mcp.xpath.compiler.base import Stage
from oxml_mcp.xpath.compiler.paths import pipeline, start_node
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast import bounds, indexes, searches, sets, shortcuts
from oxml_mcp.xpath.fast.analysis import FIRST, LAST, simplified, split_predicates, window
from oxml_mcp.xpath.fast.node_steps import walk
from oxml_mcp.xpath.fast.predicates import CONTEXT_NODE, PredicateCompiler
from oxml_mcp.xpath.fast.set_steps import Shape, from_each, possible_parents, set_step
from oxml_mcp.xpath.syntax import (
    ANY_DEPTH,
    RANGE_AXES,
    SIZE,
    Concatenation,
    ContextItem,
    Filter,
    FocusNumber,
    IndexLookup,
    Literal,
    Path,
    Root,
    SetOperation,
    SiblingFilter,
    Step,
    Syntax,
    is_positional,
    is_range,
)
from oxml_mcp.xpath.values.items import NODES, Item, Items


class PathCompiler(PredicateCompiler):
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
            elif condition:
                stages.append(self._filtered_step(step, shape, condition))
            else:
                stages.append(set_step(step, shape))
            shape = shape.after(step)
        return pipeline(self, path, stages)

    def _filtered_step(self, step: Step, shape: Shape, condition: Syntax) -> Stage:
        advance, keep = set_step(step, shape), self.predicate(condition)
        trim = bounds.by_document_order(self, condition)
        from_one = from_each(step, shape, self._along(step)) if step.axis in RANGE_AXES else None

        def filtered(nodes: Items, frame: Frame) -> Items:
            if from_one and len(nodes) == 1:
                return from_one(nodes, frame)
            found = advance(nodes, frame)
            return keep(list(trim(found, frame)) if trim else found, frame) if found else found

        return filtered

    def filter(self, node: Filter) -> Evaluate[Items]:
        first, *rest = node.predicates
        match node.source:
            case Path(source, (step,)) if step.axis in REVERSE_AXES and not source.type.many:
                # In document order, the first is the farthest and the last is the nearest.
                if (kept := window(first)) in (FIRST, LAST):
                    end = Literal(1) if kept is LAST else FocusNumber(SIZE)
                    step = replace(step, predicates=(*step.predicates, end, *rest))
                    return self.compile(Path(source, (step,), offset=node.offset), "items")
        if isinstance(node.source, IndexLookup) or self._trimmer(node):
            return self._narrowed(
                self._passing(node, self.ordered), split_predicates(node.predicates)[1]
            )
        return self._narrowed(self.ordered(node.source), node.predicates)

    def among_siblings(self, node: SiblingFilter, plain: Evaluate[Items]) -> Evaluate[Items]:
        """Where all the nodes that are searched have one parent, it is an ordinary filter."""
        searched = node.source.source if isinstance(node.source, IndexLookup) else node.source
        nodes, ordinary = self._eagerly(searched), self.filter(Filter(node.source, node.predicates))

        def have_one_parent(item: Item, frame: Frame) -> bool:
            document_of = frame.context.document_of
            return len({document_of(each).parent(each) for each in nodes(item, frame)}) == 1

        is_ordinary = self.memoized(searched.inputs, have_one_parent)
        return lambda item, frame: (ordinary if is_ordinary(item, frame) else plain)(item, frame)

    def looked_up(self, node: IndexLookup) -> Evaluate[Items]:
        found, is_reversed = self.unordered(node), _is_reverse_range(node.source)
        return lambda item, frame: list(found(item, frame))[:: -1 if is_reversed else 1]

    def _candidates(self, node: IndexLookup) -> Evaluate[searches.Candidates]:
        """In the direction of their axis. With whether all of them are known to pass the test."""
        if not is_range(node.source):
            return searches.in_source(self, node)
        source: Evaluate[Any] = self.unordered(node.source)
        search = searches.by_keys(self, node)
        return lambda item, frame: search(source(item, frame), item, frame)

    def _trimmer(self, node: Filter) -> Callable[[Any, Frame], Any] | None:
        condition = split_predicates(node.predicates)[0]
        is_in_order = node.source.type.order == "document"
        return bounds.by_document_order(self, condition) if condition and is_in_order else None

    def _passing(
        self, node: Filter, lazily: Callable[[Syntax], Evaluate[Iterable[Item]]]
    ) -> Evaluate[Iterable[Item]]:
        """The items that pass the leading predicates, which ignore positions."""
        source, condition = node.source, split_predicates(node.predicates)[0]
        assert condition
        if isinstance(source, IndexLookup) and not (
            lazily == self.ordered and _is_reverse_range(source.source)
        ):
            return self._unless_known(self._candidates(source), condition)
        if trim := self._trimmer(node):
            items = self.compile(source, "items")
            return self._where(lambda item, frame: trim(items(item, frame), frame), condition)
        return self._where(lazily(source), condition)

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
        if isinstance(node, Filter) and not any(map(is_positional, node.predicates)):
            return self._passing(node, self.ordered)
        if isinstance(node, Path) and not shortcuts.nodes(node):
            *before, last = simplified(node.steps)
            if (
                isinstance(node.source, ContextItem)
                and not before
                and last.axis not in REVERSE_AXES
            ):
                return self._along(last)
            condition, positional = split_predicates(last.predicates)
            if is_range(node):
                if last.axis not in REVERSE_AXES:
                    return self.unordered(node)
            elif condition and not positional:
                candidates = replace(node, steps=(*before, replace(last, predicates=())))
                return self._passing(Filter(candidates, (condition,)), self._eagerly)
        return self.compile(node, "items")

    def unordered(self, node: Syntax) -> Evaluate[Iterable[Item]]:
        """Items in any order, found only as far as they are read. A union's may be repeated."""
        if parts := self.rebased(node):
            start, onward = parts[0], self.unordered(parts[1])
            return lambda item, frame: onward(start(item, frame), frame)
        if isinstance(node, Filter) and not any(map(is_positional, node.predicates)):
            return self._passing(node, self.unordered)
        if isinstance(node, IndexLookup):
            candidates = self._candidates(node)
            return lambda item, frame: candidates(item, frame)[0]
        if isinstance(node, SetOperation):
            return sets.lazily(self, node) or self.ordered(node)
        if isinstance(node, Concatenation) and node.type.kind == "node":
            return self.chained(node.operands)
        if isinstance(node, Path) and is_range(node):
            return self._range(node)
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

    def chained(self, nodes: Sequence[Syntax]) -> Evaluate[Iterable[Item]]:
        parts = [self.unordered(node) for node in nodes]
        return lambda item, frame: chain.from_iterable([part(item, frame) for part in parts])

    def _eagerly(self, node: Syntax) -> Evaluate[Items]:
        return self.compile(node, "items")

    def _range(self, path: Path) -> Evaluate[Iterable[Item]]:
        *before, last = simplified(path.steps)
        along = self._along(last)
        if not before and isinstance(path.source, ContextItem):
            return along
        start = self.compile(
            replace(path, steps=tuple(before)) if before else path.source, "single"
        )
        return lambda item, frame: (
            () if (node := start(item, frame)) is None else along(node, frame)
        )

    def _along(self, step: Step) -> Evaluate[Iterable[Item]]:
        """The step from one node, in the direction of its axis."""
        axis = walk(step.axis, step.test)
        condition, positional = split_predicates(step.predicates)

        def along(node: Item, frame: Frame) -> Iterable[Item]:
            start = node if type(node) in NODES else start_node(node, step)
            return axis(frame.context.only or frame.context.document_of(start), start)

        select: Evaluate[Iterable[Item]] = along
        is_in_order = step.axis in RANGE_AXES or step.axis == "child"
        if condition and is_in_order and (trim := bounds.by_document_order(self, condition)):
            select = lambda node, frame: trim(along(node, frame), frame)  # noqa: E731
        if condition and step.axis in RANGE_AXES:
            select = self._searched(select, condition)
        else:
            select = self._where(select, condition)
        return self._narrowed(select, positional) if positional else select


def _is_reverse_range(node: Syntax) -> bool:
    return isinstance(node, Path) and is_range(node) and node.steps[-1].axis in REVERSE_AXES
