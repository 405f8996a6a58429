"""What can be known of an expression before it runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

from oxml_mcp.xpath.v1.syntax import (
    ANY_DEPTH,
    CONTEXT_NODE,
    Arithmetic,
    Call,
    Comparison,
    Constant,
    Expression,
    Filter,
    Logic,
    NodeTest,
    Path,
    Step,
    Union,
    type_of,
)

LAST = slice(-1, None)
_LARGEST_WINDOW = 2**30  # an index on a 32-bit host


class Needs(IntEnum):
    """The most that a value depends on."""

    DOCUMENT = 0
    PARENT = 1
    NODE = 2
    POSITION = 3


_FUNCTION_NEEDS = {"position": Needs.POSITION, "last": Needs.POSITION, "lang": Needs.NODE}


def needs(expression: Expression) -> Needs:
    most = Needs.DOCUMENT
    parts: Sequence[Expression] = ()
    match expression:
        case Path(None, steps):
            return Needs.PARENT if steps and steps[0].axis == "parent" else Needs.NODE
        case Path(start) | Filter(start) if start is not None:
            parts = [start]
        case Call(name, parts):
            most = _FUNCTION_NEEDS.get(name, most)
        case Comparison(_, left, right):
            parts = [left, right]
        case Union() | Logic() | Arithmetic():
            parts = expression.operands
    return max([most, *[needs(part) for part in parts]])


def is_positional(predicate: Expression) -> bool:
    return type_of(predicate) == "number" or needs(predicate) is Needs.POSITION


def split_predicates(
    predicates: Sequence[Expression],
) -> tuple[Expression | None, Sequence[Expression]]:
    """The leading predicates that ignore position, joined into one, and the rest."""
    count = 0
    while count < len(predicates) and not is_positional(predicates[count]):
        count += 1
    leading, rest = tuple(predicates[:count]), predicates[count:]
    return Logic("and", leading) if count > 1 else leading[0] if leading else None, rest


def window(predicate: Expression) -> slice | None:
    """The slice that a predicate such as `[1]`, `[last()]` or `[position() < 5]` stands for."""
    symbol = "="
    match predicate:
        case Comparison(symbol, Call("position"), bound) if type_of(bound) == "number":
            predicate = bound
    match symbol, predicate:
        case "=", Call("last"):
            return LAST
        case _, Constant(float(number)) if 1 <= number <= _LARGEST_WINDOW and number.is_integer():
            end = int(number)
            return {"=": slice(end - 1, end), "<": slice(end - 1), "<=": slice(end)}.get(symbol)
    return None


def simplified(steps: Sequence[Step]) -> list[Step]:
    """Steps that select the same nodes, and visit fewer on the way."""
    result: list[Step] = []
    for step in map(_with_name_as_test, steps):
        if result and result[-1] == ANY_DEPTH:
            if step.axis == "child" and not split_predicates(step.predicates)[1]:
                result.pop()
                step = replace(step, axis="descendant")
            elif step.axis in ("attribute", "namespace"):
                result[-1] = replace(ANY_DEPTH, test=NodeTest("element"))
        result.append(step)
    return result


def _with_name_as_test(step: Step) -> Step:
    """`*[local-name()='a']` is the test that XPath 3.1 writes `*:a`."""
    match step.predicates:
        case (Comparison("=", Call("local-name", (subject,)), Constant(str(local))), *rest) if (
            subject == CONTEXT_NODE and step.test == NodeTest("element")
        ):
            return Step(step.axis, NodeTest("element", local=local), tuple(rest))
    return step
