"""Compiles `syntax` to closures, as plainly as the specification reads.

This defines what an expression means. `fast` overrides parts of it, and must agree with it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product, starmap
from typing import Any, TypeAlias

from oxml_mcp.document.nodes import Node
from oxml_mcp.document.tree import Document
from oxml_mcp.xpath.numbers import text_to_number
from oxml_mcp.xpath.ordering import ORDERINGS, auto_compare
from oxml_mcp.xpath.v1.axes import AXES, node_matcher
from oxml_mcp.xpath.v1.focus import Evaluate, Focus
from oxml_mcp.xpath.v1.functions import FUNCTIONS, Wanted
from oxml_mcp.xpath.v1.operators import ARITHMETIC, COMPARISONS, CONVERSIONS
from oxml_mcp.xpath.v1.syntax import (
    Arithmetic,
    Call,
    Comparison,
    Constant,
    Expression,
    Filter,
    Logic,
    Path,
    Root,
    Step,
    Union,
    type_of,
)

#: A node-set: in document order, without duplicates, and never changed once it is returned.
Nodes: TypeAlias = Sequence[Node]
Stage: TypeAlias = Callable[[Nodes, Focus], Nodes]


class Compiler:
    def __init__(self, *, auto: bool) -> None:
        self.auto = auto

    def compile(self, expression: Expression, wanted: Wanted) -> Evaluate[Any]:
        given = type_of(expression)
        if given == wanted:
            return self._unconverted(expression)
        if (given, wanted) not in CONVERSIONS:
            given = "string"
        convert, evaluate = CONVERSIONS[given, wanted], self.compile(expression, given)
        return lambda node, focus: convert(evaluate(node, focus))

    def _unconverted(self, expression: Expression) -> Evaluate[Any]:
        match expression:
            case Constant(value):
                return lambda node, focus: value
            case Root():
                return lambda node, focus: [focus.document.top]
            case Path():
                return self.path(expression)
            case Filter():
                return self.filter(expression)
            case Union():
                return self._union(expression)
            case Call():
                return self.call(expression)
            case Logic():
                return self._logic(expression)
            case Comparison():
                return self.comparison(expression)
            case Arithmetic():
                return self._arithmetic(expression)

    def path(self, path: Path) -> Evaluate[Nodes]:
        return self.pipeline(path.start, [self._step(step) for step in path.steps])

    def filter(self, expression: Filter) -> Evaluate[Nodes]:
        return self.pipeline(expression.nodes, [self.predicates(expression.predicates)])

    def pipeline(self, start: Expression | None, stages: Sequence[Stage]) -> Evaluate[Nodes]:
        begin = None if start is None else self.compile(start, "node-set")

        def select(node: Node, focus: Focus) -> Nodes:
            nodes: Nodes = [node] if begin is None else begin(node, focus)
            for stage in stages:
                if not nodes:
                    break
                nodes = stage(nodes, focus)
            return nodes

        return select

    def _step(self, step: Step) -> Stage:
        axis, matches = AXES[step.axis], node_matcher(step.test)
        keep = self.predicates(step.predicates)

        def advance(nodes: Nodes, focus: Focus) -> Nodes:
            found: set[Node] = set()
            for node in nodes:
                found.update(keep(list(filter(matches, axis(focus.document, node))), focus))
            return self.in_order(focus.document, found)

        return advance

    def predicates(self, predicates: Sequence[Expression]) -> Stage:
        """Positions count in the order in which the nodes are given."""
        stages = [self.predicate(predicate) for predicate in predicates]

        def keep(nodes: Nodes, focus: Focus) -> Nodes:
            for stage in stages:
                nodes = stage(nodes, focus)
            return nodes

        return stages[0] if len(stages) == 1 else keep

    def predicate(self, predicate: Expression) -> Stage:
        if type_of(predicate) == "number":
            predicate = Comparison("=", Call("position", (), "number"), predicate)
        holds = self.condition(predicate)

        def keep(nodes: Nodes, outer: Focus) -> Nodes:
            focus = Focus(outer.document, outer.memo, size=len(nodes))
            kept = []
            for focus.position, node in enumerate(nodes, 1):
                if holds(node, focus):
                    kept.append(node)
            return kept

        return keep

    def condition(self, predicate: Expression) -> Evaluate[bool]:
        return self.compile(predicate, "boolean")

    @staticmethod
    def in_order(document: Document, nodes: set[Node]) -> Nodes:
        return sorted(nodes, key=document.order_key)

    def _union(self, union: Union) -> Evaluate[Nodes]:
        operands = [self.compile(operand, "node-set") for operand in union.operands]

        def unite(node: Node, focus: Focus) -> Nodes:
            found: set[Node] = set()
            for operand in operands:
                found.update(operand(node, focus))
            return self.in_order(focus.document, found)

        return unite

    def call(self, call: Call) -> Evaluate[Any]:
        function = FUNCTIONS[call.name]
        body = function.body
        wants = zip(call.arguments, function.wants(len(call.arguments)), strict=True)
        arguments = [self.compile(argument, wanted) for argument, wanted in wants]
        match arguments, function.takes_context:
            case [], True:
                return body
            case [only], True:
                return lambda node, focus: body(node, focus, only(node, focus))
            case [only], False:
                return lambda node, focus: body(only(node, focus))
            case [first, second], False:
                return lambda node, focus: body(first(node, focus), second(node, focus))
        return lambda node, focus: body(*[argument(node, focus) for argument in arguments])

    def _logic(self, logic: Logic) -> Evaluate[bool]:
        operands = [self.compile(operand, "boolean") for operand in logic.operands]
        decisive: bool = logic.symbol == "or"

        def decide(node: Node, focus: Focus) -> bool:
            for operand in operands:
                if operand(node, focus) == decisive:
                    return decisive
            return not decisive

        return decide

    def _arithmetic(self, arithmetic: Arithmetic) -> Evaluate[float]:
        first, *rest = [self.compile(operand, "number") for operand in arithmetic.operands]
        links = list(zip([ARITHMETIC[symbol] for symbol in arithmetic.symbols], rest, strict=True))

        def calculate(node: Node, focus: Focus) -> float:
            result: float = first(node, focus)
            for operate, operand in links:
                result = operate(result, operand(node, focus))
            return result

        return calculate

    def comparison(self, comparison: Comparison) -> Evaluate[bool]:
        """Section 3.4."""
        sides = comparison.left, comparison.right
        types = {type_of(side) for side in sides}
        holds = COMPARISONS[comparison.symbol]
        if "boolean" in types:
            left, right = [self._beside_boolean(side, comparison.symbol) for side in sides]
        elif "node-set" in types:
            left, right = [self.members(side) for side in sides]
            pair = self._pair_comparison(comparison)
            return lambda node, focus: any(
                starmap(pair, product(left(node, focus), right(node, focus)))
            )
        elif "number" in types:
            left, right = [self.compile(side, "number") for side in sides]
        else:
            left, right = [self.compile(side, "string") for side in sides]
            holds = self._pair_comparison(comparison)
        return lambda node, focus: holds(left(node, focus), right(node, focus))

    def _beside_boolean(self, side: Expression, symbol: str) -> Evaluate[Any]:
        as_number = symbol in ORDERINGS and type_of(side) != "node-set"
        return self.compile(side, "number" if as_number else "boolean")

    def members(self, side: Expression) -> Evaluate[Iterable[Any]]:
        """A number or a string alone, or a node-set's string values."""
        if type_of(side) == "number":
            number = self.compile(side, "number")
            return lambda node, focus: [number(node, focus)]
        return self.compile(side, "object")

    def _pair_comparison(self, comparison: Comparison) -> Callable[[Any, Any], bool]:
        """For one member of each side, when at least one of them is text."""
        symbol, holds = comparison.symbol, COMPARISONS[comparison.symbol]
        if type_of(comparison.left) == "number":
            return lambda left, right: holds(left, text_to_number(right))
        if type_of(comparison.right) == "number":
            return lambda left, right: holds(text_to_number(left), right)
        if symbol not in ORDERINGS:
            return holds
        left_literal = isinstance(comparison.left, Constant)
        right_literal = isinstance(comparison.right, Constant)
        if self.auto and not (left_literal and right_literal):
            return partial(
                auto_compare, symbol, left_literal=left_literal, right_literal=right_literal
            )
        return lambda left, right: holds(text_to_number(left), text_to_number(right))
