"""Calls that need less than the whole value of an argument, or whose other arguments are known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from oxml_mcp.xpath.compiler.base import Compiler
from oxml_mcp.xpath.compiler.calls import invoker, own_frame, role_of
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast import axis_ranges, shortcuts
from oxml_mcp.xpath.fast.analysis import simplified
from oxml_mcp.xpath.fast.lists import count_attributes
from oxml_mcp.xpath.fast.texts import TextCompiler
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import BUILT_IN
from oxml_mcp.xpath.syntax import Call, Filter, Literal, Memo, NodeTest, Path, Step, Syntax
from oxml_mcp.xpath.values.casting import quick_cast
from oxml_mcp.xpath.values.comparing import are_equal
from oxml_mcp.xpath.values.index import ValueIndex
from oxml_mcp.xpath.values.items import Item, Items
from oxml_mcp.xpath.values.types import wrong_value

_ALL_ATTRIBUTES = Step("attribute", NodeTest("attribute"))


def specialized(compiler: TextCompiler, call: Call) -> Evaluate[Any] | None:
    """None where the ordinary call is as good."""
    name, arguments = call.function.name, call.arguments
    if not arguments or name not in BUILT_IN or call.function is not BUILT_IN[name]:
        return None
    first = arguments[0]
    if name in ("boolean", "not") or (name in ("exists", "empty") and first.type.kind == "node"):
        holds = compiler.compile(first, "boolean")
        return (
            holds if name in ("boolean", "exists") else lambda item, frame: not holds(item, frame)
        )
    if name == "head":
        return compiler.compile(Filter(first, (Literal(1),), offset=call.offset), "single")
    if name == "count" and isinstance(first, Path):
        return _count(compiler, first)
    if name == "concat":
        return _concat(compiler, call)
    if name == "index-of" and isinstance(first, Memo) and len(arguments) == 2:
        return _index_of(compiler, call, first)
    if (
        name == "sum"
        and len(arguments) == 1
        and compiler.dialect.converts
        and compiler.is_text(first)
    ):
        texts = compiler.texts(first)  # they need not be marked as untyped
        return invoker(call.function.body, [own_frame(compiler), texts], call.offset)
    if name == "number" and compiler.is_text(first):
        return _number(compiler, call)
    if name.startswith("xs:") and first.type.untyped and (cast := quick_cast(name[3:])):
        return _constructor(compiler, call, cast)
    if call.function.prepare and all(isinstance(each, Literal) for each in arguments[1:]):
        return _prepared(compiler, call)
    return None


def _count(compiler: TextCompiler, path: Path) -> Evaluate[int] | None:
    *before, last = simplified(path.steps)
    if not before and last.axis in axis_ranges.AXES_WITH_RANGES and not last.predicates:
        nodes = compiler.unordered(path)
        return lambda item, frame: axis_ranges.size_of(nodes(item, frame))
    if last == _ALL_ATTRIBUTES and before:
        owners = compiler.compile(replace(path, steps=tuple(before)), "items")
        return lambda item, frame: count_attributes(owners(item, frame))
    return None


def _string(compiler: TextCompiler, node: Syntax, role: str) -> Evaluate[str] | None:
    if compiler.is_text(node):
        return compiler.text(node, role, "")
    return compiler.compile(node, "single") if node.type == Literal("").type else None


def _concat(compiler: TextCompiler, call: Call) -> Evaluate[str]:
    spell = compiler.dialect.spell

    def spelled(node: Syntax, role: str) -> Evaluate[str]:
        value = compiler.atomic(node, role)
        return lambda item, frame: "" if (found := value(item, frame)) is None else spell(found)

    parts = [
        _string(compiler, node, role_of(call, number)) or spelled(node, role_of(call, number))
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


def _prepared(compiler: TextCompiler, call: Call) -> Evaluate[Any] | None:
    literals: Any = call.arguments[1:]
    parameters = call.function.parameters(len(call.arguments))[1:]
    try:
        given = [
            kind.convert([each.value], "")[0]
            for kind, each in zip(parameters, literals, strict=True)
        ]
        body = call.function.prepare(*given)
    except (Fault, TypeError):  # a wrong literal, or a collation: the ordinary call sees to both
        return None
    text = _string(compiler, call.arguments[0], role_of(call, 0))
    if text is None or body is str:
        return text
    return shortcuts.of_text(call.arguments[0], body, text)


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
