"""Comparisons on columns."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from operator import ne
from types import NoneType
from typing import Any

from oxml_mcp.xpath.compiler.operators import compares_existence
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.fast.columns.compiler import Column, ColumnCompiler, column_rule, placed
from oxml_mcp.xpath.fast.columns.rows import Irregular, Rows, for_each_pair
from oxml_mcp.xpath.fast.comparisons import (
    RightSide,
    mirrored,
    plain_pairs,
    right_side,
    value_test,
)
from oxml_mcp.xpath.fast.date_bounds import DateBound
from oxml_mcp.xpath.syntax import Call, Comparison, Syntax, ValueComparison
from oxml_mcp.xpath.values.atomic import TYPE_NAMES, Untyped, format_atomic
from oxml_mcp.xpath.values.comparing import COMPARISONS, ORDERINGS


@column_rule(Comparison)
@column_rule(ValueComparison)
def _comparison(compiler: ColumnCompiler, node: Comparison | ValueComparison) -> Column | None:
    closures = compiler.closures
    if node.symbol not in COMPARISONS or not all(map(compiler.is_small, node.children())):
        return None
    if isinstance(node, Comparison) and compares_existence(closures, node):
        return None
    if compiler.is_invariant(node.left):
        node = mirrored(node)
    left, right = node.left, node.right
    if isinstance(node, Comparison) and compiler.is_invariant(right):
        if closures.is_text(left):
            return placed(column, node) if (column := _texts_against(compiler, node)) else None
        if right.type.many or right.type.kind == "item":
            return placed(column, node) if (column := _values_against(compiler, node)) else None
    sides = [_one_value(compiler, node, side) for side in (left, right)]
    if sides[0] is None or sides[1] is None:
        return None
    column = placed(_pairs(compiler, node, sides[0], sides[1]), node)
    return _dates_against(compiler, node, column) or column


def _texts_against(compiler: ColumnCompiler, node: Comparison) -> Column | None:
    texts, prepared = compiler.texts(node.left), right_side(compiler.closures, node)

    def decide(rows: Rows, frame: Frame) -> Sequence[bool]:
        if not (found := texts(rows, frame)).values:  # type: ignore[misc]
            return [False] * rows.size
        side = prepared(compiler.focus(rows), frame)
        verdicts: Any = side.accepts_each(found.values)
        if None in verdicts:
            if found.has_several:  # the closure tests no value after one that passes
                raise Irregular
            notes = frame.context.notes
            verdicts = [
                side.holds(Untyped(text), notes) if verdict is None else verdict
                for text, verdict in zip(found.values, verdicts, strict=True)
            ]
        return found.any_true(verdicts)

    return texts and decide


def _values_against(compiler: ColumnCompiler, node: Comparison) -> Column | None:
    if node.left.type.many or not node.left.type.is_atomic:
        return None
    values, prepared = compiler.items(node.left), right_side(compiler.closures, node)

    def decide(rows: Rows, frame: Frame) -> Sequence[bool]:
        found, notes = values(rows, frame), frame.context.notes
        side: RightSide = prepared(compiler.focus(rows), frame)
        if side.is_set_of_texts and {str, Untyped}.issuperset(map(type, found.values)):
            return found.any_true(side.accepts_each(found.values))  # type: ignore[arg-type]
        return found.any_true([side.holds(value, notes) for value in found.values])

    return decide


def _one_value(compiler: ColumnCompiler, node: Syntax, side: Syntax) -> Column | None:
    if isinstance(node, ValueComparison) or not (side.type.many or side.type.kind == "item"):
        return compiler.atomic(side, "each side")
    values = compiler.values(side)

    def one(rows: Rows, frame: Frame) -> Sequence[Any]:
        if (found := values(rows, frame)).has_several:  # type: ignore[misc]
            raise Irregular
        return found.singles()

    return values and one


def _pairs(
    compiler: ColumnCompiler, node: Comparison | ValueComparison, left: Column, right: Column
) -> Column:
    holds, plain = COMPARISONS[node.symbol], plain_pairs(compiler.closures, node)
    test = value_test(compiler.closures, node)

    def decide(rows: Rows, frame: Frame) -> Sequence[bool | None]:
        firsts, seconds = left(rows, frame), right(rows, frame)
        classes = set(map(type, firsts)), set(map(type, seconds))
        if plain.issuperset(product(*[each - {NoneType} for each in classes])) and not (
            (float in classes[0] and any(map(ne, firsts, firsts)))
            or (float in classes[1] and any(map(ne, seconds, seconds)))
        ):
            if not any(NoneType in each for each in classes):
                return list(map(holds, firsts, seconds))
            absent = test(None, None, frame)
            pairs = zip(firsts, seconds, strict=True)
            return [absent if one is None or two is None else holds(one, two) for one, two in pairs]
        return for_each_pair(lambda first, second: test(first, second, frame), firsts, seconds)

    return decide


def _dates_against(
    compiler: ColumnCompiler, node: Comparison | ValueComparison, ordinary: Column
) -> Column | None:
    """For `xs:date(text) >= bound`, which need not make the dates."""
    match node.left:
        case Call(function, (argument,)) if (
            function.name in ("xs:date", "xs:dateTime")
            and argument.type.untyped
            and node.symbol in ORDERINGS
            and compiler.is_invariant(node.right)
            and not node.right.type.many
            and (texts := compiler.texts(argument))
        ):
            bound = compiler.closures.compile(node.right, "single")
        case _:
            return None

    def decide(rows: Rows, frame: Frame) -> Sequence[Any]:
        target, value = function.name[3:], bound(compiler.focus(rows), frame)
        is_typed = TYPE_NAMES.get(type(value)) == target and (target != "date" or not value.tzinfo)
        limit = DateBound.of(node.symbol, format_atomic(value)) if is_typed else None
        if limit and (found := texts(rows, frame)).has_one_each:
            is_of_type = found.values[0][10:11] == ("" if target == "date" else "T")
            if is_of_type and (verdicts := limit.accepts_all(found.values)):
                return verdicts
        return ordinary(rows, frame)

    return decide
