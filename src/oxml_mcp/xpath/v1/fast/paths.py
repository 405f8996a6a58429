"""Paths and predicates that work on whole sets, and stop as soon as the answer is known."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from oxml_mcp.document.nodes import Node
from oxml_mcp.xpath.v1.axes import REVERSE_AXES
from oxml_mcp.xpath.v1.compiler import Compiler, Nodes, Stage
from oxml_mcp.xpath.v1.fast import indexes
from oxml_mcp.xpath.v1.fast.analysis import (
    LAST,
    is_positional,
    simplified,
    split_predicates,
    window,
)
from oxml_mcp.xpath.v1.fast.stretches import Stretch
from oxml_mcp.xpath.v1.fast.sweeps import Shape, from_each, possible_parents, sweep
from oxml_mcp.xpath.v1.fast.walks import walk
from oxml_mcp.xpath.v1.focus import Evaluate, Focus
from oxml_mcp.xpath.v1.syntax import ANY_DEPTH, Expression, Filter, Path, Root, Step


class PathCompiler(Compiler):
    in_order = staticmethod(indexes.in_order)

    def path(self, path: Path) -> Evaluate[Nodes]:
        stages = self.stages(path.steps, Shape(is_flat=_starts_at_one_node(path)))
        return self.pipeline(path.start, stages)

    def stages(self, steps: Sequence[Step], shape: Shape) -> list[Stage]:
        stages = []
        steps = simplified(steps)
        for step, following in zip_longest(steps, steps[1:]):
            condition, positional = split_predicates(step.predicates)
            if positional:
                stages.append(from_each(step, shape, self._along(step)))
            elif step == ANY_DEPTH and following and following.axis == "child":
                stages.append(possible_parents(following))
            else:
                stages.append(sweep(step, shape))
                if condition:
                    stages.append(self.predicate(condition))
            shape = shape.after(step)
        return stages

    def predicate(self, predicate: Expression) -> Stage:
        if kept := window(predicate):
            return lambda nodes, focus: nodes[kept]
        if is_positional(predicate):
            return super().predicate(predicate)
        holds = self.condition(predicate)
        return lambda nodes, focus: [node for node in nodes if holds(node, focus)]

    def filter(self, expression: Filter) -> Evaluate[Nodes]:
        return self._narrowed(self.ordered(expression.nodes), expression.predicates)

    def ordered(self, expression: Expression) -> Evaluate[Iterable[Node]]:
        """A node-set in document order, whose last predicates run only as far as it is read."""
        if isinstance(expression, Path) and (steps := simplified(expression.steps)):
            last = steps[-1]
            if expression.start is None and len(steps) == 1 and last.axis not in REVERSE_AXES:
                return self._along(last)
            condition, positional = split_predicates(last.predicates)
            if condition and not positional:
                candidates = Path(expression.start, (*steps[:-1], replace(last, predicates=())))
                return self._where(self.compile(candidates, "node-set"), condition)
        return self.compile(expression, "node-set")

    def unordered(self, expression: Expression) -> Evaluate[Iterable[Node]]:
        """A node-set in any order, found only as far as it is read."""
        if not (isinstance(expression, Path) and expression.steps):
            return self.ordered(expression)
        first, *rest = simplified(expression.steps)
        # Such steps reach no node twice, so they may be taken from each node separately.
        is_narrow = all(step.axis in ("child", "attribute") for step in rest)
        if not (is_narrow and _starts_at_one_node(expression)) or first == ANY_DEPTH:
            return self.ordered(expression)
        is_absolute = expression.start is not None
        if not rest and not is_absolute:
            return self._along(first)
        if first.axis == "child" and not first.predicates:
            return self.ordered(expression)
        along, onward = self._along(first), self.path(Path(None, tuple(rest)))
        return lambda node, focus: (
            found
            for reached in along(focus.document.top if is_absolute else node, focus)
            for found in onward(reached, focus)
        )

    def _along(self, step: Step) -> Evaluate[Iterable[Node]]:
        """The step from one node, in the direction of its axis."""
        axis = walk(step.axis, step.test)
        condition, positional = split_predicates(step.predicates)
        select = self._where(lambda node, focus: axis(focus.document, node), condition)
        return self._narrowed(select, positional) if positional else select

    def _where(
        self, select: Evaluate[Iterable[Node]], condition: Expression | None
    ) -> Evaluate[Iterable[Node]]:
        if condition is None:
            return select
        holds = self.condition(condition)
        return lambda node, focus: (found for found in select(node, focus) if holds(found, focus))

    def _narrowed(
        self, select: Evaluate[Iterable[Node]], predicates: Sequence[Expression]
    ) -> Evaluate[Nodes]:
        """Applies the predicates, and draws no more nodes than the first window needs."""
        condition, positional = split_predicates(predicates)
        select = self._where(select, condition)
        kept = window(positional[0]) if positional else None
        rest = positional[1:] if kept else positional
        keep = self.predicates(rest) if rest else None
        kept = kept or slice(None)

        def narrow(node: Node, focus: Focus) -> Nodes:
            found = select(node, focus)
            if isinstance(found, list):
                nodes = found[kept]
            elif kept is LAST:
                nodes = found.last() if isinstance(found, Stretch) else list(found)[kept]
            else:
                nodes = list(islice(found, kept.start, kept.stop))
            return keep(nodes, focus) if keep else nodes

        return narrow


def _starts_at_one_node(path: Path) -> bool:
    return path.start is None or isinstance(path.start, Root)
