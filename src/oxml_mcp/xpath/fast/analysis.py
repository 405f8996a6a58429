"""What can be known of steps and predicates before they run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from oxml_mcp.xpath.static_types import ONE_NODE
from oxml_mcp.xpath.syntax import (
    ANY_DEPTH,
    POSITION,
    RANGE_AXES,
    SIZE,
    Call,
    Comparison,
    ContextItem,
    FocusNumber,
    Literal,
    Logic,
    NodeTest,
    Path,
    SetOperation,
    Step,
    Syntax,
    is_positional,
)

FIRST, LAST = slice(0, 1), slice(-1, None)
ALL_ATTRIBUTES = Step("attribute", NodeTest("attribute"))
_LARGEST_WINDOW = 2**30  # an index on a 32-bit host


def split_predicates(predicates: Sequence[Syntax]) -> tuple[Syntax | None, Sequence[Syntax]]:
    """The leading predicates that ignore position, joined into one, and the rest."""
    count = 0
    while count < len(predicates) and not is_positional(predicates[count]):
        count += 1
    leading, rest = tuple(predicates[:count]), predicates[count:]
    return Logic("and", leading) if count > 1 else leading[0] if leading else None, rest


def as_alternatives(test: Syntax) -> Syntax | None:
    """`a | b` as `a or b`, where only its truth matters."""
    if not (isinstance(test, SetOperation) and test.is_union):
        return None
    are_nodes = all(operand.type.kind == "node" for operand in test.operands)
    return Logic("or", test.operands) if are_nodes else None


def window(predicate: Syntax) -> slice | None:
    """The slice that a predicate such as `[1]`, `[last()]` or `[position() < 5]` stands for."""
    symbol = "="
    if isinstance(predicate, Comparison) and predicate.left == FocusNumber(POSITION):
        symbol, predicate = predicate.symbol, predicate.right
    if symbol == "=" and predicate == FocusNumber(SIZE):
        return LAST
    if isinstance(predicate, Literal) and predicate.type.kind == "number":
        number = predicate.value
        if 1 <= number <= _LARGEST_WINDOW and number == (end := int(number)):
            return {"=": slice(end - 1, end), "<": slice(end - 1), "<=": slice(end)}.get(symbol)
    return None


def simplified(steps: Sequence[Step]) -> list[Step]:
    """Steps that select the same nodes, and visit fewer on the way."""
    result: list[Step] = []
    for step in map(_with_name_as_test, steps):
        if result and result[-1] == ANY_DEPTH:
            if step.axis == "child" and not any(map(is_positional, step.predicates)):
                result.pop()
                step = replace(step, axis="descendant")
            elif step.axis in ("attribute", "namespace"):
                result[-1] = replace(ANY_DEPTH, test=NodeTest("element"))
        if result and result[-1].axis in RANGE_AXES and not result[-1].predicates:
            result[-1] = replace(result[-1], predicates=_needed_by(step))
        result.append(step)
    return result


def _needed_by(step: Step) -> tuple[Syntax, ...]:
    """In `preceding::a/@id[. = $x]`, the test `@id[. = $x]` lets the first step use an index."""
    match step:
        case Step("child" | "attribute", _, (Comparison("=", ContextItem(), other),)) if (
            other.inputs
        ):
            return (Path(ContextItem(ONE_NODE), (step,)),)
    return ()


def _with_name_as_test(step: Step) -> Step:
    """`*[local-name()='a']` is the test that XPath 3.1 writes `*:a`."""
    match step.predicates:
        case (Comparison("=", Call(function, (ContextItem(),)), Literal(str(local))), *rest) if (
            function.name == "local-name" and step.test == NodeTest("element")
        ):
            return Step(step.axis, NodeTest("element", local=local), tuple(rest))
    return step
