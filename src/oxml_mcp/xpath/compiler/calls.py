"""Calls of built-in functions, and references to them. Their arguments are converted here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Compiler, Form, rule
from oxml_mcp.xpath.compiler.operators import as_integer, empty_is_nan
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.functions.registry import BUILT_IN, Function
from oxml_mcp.xpath.syntax import Call, Syntax
from oxml_mcp.xpath.values.atomic import INSTANCES, Untyped
from oxml_mcp.xpath.values.items import FunctionItem, Item
from oxml_mcp.xpath.values.types import (
    ANY_ITEM,
    ANY_NODE,
    AtomicType,
    SequenceType,
    Signature,
)


@rule(Call)
def _call(compiler: Compiler, call: Call, form: Form) -> Evaluate[Any]:
    function: Function = call.function
    given = [own_frame(compiler), lambda item, frame: item]
    arguments = given[: (None, "frame", "item").index(function.given)]
    for number, parameter in enumerate(function.parameters(len(call.arguments))):
        arguments.append(argument(compiler, call, number, parameter))
    gives: Form = "items" if function.signature.returns.most > 1 else "single"
    return compiler.adapt(invoker(function.body, arguments, call.offset), call, gives, form)


def own_frame(compiler: Compiler) -> Evaluate[Any]:
    """The frame, with the namespaces and the dialect of the place that is being compiled."""
    own = compiler.environment
    return lambda item, frame: frame if frame.environment is own else frame.within(own)


def invoker(body: Callable[..., Any], arguments: Sequence[Evaluate[Any]], at: int) -> Evaluate[Any]:
    count = len(arguments)
    first, second, third, *_ = *arguments, body, body, body

    def invoke(item: Item, frame: Frame) -> Any:
        try:
            if count == 1:
                return body(first(item, frame))
            if count == 2:
                return body(first(item, frame), second(item, frame))
            if count == 3:
                return body(first(item, frame), second(item, frame), third(item, frame))
            values = [each(item, frame) for each in arguments]
            if count == 4:  # for-each-pair() may recurse, which `*values` does on the C stack
                return body(values[0], values[1], values[2], values[3])
            return body(*values)
        except FAILURES as error:
            raise located(error, at) from None

    return invoke


def role_of(call: Call, number: int) -> str:
    return f"argument {number + 1} of {call.function.name}()"


def argument(compiler: Compiler, call: Call, number: int, wanted: SequenceType) -> Evaluate[Any]:
    node, role, dialect = call.arguments[number], role_of(call, number), compiler.dialect
    name = wanted.item.name if isinstance(wanted.item, AtomicType) else None
    converts = _converts(compiler, call)
    fits = wanted.item in (ANY_ITEM, AtomicType("anyAtomicType"), AtomicType(node.type.kind)) or (
        wanted.item == ANY_NODE and node.type.kind == "node"
    )
    fits = fits and not (wanted.least and node.type.optional)
    if wanted.most > 1:
        items = compiler.values(node) if name else compiler.compile(node, "items")
        if name == "string" and converts:
            return lambda item, frame: list(map(dialect.format_atomic, items(item, frame)))
        if fits and not wanted.least:
            return items
        if name == "integer" and dialect.converts:
            return lambda item, frame: wanted.convert([*map(as_integer, items(item, frame))], role)
        return lambda item, frame: wanted.convert(items(item, frame), role)
    if name == "string" and compiler.is_text(node) and (converts or not wanted.least):
        return compiler.text(node, role, "" if wanted.least else None)
    value = compiler.atomic(node, role) if name else compiler.item(node, role)
    if fits and not (name and wanted.least and not node.type.is_atomic):
        return value
    instances = INSTANCES[name] if name else frozenset()
    convert = converter(compiler, call, number, wanted)
    return lambda item, frame: (
        found if type(found := value(item, frame)) in instances else convert(found, frame)
    )


def converter(
    compiler: Compiler, call: Call, number: int, wanted: SequenceType
) -> Callable[[Item, Frame], Item]:
    """From the one item of an argument, or None, to what the function's body takes."""
    role, dialect, converts = role_of(call, number), compiler.dialect, _converts(compiler, call)
    name = wanted.item.name if isinstance(wanted.item, AtomicType) else None
    is_number = name in ("numeric", "double", "decimal", "integer")
    needs_value = bool(wanted.least) or empty_is_nan(compiler, call.arguments[number])

    def convert(found: Item, frame: Frame) -> Item:
        if converts and name == "string":
            return "" if found is None else dialect.format_atomic(found)
        if is_number and dialect.converts:
            is_convertible = isinstance(found, str | bool) or (found is None and needs_value)
            if type(found) is Untyped or (converts and is_convertible):
                found = dialect.number(found, frame.context.notes)
            found = as_integer(found) if name == "integer" else found
        converted = wanted.convert([] if found is None else [found], role)
        return converted[0] if converted else None

    return convert


def _converts(compiler: Compiler, call: Call) -> bool:
    """XPath 1.0 converts any value to the string or the number that one of its functions wants."""
    dialect = compiler.dialect
    return dialect.converts and bool(call.function.xpath1 or not dialect.is_auto)


@rule(syntax.FunctionReference, "single")
def function_reference(
    compiler: Compiler, node: syntax.FunctionReference
) -> Evaluate[FunctionItem]:
    """A call of the function on variables, which keeps the focus of this place."""
    function: Function = node.function
    arguments: list[Syntax] = [syntax.Variable(slot) for slot in range(node.arity)]
    if function.takes_context_item(node.arity):
        item = syntax.ContextItem()
        arguments.append(item if function.omitted == "." else Call(BUILT_IN["string"], (item,)))
    call = compiler.compile(Call(function, tuple(arguments), offset=node.offset), "items")
    signature = Signature(function.parameters(node.arity), function.signature.returns)

    def make(item: Item, frame: Frame) -> FunctionItem:
        here = frame.with_variables({})
        return FunctionItem(
            signature,
            lambda given: call(item, here.with_variables(dict(enumerate(given)))),
            function.qname,
        )

    return make
