"""Calls that need less than the whole value of an argument, or whose other arguments are known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import Any

from oxml_mcp.xpath.compiler.base import Compiler
from oxml_mcp.xpath.compiler.calls import invoker, own_frame, role_of
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast import axis_ranges, sets, shortcuts
from oxml_mcp.xpath.fast.analysis import ALL_ATTRIBUTES, simplified
from oxml_mcp.xpath.fast.lists import count_attributes
from oxml_mcp.xpath.fast.texts import TextCompiler
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import BUILT_IN, Function, is_built_in
from oxml_mcp.xpath.static_types import BOOLEAN
from oxml_mcp.xpath.syntax import (
    FOCUS,
    SPARE_SLOTS,
    ArrayConstructor,
    Call,
    Concatenation,
    Filter,
    Flwor,
    For,
    IndexLookup,
    InlineFunction,
    Let,
    Literal,
    Memo,
    Path,
    SetOperation,
    Syntax,
    Variable,
    Where,
    is_range,
    reads,
)
from oxml_mcp.xpath.tabulation import Tabulation
from oxml_mcp.xpath.values.atomic import Untyped
from oxml_mcp.xpath.values.casting import quick_cast
from oxml_mcp.xpath.values.comparing import are_equal
from oxml_mcp.xpath.values.index import ValueIndex
from oxml_mcp.xpath.values.items import Item, Items
from oxml_mcp.xpath.values.numerals import plain_numbers
from oxml_mcp.xpath.values.types import ANYTHING, Signature, wrong_value

_OF_TEXTS = ("sum", "avg", "min", "max", "distinct-values", "string-join")


def specialized(compiler: TextCompiler, call: Call) -> Evaluate[Any] | None:
    """None where the ordinary call is as good."""
    name, arguments = call.function.name, call.arguments
    if not arguments or not is_built_in(call.function):
        return None
    first = arguments[0]
    if name in ("boolean", "not") or (name in ("exists", "empty") and first.type.kind == "node"):
        holds = compiler.compile(first, "boolean")
        return (
            holds if name in ("boolean", "exists") else lambda item, frame: not holds(item, frame)
        )
    if name == "head":
        return compiler.compile(Filter(first, (Literal(1),), offset=call.offset), "single")
    if name == "count":
        return _count(compiler, first)
    if name == "concat":
        return _concat(compiler, call)
    if name == "index-of" and isinstance(first, Memo) and len(arguments) == 2:
        return _index_of(compiler, call, first)
    if name in _OF_TEXTS and compiler.is_text(first) and (found := _of_texts(compiler, call)):
        return found
    if isinstance(arguments[-1], InlineFunction) and (loop := _as_loop(call, arguments[-1])):
        return compiler.compile(loop, "items")
    if name == "number" and compiler.is_text(first):
        return _number(compiler, call)
    if name.startswith("xs:") and first.type.untyped and (cast := quick_cast(name[3:])):
        return _constructor(compiler, call, cast)
    if (body := prepared_body(call)) and (text := _string(compiler, first, role_of(call, 0))):
        return text if body is str else shortcuts.of_text(first, body, text)
    return None


def _of_texts(compiler: TextCompiler, call: Call) -> Evaluate[Any] | None:
    """For functions that need not have each text of their argument marked as untyped."""
    name, body, dialect = call.function.name, call.function.body, compiler.dialect
    texts, others = compiler.texts(call.arguments[0]), call.arguments[1:]
    if name == "string-join" and all(isinstance(each, Literal) for each in others):
        separator = others[0].value if others else ""  # type: ignore[attr-defined]
        if isinstance(separator, str):
            return lambda item, frame: frame.joined(texts(item, frame), separator)
    if others or name == "string-join":
        return None
    if name == "distinct-values" and call.arguments[0].type.untyped:
        return lambda item, frame: list(map(Untyped, dict.fromkeys(texts(item, frame))))

    def contenders(item: Item, frame: Frame) -> Items:
        found = texts(item, frame)
        if doubles := plain_numbers(found, float):  # unequal doubles sort as their decimals do
            best = (min if name == "min" else max)(doubles)
            found = list(compress(found, map(best.__eq__, doubles)))
        return list(map(Untyped, found))

    if name in ("min", "max") and call.arguments[0].type.untyped:
        return invoker(body, [own_frame(compiler), contenders], call.offset)
    is_total = name in ("sum", "avg") and dialect.converts
    return invoker(body, [own_frame(compiler), texts], call.offset) if is_total else None


def _as_loop(call: Call, function: InlineFunction) -> Syntax | None:
    """A higher-order function on a plain inline function, as a FLWOR expression."""
    name, source, body = call.function.name, call.arguments[0], function.body
    if function.signature != Signature((ANYTHING,), ANYTHING) or not reads(body).isdisjoint(FOCUS):
        return None
    each = For(function.slots[0], source)
    if name == "for-each":
        return Flwor((each,), body, offset=call.offset)
    if name == "filter" and body.type == BOOLEAN:
        return Flwor((each, Where(body)), Variable(each.slot, source.type.one), offset=call.offset)
    if name != "sort" or call.arguments[1:-1] != (Concatenation(()),):
        return None
    items = Variable(slot := next(SPARE_SLOTS), source.type)
    key = ArrayConstructor((Call(BUILT_IN["data"], (body,), offset=call.offset),), False)
    keys = Tabulation(Flwor((replace(each, source=items),), key))
    return Flwor((Let(slot, source),), Call(_SORT_BY_KEYS, (items, keys), offset=call.offset))


def _sort_by_keys(frame: Frame, items: Items, tables: Items) -> Items:
    from oxml_mcp.xpath.functions.higher_order import order_by_keys  # slow to import

    keys = [key for (column,) in tables for key in column.sequences()]
    return [items[index] for index in order_by_keys(frame, keys)]


_SORT_BY_KEYS = Function(
    "sort-by-keys(item()*, item()*) as item()*", _sort_by_keys, given="frame", picks="sorted"
)


def _count(compiler: TextCompiler, path: Syntax) -> Evaluate[int] | None:
    if isinstance(path, SetOperation) and sets.operator_of(path) == "union":
        return sets.size_of_union(compiler, path)
    if is_range(path) or (isinstance(path, Filter) and isinstance(path.source, IndexLookup)):
        nodes = compiler.unordered(path)
        return lambda item, frame: axis_ranges.size_of(nodes(item, frame))
    if not isinstance(path, Path):
        return None
    *before, last = simplified(path.steps)
    if last == ALL_ATTRIBUTES and before:
        owners = compiler.compile(replace(path, steps=tuple(before)), "items")
        return lambda item, frame: count_attributes(owners(item, frame))
    return None


def _string(compiler: TextCompiler, node: Syntax, role: str) -> Evaluate[str] | None:
    if compiler.is_text(node):
        return compiler.text(node, role, "")
    return compiler.compile(node, "single") if node.type == Literal("").type else None


def _concat(compiler: TextCompiler, call: Call) -> Evaluate[str]:
    format_atomic = compiler.dialect.format_atomic

    def written(node: Syntax, role: str) -> Evaluate[str]:
        value = compiler.atomic(node, role)
        return lambda item, frame: (
            "" if (found := value(item, frame)) is None else format_atomic(found)
        )

    parts = [
        _string(compiler, node, role_of(call, number)) or written(node, role_of(call, number))
        for number, node in enumerate(call.arguments)
    ]
    join = [lambda item, frame: frame.joined([part(item, frame) for part in parts])]
    return invoker(str, join, call.offset)


def _number(compiler: TextCompiler, call: Call) -> Evaluate[Any]:
    text, number = compiler.text(call.arguments[0], role_of(call, 0), ""), compiler.dialect.number
    return lambda item, frame: number(text(item, frame), frame.context.notes)


def _constructor(compiler: TextCompiler, call: Call, cast: Callable[[str], Any]) -> Evaluate[Any]:
    text_of = compiler.text(call.arguments[0], role_of(call, 0), None)
    ordinary = Compiler.build(compiler, call, "single")

    def construct(item: Item, frame: Frame) -> Any:
        text = text_of(item, frame)
        value = None if text is None else cast(text)
        return ordinary(item, frame) if value is None else value

    return construct


def prepared_body(call: Call) -> Callable[[str], Any] | None:
    """A function of the first argument's text, where the other arguments are literals."""
    literals: Any = call.arguments[1:]
    if not (call.function.prepare and all(isinstance(each, Literal) for each in literals)):
        return None
    parameters = call.function.parameters(len(call.arguments))[1:]
    try:
        given = [
            kind.convert([each.value], "")[0]
            for kind, each in zip(parameters, literals, strict=True)
        ]
        return call.function.prepare(*given)  # type: ignore[no-any-return]
    except (Fault, TypeError):  # a wrong literal, or a collation: the ordinary call sees to both
        return None


def _index_of(compiler: TextCompiler, call: Call, many: Memo) -> Evaluate[Items]:
    values_of, role = compiler.values(many.operand), role_of(call, 1)

    def index_of(item: Item, frame: Frame) -> tuple[Items, ValueIndex]:
        values = values_of(item, frame)
        each = () if isinstance(values, range) else ([value] for value in values)
        return values, ValueIndex(each, compiler.dialect.read_number)

    def places(indexed: tuple[Items, ValueIndex], sought: Item) -> Items:
        if sought is None:
            raise wrong_value(role, "one value", [])
        values, index = indexed
        found = None if isinstance(values, range) else index.candidates([sought])
        tried = range(len(values)) if found is None else found
        return [place + 1 for place in tried if are_equal(values[place], sought)]

    arguments = [compiler.memoized(many.inputs, index_of), compiler.atomic(call.arguments[1], role)]
    return invoker(places, arguments, call.offset)
