"""Logic, arithmetic, maps and arrays, on columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from operator import not_
from typing import Any

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.operators import empty_is_nan, of_empty
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.fast.columns.compiler import Column, ColumnCompiler, column_rule, placed
from oxml_mcp.xpath.fast.columns.rows import Irregular, Rows, for_each_pair
from oxml_mcp.xpath.syntax import Syntax
from oxml_mcp.xpath.values.arithmetic import calculate_all
from oxml_mcp.xpath.values.atomic import Untyped
from oxml_mcp.xpath.values.items import Array, Map
from oxml_mcp.xpath.values.numerals import plain_numbers
from oxml_mcp.xpath.values.ragged import Ragged


@column_rule(syntax.Logic)
def _logic(compiler: ColumnCompiler, node: syntax.Logic) -> Column:
    first, *others = [compiler.boolean(operand) for operand in node.operands]
    is_or = node.symbol == "or"

    def decide(rows: Rows, frame: Frame) -> Sequence[bool]:
        verdicts = first(rows, frame)
        for operand in others:
            undecided = rows.where(list(map(not_, verdicts)) if is_or else verdicts)
            if not undecided.size:
                break
            later = iter(operand(undecided, frame))
            if is_or:
                verdicts = [each or next(later) for each in verdicts]
            else:
                verdicts = [each and next(later) for each in verdicts]
        return verdicts

    return decide


@column_rule(syntax.If)
def _if(compiler: ColumnCompiler, node: syntax.If) -> Column:
    holds = compiler.boolean(node.condition)
    branches = compiler.single(node.then), compiler.single(node.otherwise)

    def choose(rows: Rows, frame: Frame) -> Sequence[Any]:
        mask = holds(rows, frame)
        parts = rows.where(mask), rows.where(list(map(not_, mask)))
        then, otherwise = [
            iter(branch(part, frame) if part.size else ())
            for branch, part in zip(branches, parts, strict=True)
        ]
        return [next(then) if each else next(otherwise) for each in mask]

    return choose


@column_rule(syntax.Arithmetic)
def _arithmetic(compiler: ColumnCompiler, node: syntax.Arithmetic) -> Column:
    closures = compiler.closures
    first, *others = [_operand(compiler, operand) for operand in node.operands]
    first_is_nan, *are_nan = [empty_is_nan(closures, operand) for operand in node.operands]
    links = list(zip(node.symbols, others, are_nan, strict=True))
    calculate = closures.dialect.calculate
    is_exact = closures.dialect.is_auto or not closures.dialect.converts

    def evaluate(rows: Rows, frame: Frame) -> Sequence[Any]:
        results = first(rows, frame)
        for number, (symbol, operand, is_nan) in enumerate(links):
            if number and not Ragged.of_singles(results).has_one_each:
                raise Irregular  # an empty result ends the chain
            seconds = operand(rows, frame)

            def combine(one: Any, two: Any, symbol: str = symbol, is_nan: bool = is_nan) -> Any:
                if one is None or two is None:
                    return of_empty(closures, frame, (one, first_is_nan), (two, is_nan))
                return calculate(symbol, one, two)

            in_c = calculate_all(symbol, results, seconds, is_exact=is_exact)
            results = in_c or for_each_pair(combine, results, seconds)
        return results

    return placed(evaluate, node)


def _operand(compiler: ColumnCompiler, node: Syntax) -> Column:
    role, closures = "each operand", compiler.closures
    if node.type.kind == "number" and not node.type.many:
        return compiler.single(node)
    convert = closures.dialect.operand
    if closures.is_text(node):
        return numbers(compiler, node, role, convert, None)
    values = compiler.atomic(node, role)

    def column(rows: Rows, frame: Frame) -> Sequence[Any]:
        found, notes = values(rows, frame), frame.context.notes
        if {int, Decimal, float}.issuperset(map(type, found)):
            return found
        return [None if value is None else convert(value, notes) for value in found]

    return column


def numbers(
    compiler: ColumnCompiler,
    node: Syntax,
    role: str,
    convert: Callable[..., Any],
    default: str | None,
) -> Column:
    """Of the text of one node. `convert` sees to any that is not a plain numeral."""
    text = compiler.text(node, role, default)
    cls = Decimal if compiler.closures.dialect.is_auto else float

    def column(rows: Rows, frame: Frame) -> Sequence[Any]:
        texts = text(rows, frame)
        if found := plain_numbers(texts, cls):
            return found
        notes = frame.context.notes
        return [None if each is None else convert(Untyped(each), notes) for each in texts]

    return column


@column_rule(syntax.MapConstructor)
def _map(compiler: ColumnCompiler, node: syntax.MapConstructor) -> Column | None:
    if not (node.keys and compiler.is_small(node)):
        return None
    keys = [compiler.atomic(key, "a key") for key in node.keys]
    values = [compiler.items(value) for value in node.values]

    def make(rows: Rows, frame: Frame) -> list[Map]:
        names = [key(rows, frame) for key in keys]
        if not all({str, Untyped}.issuperset(map(type, each)) for each in names):
            raise Irregular
        entries = [
            zip(each, zip(each, value(rows, frame).sequences(), strict=True), strict=True)
            for each, value in zip(names, values, strict=True)
        ]
        maps: list[Any] = list(map(dict, zip(*entries, strict=True)))
        if min(map(len, maps)) < len(keys):  # a key is there twice
            raise Irregular
        return list(map(Map, maps))

    return make


@column_rule(syntax.ArrayConstructor)
def _array(compiler: ColumnCompiler, node: syntax.ArrayConstructor) -> Column | None:
    if node.is_curly or not (node.operands and compiler.is_small(node)):
        return None
    members = [compiler.items(operand) for operand in node.operands]

    def make(rows: Rows, frame: Frame) -> list[Array]:
        columns = [member(rows, frame).sequences() for member in members]
        return list(map(Array, map(list, zip(*columns, strict=True))))

    return make
