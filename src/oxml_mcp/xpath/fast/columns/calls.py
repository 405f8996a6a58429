"""Calls of built-in functions on columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from operator import attrgetter
from typing import Any

from oxml_mcp.document.built import ELEMENTS
from oxml_mcp.document.nodes import INSTRUCTION, Attribute
from oxml_mcp.xpath.compiler.calls import argument, converter, own_frame, role_of
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.fast.calls import prepared_body
from oxml_mcp.xpath.fast.columns.compiler import Column, ColumnCompiler, column_rule, placed
from oxml_mcp.xpath.fast.columns.operators import numbers
from oxml_mcp.xpath.fast.columns.rows import LONGEST_SHARED, ForRows, Irregular, Rows
from oxml_mcp.xpath.functions.registry import is_built_in
from oxml_mcp.xpath.static_types import STRING
from oxml_mcp.xpath.syntax import Call, Literal, Syntax
from oxml_mcp.xpath.values.arithmetic import if_short
from oxml_mcp.xpath.values.atomic import INSTANCES
from oxml_mcp.xpath.values.casting import quick_casts
from oxml_mcp.xpath.values.items import NODES
from oxml_mcp.xpath.values.numerals import plain_numbers
from oxml_mcp.xpath.values.ragged import Ragged
from oxml_mcp.xpath.values.types import ANY_ITEM, ANY_NODE, AtomicType, SequenceType

_OF_NAMES = ("name", "local-name", "namespace-uri")


@column_rule(Call)
def _call(compiler: ColumnCompiler, call: Call) -> Column | None:
    name = call.function.name
    if call.function.given == "item" or not call.arguments or not is_built_in(call.function):
        return None
    first = call.arguments[0]
    if name in ("boolean", "not") or (name in ("exists", "empty") and first.type.kind == "node"):
        return (compiler.boolean if name in ("boolean", "exists") else compiler.negation)(first)
    if not all(map(compiler.is_small, call.arguments)):
        return None
    column = _specialized(compiler, call) or _ordinary(compiler, call)
    return column and placed(column, call)


def _specialized(compiler: ColumnCompiler, call: Call) -> Column | None:
    name, first, closures = call.function.name, call.arguments[0], compiler.closures
    if name == "count":
        return compiler.counts(first)
    if name == "sum" and len(call.arguments) == 1 and closures.dialect.is_auto:
        return _exact_sum(compiler, first)
    if name == "concat":
        return _concat(compiler, call)
    if name in _OF_NAMES and (nodes := compiler.nodes(first)):
        return _of_names(call, nodes)
    match call.arguments:
        case (_, Literal(str(separator))) if (
            name == "string-join"
            and len(separator) < 100  # so that a result is little longer than the document
            and closures.is_text(first)
            and (texts := compiler.texts(first))
        ):
            return lambda rows, frame: _joined(texts(rows, frame).sequences(), separator, frame)
    if name == "number" and closures.is_text(first):
        return numbers(compiler, first, role_of(call, 0), closures.dialect.number, "")
    if name.startswith("xs:") and first.type.untyped and (casts := quick_casts(name[3:])):
        return _constructor(compiler, call, casts)
    if (body := prepared_body(call)) and (text := _string(compiler, first, role_of(call, 0))):
        return text if body is str else lambda rows, frame: list(map(body, text(rows, frame)))
    return None


def _of_names(call: Call, nodes: ForRows[Ragged]) -> Column:
    """The function is called once for each name."""
    function = call.function

    def column(rows: Rows, frame: Frame) -> Sequence[Any]:
        found = nodes(rows, frame)
        keys, classes = found.values, set(map(type, found.values))
        if found.has_several or not classes <= NODES:
            raise Irregular
        document = frame.context.common_document(keys)
        if function.name != "name" or (document and document.names.is_uniform):
            if classes == {Attribute}:
                keys = list(map(attrgetter("name"), keys))
            elif classes <= ELEMENTS and INSTRUCTION not in (tags := [each.tag for each in keys]):
                keys = tags
        body = partial(function.body, frame) if function.given else function.body
        names = {
            key: body(node) for key, node in dict(zip(keys, found.values, strict=True)).items()
        }
        return found.having(map(names.__getitem__, keys)).singles(body(None))

    return column


def _exact_sum(compiler: ColumnCompiler, node: Syntax) -> Column | None:
    are_texts = compiler.closures.is_text(node)
    addends = compiler.texts(node, in_any_order=True) if are_texts else compiler.values(node)

    def add(rows: Rows, frame: Frame) -> Sequence[Any]:
        found = addends(rows, frame)  # type: ignore[misc]
        numbers = plain_numbers(found.values, Decimal) if are_texts else found.values
        are_exact = numbers and {int, Decimal}.issuperset(map(type, numbers))
        if are_exact and (totals := if_short(map(sum, found.having(numbers or ()).sequences()))):
            return totals
        if found.values:
            raise Irregular
        return [0] * rows.size

    return addends and add


def _joined(cells: Sequence[Sequence[str]], separator: str, frame: Frame) -> list[str]:
    joined = list(map(separator.join, cells))
    frame.check_text(max(map(len, joined)))
    return joined


def _string(compiler: ColumnCompiler, node: Syntax, role: str) -> Column | None:
    if compiler.closures.is_text(node):
        return compiler.text(node, role, "")
    return compiler.single(node) if node.type == STRING else None


def _concat(compiler: ColumnCompiler, call: Call) -> Column:
    write = compiler.closures.dialect.format_atomic

    def written(node: Syntax, role: str) -> Column:
        values = compiler.atomic(node, role)
        return lambda rows, frame: ["" if v is None else write(v) for v in values(rows, frame)]

    parts = [
        _string(compiler, node, role_of(call, number)) or written(node, role_of(call, number))
        for number, node in enumerate(call.arguments)
    ]

    def join(rows: Rows, frame: Frame) -> list[str]:
        columns = [part(rows, frame) for part in parts]
        longest = sum([max(map(len, texts)) for texts in columns])
        if longest > min(LONGEST_SHARED, frame.limits.output_bytes):
            raise Irregular
        return list(map("".join, zip(*columns, strict=True)))

    return join


def _constructor(compiler: ColumnCompiler, call: Call, casts: Callable[..., Any]) -> Column:
    text = compiler.text(call.arguments[0], role_of(call, 0), None)

    def construct(rows: Rows, frame: Frame) -> Sequence[Any]:
        found = Ragged.of_singles(text(rows, frame))
        if (values := casts(found.values)) is None:
            raise Irregular
        return found.having(values).singles()

    return construct


def _ordinary(compiler: ColumnCompiler, call: Call) -> Column | None:
    """For a function that gives a value. One that takes a function is left to its closure."""
    function = call.function
    parameters = function.parameters(len(call.arguments))
    arguments = [_argument(compiler, call, *each) for each in enumerate(parameters)]
    if None in arguments or not call.type.is_atomic:
        return None
    frame_of = own_frame(compiler.closures)

    def invoke(rows: Rows, frame: Frame) -> list[Any]:
        columns = [column(rows, frame) for column in arguments]  # type: ignore[misc]
        if any(isinstance(cells[0], str) and len(cells[0]) > LONGEST_SHARED for cells in columns):
            raise Irregular
        body = partial(function.body, frame_of(None, frame)) if function.given else function.body
        return list(map(body, *columns))

    return invoke


def _argument(
    compiler: ColumnCompiler, call: Call, number: int, wanted: SequenceType
) -> Column | None:
    node, role, closures = call.arguments[number], role_of(call, number), compiler.closures
    if wanted.item in (ANY_NODE, ANY_ITEM) and wanted.most == 1 and node.type.kind == "node":
        return compiler.single(node) if node.type.is_one else None
    if not (
        isinstance(wanted.item, AtomicType) or (wanted.item == ANY_ITEM and node.type.is_atomic)
    ):
        return None
    name = wanted.item.name if isinstance(wanted.item, AtomicType) else "anyAtomicType"
    if compiler.is_invariant(node):
        return compiler.by_row(node, argument(closures, call, number, wanted))
    if wanted.most > 1:
        values = name == "anyAtomicType" and not wanted.least and compiler.values(node)
        return (lambda rows, frame: values(rows, frame).sequences()) if values else None
    if name == "string" and closures.is_text(node) and not wanted.least:
        return compiler.text(node, role, None)
    value, convert = compiler.atomic(node, role), converter(closures, call, number, wanted)
    instances = INSTANCES[name]

    def column(rows: Rows, frame: Frame) -> Sequence[Any]:
        found = value(rows, frame)
        if instances.issuperset(map(type, found)):
            return found
        return [each if type(each) in instances else convert(each, frame) for each in found]

    return column
