"""Restates as XPath 1.0 the steps and predicates that mean the same in both versions.

Each function gives None for anything else. Left out, for example: `a = 1`, which in 3.1 fails on
text that is no number; `a < b`, which compares strings; and string functions, which refuse a
second node.
"""

from __future__ import annotations

from typing import cast

from oxml_mcp.xpath.ordering import ORDERINGS
from oxml_mcp.xpath.v1 import syntax as v1
from oxml_mcp.xpath.v31.tokens.base import Constant, ContextItem, Group, Token
from oxml_mcp.xpath.v31.tokens.calls import Call
from oxml_mcp.xpath.v31.tokens.operators import GeneralComparison, Logic
from oxml_mcp.xpath.v31.tokens.paths import Path, Root, Step
from oxml_mcp.xpath.v31.values.atomic import to_double


def node_test(step: Step) -> v1.NodeTest | None:
    """Only the tests that 1.0 can write on this axis."""
    test = step.test
    named_kind = step.axis if step.axis in ("attribute", "namespace") else "element"
    kinds = (named_kind, "node", "text", "comment", "processing-instruction")
    if test.is_typed or test.kind not in kinds:
        return None
    return v1.NodeTest(cast(v1.Kind, test.kind), test.uri, test.local)


def leading_predicates(step: Step) -> tuple[v1.Expression, ...]:
    """As many of the step's predicates as can be restated, from the first on."""
    restated = []
    for operand in step.operands:
        predicate = _number(operand) or _condition(operand)
        if predicate is None:
            break
        restated.append(predicate)
    return tuple(restated)


def _path(token: Token) -> v1.Path | None:
    match token:
        case Group():
            return _path(token.operands[0])
        case ContextItem():
            return v1.CONTEXT_NODE
        case Root():
            return v1.Path(v1.Root(), ())
        case Step() if test := node_test(token):
            predicates = leading_predicates(token)
            if len(predicates) == len(token.operands):
                return v1.Path(None, (v1.Step(token.axis, test, predicates),))
        case Path():
            left, right = _path(token.operands[0]), _path(token.operands[1])
            if left and right and right.start is None:
                return v1.Path(left.start, left.steps + right.steps)
    return None


def _condition(token: Token) -> v1.Expression | None:
    if isinstance(token, GeneralComparison):
        return _comparison(token)
    for name, meaning in (("exists", "boolean"), ("empty", "not")):
        if _calls(token, name):
            nodes = _path(token.operands[0])
            return nodes and v1.Call(meaning, (nodes,), "boolean")
    if not (isinstance(token, Logic | Group) or _calls(token, "not")):
        return _path(token)
    parts = [_condition(operand) for operand in token.operands]
    operands = tuple(part for part in parts if part)
    if len(operands) < len(parts):
        return None
    if isinstance(token, Logic):
        return v1.Logic(token.text, operands)
    return operands[0] if isinstance(token, Group) else v1.Call("not", operands, "boolean")


def _comparison(token: GeneralComparison) -> v1.Expression | None:
    left, right = [_number(side) or _string(side) or _path(side) for side in token.operands]
    if left is None or right is None:
        return None
    types = {v1.type_of(left), v1.type_of(right)}
    if token.text in ORDERINGS:
        is_same = token.parser.auto and "node-set" in types
    else:
        is_same = "number" not in types
    return v1.Comparison(token.text, left, right) if is_same or _counts(left, right) else None


def _counts(left: v1.Expression, right: v1.Expression) -> bool:
    """Whether `position()`, `last()` or a count is compared with a number."""
    return isinstance(left, v1.Call) and v1.type_of(right) == "number"


def _number(token: Token) -> v1.Expression | None:
    for name in ("position", "last"):
        if _calls(token, name):
            return v1.Call(name, (), "number")
    if _calls(token, "count") and (nodes := _path(token.operands[0])):
        return v1.Call("count", (nodes,), "number")
    if isinstance(token, Constant) and token.text.isdecimal():
        return v1.Constant(to_double(token.items[0]))
    return None


def _string(token: Token) -> v1.Expression | None:
    if isinstance(token, Constant) and token.text.startswith(("'", '"')):
        return v1.Constant(str(token.items[0]))
    return None


def _calls(token: Token, name: str) -> bool:
    return isinstance(token, Call) and token.builtin.declared.name == name
