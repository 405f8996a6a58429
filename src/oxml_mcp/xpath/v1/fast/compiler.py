"""Values that are worked out once however often they are asked for, and joins through sets."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from oxml_mcp.document.nodes import Node, string_value
from oxml_mcp.xpath.numbers import text_to_number
from oxml_mcp.xpath.ordering import ORDERINGS, is_plain_text
from oxml_mcp.xpath.v1.fast import bounds, shortcuts, stretches
from oxml_mcp.xpath.v1.fast.analysis import Needs, needs, simplified, split_predicates
from oxml_mcp.xpath.v1.fast.bounds import Accepts
from oxml_mcp.xpath.v1.fast.lists import count_attributes
from oxml_mcp.xpath.v1.fast.paths import PathCompiler
from oxml_mcp.xpath.v1.fast.stretches import AXES_WITH_STRETCHES
from oxml_mcp.xpath.v1.fast.walks import WIDE
from oxml_mcp.xpath.v1.focus import Evaluate, Focus, T
from oxml_mcp.xpath.v1.functions import Wanted
from oxml_mcp.xpath.v1.syntax import (
    ANY_NODE,
    Call,
    Comparison,
    Constant,
    Expression,
    NodeTest,
    Path,
    Root,
    Step,
    type_of,
)

_LAZY: tuple[Wanted, ...] = ("object", "values")
_ALL_ATTRIBUTES = Step("attribute", NodeTest("attribute"))


class FastCompiler(PathCompiler):
    #: Whether what is being compiled will run many times in one evaluation.
    _repeats = False

    def condition(self, predicate: Expression) -> Evaluate[bool]:
        outer, self._repeats = self._repeats, True
        holds = self.compile(predicate, "boolean")
        self._repeats = outer
        return holds

    def compile(self, expression: Expression, wanted: Wanted) -> Evaluate[Any]:
        need = needs(expression) if self._repeats else Needs.NODE
        if need > Needs.PARENT or isinstance(expression, Constant | Root):
            return self._compile(expression, wanted)
        self._repeats = need is Needs.PARENT
        evaluate = self._compile(expression, wanted)
        self._repeats = True
        if wanted in _LAZY:
            return _remembered(lambda node, focus: list(evaluate(node, focus)), need)
        return _remembered(evaluate, need)

    def _compile(self, expression: Expression, wanted: Wanted) -> Evaluate[Any]:
        if type_of(expression) != "node-set":
            return super().compile(expression, wanted)
        if shortcut := shortcuts.read(expression, wanted):
            return shortcut
        if wanted in ("boolean", "object"):
            members = self.unordered(expression)
            if wanted == "object":
                return lambda node, focus: map(string_value, members(node, focus))
            return lambda node, focus: next(iter(members(node, focus)), None) is not None
        if wanted in ("node", "string"):
            nodes = self.ordered(expression)
            if wanted == "node":
                return lambda node, focus: next(iter(nodes(node, focus)), None)
            return lambda node, focus: next(map(string_value, nodes(node, focus)), "")
        return super().compile(expression, wanted)

    def call(self, call: Call) -> Evaluate[Any]:
        match call:
            case Call("count", (Path(None, (Step(axis, _, ()),)) as path,)) if (
                axis in AXES_WITH_STRETCHES
            ):
                nodes = self.unordered(path)
                return lambda node, focus: stretches.size_of(nodes(node, focus))
            case Call("count", (Path(start, (*_, last) as steps),)) if last == _ALL_ATTRIBUTES:
                owners = self.path(Path(start, tuple(simplified(steps)[:-1])))
                return lambda node, focus: float(count_attributes(owners(node, focus)))
        return super().call(call)

    def comparison(self, comparison: Comparison) -> Evaluate[bool]:
        """Gathers the side that changes less into a test, and tries the other side's values."""
        symbol, gathered, tried = comparison.symbol, comparison.left, comparison.right
        types = {type_of(gathered), type_of(tried)}
        if "boolean" in types or "node-set" not in types:
            return super().comparison(comparison)
        if self._repeats and symbol == "=" and "number" not in types:
            for near, far in ((gathered, tried), (tried, gathered)):
                if joined := self._join_along_axis(near, far):
                    return joined
        if _cost_of_gathering(tried) < _cost_of_gathering(gathered):
            symbol, gathered, tried = bounds.MIRRORED[symbol], tried, gathered
        gather = self._gatherer(symbol, gathered, tried)
        if isinstance(gathered, Constant) and (
            shortcut := shortcuts.has_value(tried, gather([gathered.value]))
        ):
            return shortcut
        members, candidates = self.members(gathered), self.members(tried)
        test = _remembered(lambda node, focus: gather(members(node, focus)), needs(gathered))
        return lambda node, focus: any(map(test(node, focus), candidates(node, focus)))

    def _join_along_axis(self, near: Expression, far: Expression) -> Evaluate[bool] | None:
        """For `near = preceding::a/@id` and its like."""
        match far:
            case Path(None, (first, *rest)) if (
                first.axis in AXES_WITH_STRETCHES and not split_predicates(first.predicates)[1]
            ):
                along = self.unordered(Path(None, (replace(first, predicates=()),)))
                onward = Path(None, (Step("self", ANY_NODE, first.predicates), *rest))
                return stretches.join(self.members(near), along, self.members(onward))
        return None

    def _gatherer(
        self, symbol: str, gathered: Expression, tried: Expression
    ) -> Callable[[Iterable[Any]], Accepts]:
        if type_of(gathered) == "number":
            return lambda numbers: bounds.some_number(symbol, numbers)
        if type_of(tried) == "number":
            return lambda texts: bounds.some(symbol, map(text_to_number, texts))
        if symbol in ORDERINGS:
            if not self.auto:
                return lambda texts: bounds.some_number(symbol, map(text_to_number, texts))
            if not (isinstance(gathered, Constant) and is_plain_text(str(gathered.value))):
                return lambda texts: bounds.some_number_or_date(symbol, texts)
        return lambda texts: bounds.some(symbol, texts)


def _cost_of_gathering(side: Expression) -> tuple[bool, Needs, bool]:
    reaches_far = not isinstance(side, Path) or any(
        step.axis not in ("self", "child", "attribute") for step in side.steps
    )
    is_large = type_of(side) == "node-set" and reaches_far
    return not isinstance(side, Constant), min(needs(side), Needs.NODE), is_large


def _remembered(evaluate: Evaluate[T], need: Needs) -> Evaluate[T]:
    def once(node: Node, focus: Focus) -> T:
        if evaluate not in focus.memo:
            focus.memo[evaluate] = evaluate(node, focus)
        value: T = focus.memo[evaluate]
        return value

    def once_per_parent(node: Node, focus: Focus) -> T:
        parent = focus.document.parent(node)
        if parent is None or len(parent) <= WIDE:
            return evaluate(node, focus)
        if evaluate not in focus.memo or focus.memo[evaluate][0] is not parent:
            focus.memo[evaluate] = parent, evaluate(node, focus)
        value: T = focus.memo[evaluate][1]
        return value

    return {Needs.DOCUMENT: once, Needs.PARENT: once_per_parent}.get(need, evaluate)
