"""Calls and function items. The arguments of every declared function are converted here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from oxml_mcp.errors import LimitError
from oxml_mcp.limits import EXPRESSION_DEPTH
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Compiler, Form, rule
from oxml_mcp.xpath.compiler.operators import as_integer, empty_is_nan
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.faults import FAILURES, Fault, located
from oxml_mcp.xpath.functions.registry import BUILT_IN, Function
from oxml_mcp.xpath.syntax import Call, Syntax
from oxml_mcp.xpath.values.atomic import INSTANCES, Atomic, Untyped
from oxml_mcp.xpath.values.items import FunctionItem, Item, Items, describe_all
from oxml_mcp.xpath.values.types import (
    ANY_ITEM,
    ANY_NODE,
    ANYTHING,
    AtomicType,
    SequenceType,
    Signature,
    as_function,
    with_arity,
)

CALL_DEPTH = 100  # each call takes several of Python's thousand frames

_GIVEN: dict[str | None, list[Evaluate[Any]]] = {
    None: [],
    "frame": [lambda item, frame: frame],
    "item": [lambda item, frame: frame, lambda item, frame: item],
}


def too_recursive() -> LimitError:
    return LimitError(
        f"The XPath expression goes too deep: the limits are {CALL_DEPTH} calls of inline "
        f"functions inside each other, and {EXPRESSION_DEPTH} levels of nesting. "
        "For a loop, use fold-left()."
    )


@rule(Call)
def _call(compiler: Compiler, call: Call, form: Form) -> Evaluate[Any]:
    function: Function = call.function
    arguments = _GIVEN[function.given][:]
    for number, parameter in enumerate(function.parameters(len(call.arguments))):
        arguments.append(_argument(compiler, call, number, parameter))
    gives: Form = "items" if function.signature.returns.most > 1 else "single"
    return compiler.adapt(invoker(function.body, arguments, call.offset), call, gives, form)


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
            return body(*[argument(item, frame) for argument in arguments])
        except FAILURES as error:
            raise located(error, at) from None

    return invoke


def role_of(call: Call, number: int) -> str:
    return f"argument {number + 1} of {call.function.name}()"


def _argument(compiler: Compiler, call: Call, number: int, wanted: SequenceType) -> Evaluate[Any]:
    node, role, dialect = call.arguments[number], role_of(call, number), compiler.dialect
    name = wanted.item.name if isinstance(wanted.item, AtomicType) else None
    # XPath 1.0 converts any value to the string or the number that one of its functions wants.
    converts = dialect.converts and bool(call.function.xpath1 or not dialect.is_auto)
    fits = wanted.item in (ANY_ITEM, AtomicType("anyAtomicType"), AtomicType(node.type.kind)) or (
        wanted.item == ANY_NODE and node.type.kind == "node"
    )
    fits = fits and not (wanted.least and node.type.optional)
    if wanted.most > 1:
        items = compiler.values(node) if name else compiler.compile(node, "items")
        if name == "string" and converts:
            return lambda item, frame: list(map(dialect.spell, items(item, frame)))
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
    is_number = name in ("numeric", "double", "decimal", "integer")
    needs_value = bool(wanted.least) or empty_is_nan(compiler, node)

    def convert(item: Item, frame: Frame) -> Atomic:
        found = value(item, frame)
        if type(found) in instances:
            return found
        if converts and name == "string":
            return "" if found is None else dialect.spell(found)
        if is_number and dialect.converts:
            is_convertible = isinstance(found, str | bool) or (found is None and needs_value)
            if type(found) is Untyped or (converts and is_convertible):
                found = dialect.number(found, frame.context.notes)
            found = as_integer(found) if name == "integer" else found
        converted = wanted.convert([] if found is None else [found], role)
        return converted[0] if converted else None

    return convert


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


@rule(syntax.InlineFunction, "single")
def _inline_function(compiler: Compiler, node: syntax.InlineFunction) -> Evaluate[FunctionItem]:
    body, signature = compiler.compile(node.body, "items"), node.signature
    free = [slot for slot in syntax.reads(node) if isinstance(slot, int)]
    is_typed = any(each != ANYTHING for each in (*signature.parameters, signature.returns))

    def make(item: Item, frame: Frame) -> FunctionItem:
        captured, context = {slot: frame.variables[slot] for slot in free}, frame.context

        def call(arguments: Sequence[Items]) -> Items:
            if context.call_depth >= CALL_DEPTH:
                raise too_recursive()
            variables: dict[Any, Items] = captured.copy()
            given = signature.convert_arguments(arguments) if is_typed else arguments
            variables.update(zip(node.slots, given, strict=True))
            context.call_depth += 1
            try:
                result: Items = body(None, frame.with_variables(variables))
            finally:
                context.call_depth -= 1
            return (
                signature.returns.convert(result, "the function's result") if is_typed else result
            )

        return FunctionItem(signature, call)

    return make


@rule(syntax.DynamicCall, "items")
def _dynamic_call(compiler: Compiler, node: syntax.DynamicCall) -> Evaluate[Items]:
    target = compiler.compile(node.target, "items")
    parts = [
        None if isinstance(argument, syntax.Placeholder) else compiler.compile(argument, "items")
        for argument in node.arguments
    ]
    is_partial = None in parts

    def call(item: Item, frame: Frame) -> Items:
        try:
            found = target(item, frame)
            if len(found) != 1:
                raise Fault("XPTY0004", f"{describe_all(found)} is not a function")
            function = with_arity(as_function(found[0]), len(parts))
            arguments: list[Any] = [part and part(item, frame) for part in parts]
            return [_partial(function, arguments)] if is_partial else function.call(arguments)
        except FAILURES as error:
            raise located(error, node.offset) from None

    return call


def _partial(function: FunctionItem, arguments: list[Items | None]) -> FunctionItem:
    typed = list(zip(function.signature.parameters, arguments, strict=True))
    for kind, given in typed:
        if given is not None:
            kind.convert(given, "an argument")

    def call(rest: Sequence[Items]) -> Items:
        supplied = iter(rest)
        return function.call([next(supplied) if given is None else given for given in arguments])

    open_types = tuple(kind for kind, given in typed if given is None)
    return FunctionItem(Signature(open_types, function.signature.returns), call)
