"""Hands runs of steps to the compiled XPath 1.0 back end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby, takewhile
from typing import cast

from oxml_mcp.document.nodes import Node
from oxml_mcp.xpath.v1 import compile_path, compile_steps
from oxml_mcp.xpath.v1 import syntax as v1
from oxml_mcp.xpath.v1.axes import REVERSE_AXES
from oxml_mcp.xpath.v1.fast.walks import walk
from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.fast.analysis import ignores_position
from oxml_mcp.xpath.v31.fast.loops import is_subscript, subscripted
from oxml_mcp.xpath.v31.fast.translation import leading_predicates, node_test
from oxml_mcp.xpath.v31.tokens.base import Constant, ContextItem, Group, Token
from oxml_mcp.xpath.v31.tokens.operators import And
from oxml_mcp.xpath.v31.tokens.paths import Filter, Path, Step, filtered, only_nodes
from oxml_mcp.xpath.v31.values.items import Items, truth


class Steps(Token):
    """Compiled steps, taken from the nodes that its operand gives."""

    is_test = True

    def __init__(self, start: Token, steps: Sequence[v1.Step]) -> None:
        super().__init__(start.parser, start.text, start.start)
        self.operands.append(start)
        self._from_one = compile_path(v1.Path(None, tuple(steps)), auto=self.parser.auto)
        self._from_many = compile_steps(steps, auto=self.parser.auto)

    def compute(self, focus: Focus) -> Items:
        run, nodes = focus.run, only_nodes(self.operands[0].compute(focus))
        if len(nodes) == 1:
            return self._from_one(run.document_of(nodes[0]), nodes[0])
        documents = groupby(run.in_document_order(nodes), run.document_of)
        return [node for home, own in documents for node in self._from_many(home, list(own))]


class EarlyStep(Step):
    """A step like `following::a[matches(., 'x')][1]`, which stops when it has enough."""

    def __init__(self, step: Step, test: v1.NodeTest) -> None:
        super().__init__(step.parser, step.text, step.start)
        self.axis, self.operands = step.axis, step.operands
        self._walk = walk(step.axis, test)
        self._conditions = len(list(takewhile(ignores_position, self.operands)))
        after = self.operands[self._conditions]
        self._enough = after.items[0] if isinstance(after, Constant) and after.items else None
        self._narrowings = [
            subscripted if is_subscript(predicate) else filtered
            for predicate in self.operands[self._conditions :]
        ]

    def compute(self, focus: Focus) -> Items:
        start = focus.context_node()
        reached = self._walk(focus.run.document_of(start), start)
        is_ready = isinstance(reached, list) and not self._conditions  # as in `/r/a[$i]`
        nodes = cast(Items, reached) if is_ready else self._passing(reached, focus)
        predicates = self.operands[self._conditions :]
        for narrow, predicate in zip(self._narrowings, predicates, strict=True):
            nodes = narrow(nodes, predicate, focus)
        return nodes[::-1] if self.axis in REVERSE_AXES else nodes

    def _passing(self, reached: Iterable[Node], focus: Focus) -> Items:
        found = []
        for node in reached:
            inner = Focus(focus.run, focus.variables, node)
            for condition in self.operands[: self._conditions]:
                if not truth(condition.compute(inner)):
                    break
            else:
                found.append(node)
                if len(found) == self._enough:
                    break
        return found


def handed_over(token: Token) -> Token:
    if isinstance(token, Group):
        return handed_over(token.operands[0])
    if not isinstance(token, Path | Step):
        token.operands = [handed_over(operand) for operand in token.operands]
        return token
    parts: list[Token] = []
    while isinstance(token, Path):
        token, right = token.operands
        parts.append(right)
    if isinstance(token, Step):
        return _path(token.become(ContextItem), [token, *reversed(parts)])
    return _path(handed_over(token), parts[::-1])


def _path(path: Token, parts: list[Token]) -> Token:
    """`path` followed by each part, as if with `/` between them."""
    steps: list[v1.Step] = []  # those that have yet to be added to `path`

    def so_far() -> Token:
        whole = Steps(path, steps.copy()) if steps else path
        steps.clear()
        return whole

    for part in parts:
        if not isinstance(part, Step):
            path = _joined(so_far(), handed_over(part))
            continue
        test, restated = node_test(part), leading_predicates(part)
        if test and all(map(ignores_position, part.operands[len(restated) :])):
            steps.append(v1.Step(part.axis, test, restated))
            for predicate in part.operands[len(restated) :]:
                path = _filtered(so_far(), handed_over(predicate))
        else:
            part.operands = [handed_over(predicate) for predicate in part.operands]
            path = _joined(so_far(), EarlyStep(part, test) if test else part)
    return so_far()


def _joined(left: Token, right: Token) -> Token:
    path = right.become(Path, left, right)
    path.is_test = right.is_test
    return path


def _filtered(nodes: Token, condition: Token) -> Token:
    """`[a and b]` becomes `[a][b]`, so that an index may serve `a`."""
    is_split = isinstance(condition, And) and all(part.is_test for part in condition.operands)
    for part in condition.operands if is_split else [condition]:
        nodes = part.become(Filter, nodes, part)
        nodes.is_test = True
    return nodes
