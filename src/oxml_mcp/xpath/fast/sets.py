"""`intersect`, `except` and `|` in the time that the smaller operand takes."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast.axis_ranges import AxisRange
from oxml_mcp.xpath.syntax import ContextItem, Memo, Path, SetOperation, Syntax, Variable, is_range
from oxml_mcp.xpath.values.items import NODES, Item, Items

if TYPE_CHECKING:
    from oxml_mcp.xpath.fast.paths import PathCompiler

_IN_ORDER = ("node", "document")
_ATTRIBUTES_AND_CHILDREN = (["attribute", "child"], ["child", "attribute"])


def operator_of(node: Syntax) -> str | None:
    """For a set operation on two operands."""
    if not (isinstance(node, SetOperation) and len(node.operands) == 2):
        return None
    return node.symbols[0].replace("|", "union")


def difference_or_intersection(
    compiler: PathCompiler, node: SetOperation, plain: Evaluate[Items]
) -> Evaluate[Items]:
    keeps_common = operator_of(node) == "intersect"
    if all(map(is_range, node.operands)):
        return _of_ranges(compiler, node, plain)
    left, right = [_set_of(compiler, operand) for operand in node.operands]

    def evaluate(item: Item, frame: Frame) -> Items:
        if (first := left(item, frame)) is None or (second := right(item, frame)) is None:
            return plain(item, frame)
        return compiler.in_document_order(first & second if keeps_common else first - second, frame)

    return evaluate


def union(compiler: PathCompiler, node: SetOperation) -> Evaluate[Items] | None:
    """Often only one operand has nodes, or they are `@*` and `*`. Neither case needs a sort."""
    is_ordered = all((each.type.kind, each.type.order) == _IN_ORDER for each in node.operands)
    if not (is_ordered and node.is_union):
        return None
    operands = [compiler.compile(each, "items") for each in node.operands]
    if [_only_axis(each) for each in node.operands] in _ATTRIBUTES_AND_CHILDREN:
        first, second = operands if _only_axis(node.operands[0]) != "child" else operands[::-1]
        return lambda item, frame: [*first(item, frame), *second(item, frame)]

    def evaluate(item: Item, frame: Frame) -> Items:
        parts = [found for operand in operands if (found := operand(item, frame))]
        if len(parts) < 2:
            return parts[0] if parts else []
        return compiler.in_document_order(set().union(*parts), frame)

    return evaluate


def _only_axis(node: Syntax) -> str | None:
    is_step = isinstance(node, Path) and isinstance(node.source, ContextItem) and not node.steps[1:]
    return node.steps[0].axis if is_step else None  # type: ignore[attr-defined]


def size_of_union(compiler: PathCompiler, node: SetOperation) -> Evaluate[int]:
    """For XPath 1.0's test of membership, `count(. | $set) = count($set)`."""
    left, right = [_set_of(compiler, operand) for operand in node.operands]
    plain = compiler.compile(node, "items")

    def evaluate(item: Item, frame: Frame) -> int:
        if (first := left(item, frame)) is None or (second := right(item, frame)) is None:
            return len(plain(item, frame))
        return len(first) + len(second) - len(first & second)

    return evaluate


def lazily(compiler: PathCompiler, node: SetOperation) -> Evaluate[Iterable[Item]] | None:
    """In any order, and perhaps with duplicates."""
    if any(operand.type.kind != "node" for operand in node.operands):
        return None
    if node.is_union:
        return compiler.chained(node.operands)
    if operator_of(node) != "except" or is_range(node.operands[1]):
        return None
    kept, excluded = compiler.unordered(node.operands[0]), _set_of(compiler, node.operands[1])
    return lambda item, frame: filterfalse(excluded(item, frame).__contains__, kept(item, frame))


def _set_of(compiler: PathCompiler, node: Syntax) -> Evaluate[Any]:
    """It gives None unless all the items are nodes."""
    items = compiler.compile(node, "items")

    def collect(item: Item, frame: Frame) -> set[Item] | None:
        found = items(item, frame)
        return set(found) if NODES.issuperset(map(type, found)) else None

    is_kept = isinstance(node, Variable | Memo) and node.type.many
    return compiler.memoized(node.inputs, collect) if is_kept else collect


def _of_ranges(
    compiler: PathCompiler, node: SetOperation, plain: Evaluate[Items]
) -> Evaluate[Items]:
    """For `following-sibling::p except $next/following-sibling::p` and its like."""
    sides = [compiler.unordered(operand) for operand in node.operands]
    keeps_common = operator_of(node) == "intersect"

    def evaluate(item: Item, frame: Frame) -> Items:
        one, two = [side(item, frame) for side in sides]
        if not (type(one) is AxisRange and type(two) is AxisRange and one.pool is two.pool):
            first, second = set(one), set(two)
            return compiler.in_document_order(
                first & second if keeps_common else first - second, frame
            )
        if one.left_out or two.left_out:
            return plain(item, frame)
        own, other = one.places[:: one.places.step], two.places[:: two.places.step]
        start, stop = max(own.start, other.start), min(own.stop, other.stop)
        if keeps_common:
            return one.pool[start:stop] if start < stop else []
        if start >= stop:
            return one.pool[own.start : own.stop] if own else []
        return [*one.pool[own.start : start], *one.pool[stop : own.stop]]

    return evaluate
