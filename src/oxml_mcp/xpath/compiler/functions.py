"""Functions that users write, declared or inline, and calls of function items."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Compiler, push_rule, rule
from oxml_mcp.xpath.compiler.operators import as_integer
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.declarations import (
    Converted,
    Definition,
    UserCall,
    UserFunction,
    UserFunctionReference,
    converted,
)
from oxml_mcp.xpath.faults import FAILURES, Fault, located
from oxml_mcp.xpath.output import Output, Push
from oxml_mcp.xpath.recursion import nested
from oxml_mcp.xpath.syntax import NEW, DynamicCall, Inputs, Syntax, with_results
from oxml_mcp.xpath.values.atomic import INSTANCES, QName
from oxml_mcp.xpath.values.items import FunctionItem, Item, Items, TailCall, describe_all
from oxml_mcp.xpath.values.types import ANYTHING, AtomicType, Signature, as_function, with_arity


class _Tail(Syntax):
    """A call in tail position. It is returned, for `recursion.nested` to make."""

    call: UserCall | DynamicCall
    conversion: Converted | None = None

    def _inputs(self) -> Inputs:
        return self.call.inputs | {NEW}


def _with_tail_calls(node: Syntax, *, pushes: bool) -> Syntax:
    if branched := with_results(node, lambda result: _with_tail_calls(result, pushes=pushes)):
        return branched
    match node:
        case syntax.Memo(operand) | syntax.Fresh(operand):
            inner = _with_tail_calls(operand, pushes=pushes)
            return node if inner == operand else inner
        case syntax.Concatenation((*first, last)) if pushes:
            return replace(node, operands=(*first, _with_tail_calls(last, pushes=True)))
        case UserCall(function) if function.creates_nodes or not pushes:
            return _Tail(node)
        case DynamicCall(_, given) if not pushes and syntax.Placeholder not in map(type, given):
            return _Tail(node)
        case Converted(operand) if not pushes:
            inner = _with_tail_calls(operand, pushes=False)
            if isinstance(inner, _Tail) and not inner.conversion:
                return _Tail(inner.call, node)
    return node


class _Callee:
    """A declared function. It is compiled when it is first called, since many never are."""

    def __init__(self, compiler: Compiler, function: UserFunction) -> None:
        self._compiler, self._function = compiler, function

    @cached_property
    def definition(self) -> Definition:
        slots, body, environment = self._function.define()
        if environment:
            self._compiler = self._compiler.within(environment)
        role = f"the result of {self._function.name.qname}()"
        body = converted(body, self._function.signature.returns, role)
        return Definition(slots, self._compiler.prepared(body, frozenset(slots)))

    @cached_property
    def items(self) -> Evaluate[Any]:
        body = _with_tail_calls(self.definition.body, pushes=False)
        return self._compiler.compile(body, "items")

    @cached_property
    def push(self) -> Push:
        body = _with_tail_calls(self.definition.body, pushes=True)
        return self._compiler.push(body)


def _callee(compiler: Compiler, function: UserFunction) -> _Callee:
    if function not in compiler.shared:
        compiler.shared[function] = _Callee(compiler, function)
    return compiler.shared[function]  # type: ignore[no-any-return]


def _entry(compiler: Compiler, call: UserCall) -> tuple[_Callee, Evaluate[Frame]]:
    """The function, and how to make the frame of its body."""
    function = call.function
    typed = zip(call.arguments, function.signature.parameters, strict=True)
    arguments = [
        compiler.compile(
            converted(given, wanted, f"argument {number} of {function.name.qname}()"), "items"
        )
        for number, (given, wanted) in enumerate(typed, 1)
    ]
    callee = _callee(compiler, function)
    pairs: list[tuple[int, Evaluate[Items]]] | None = None

    def enter(item: Item, frame: Frame) -> Frame:
        nonlocal pairs
        if pairs is None:
            pairs = list(zip(callee.definition.slots, arguments, strict=True))
        variables = {}
        for slot, argument in pairs:
            variables[slot] = argument(item, frame)
        return Frame(frame.context, frame.environment, frame.external, variables)

    return callee, enter


@rule(UserCall, "items")
def _call(compiler: Compiler, call: UserCall) -> Evaluate[Items]:
    callee, enter = _entry(compiler, call)
    return lambda item, frame: nested(callee.items, None, enter(item, frame))


@push_rule(UserCall)
def _pushed_call(compiler: Compiler, call: UserCall) -> Push:
    callee, enter = _entry(compiler, call)
    return lambda item, frame, out: nested(callee.push, None, enter(item, frame), out)


@rule(_Tail, "items")
def _tail_call(compiler: Compiler, node: _Tail) -> Evaluate[Any]:
    convert = _conversion(compiler, node.conversion) if node.conversion else None
    if isinstance(node.call, DynamicCall):
        return _dynamic_call(compiler, node.call, is_tail=True, convert=convert)
    callee, enter = _entry(compiler, node.call)
    return lambda item, frame: TailCall(callee.items, enter(item, frame), convert)


@push_rule(_Tail)
def _pushed_tail_call(compiler: Compiler, node: _Tail) -> Push:
    assert isinstance(node.call, UserCall)
    callee, enter = _entry(compiler, node.call)

    def push(item: Item, frame: Frame, out: Output) -> TailCall:
        return TailCall(callee.push, enter(item, frame), None)

    return push


def _conversion(compiler: Compiler, node: Converted) -> Callable[[Items], Items]:
    wanted = node.wanted
    takes_whole_numbers = compiler.dialect.is_auto and wanted.item == AtomicType("integer")

    def convert(items: Items) -> Items:
        try:
            given = list(map(as_integer, items)) if takes_whole_numbers else items
            return wanted.convert(given, node.role)
        except FAILURES as error:
            raise located(error, node.offset) from None

    return convert


@rule(Converted, "items")
def _converted(compiler: Compiler, node: Converted) -> Evaluate[Items]:
    convert, wanted = _conversion(compiler, node), node.wanted
    if not (isinstance(wanted.item, AtomicType) and wanted.most):
        items = compiler.compile(node.operand, "items")
        return lambda item, frame: convert(items(item, frame))
    values, classes = compiler.values(node.operand), INSTANCES[wanted.item.name]

    def evaluate(item: Item, frame: Frame) -> Items:
        found = values(item, frame)
        return found if len(found) == 1 and type(found[0]) in classes else convert(found)

    return evaluate


def _function_item(
    signature: Signature, name: QName | None, suspend: Callable[[Sequence[Items]], TailCall]
) -> FunctionItem:
    def call(arguments: Sequence[Items]) -> Items:
        body, frame, _ = suspend(arguments)
        return nested(body, None, frame)  # type: ignore[no-any-return]

    return FunctionItem(signature, call, name, suspend)


@rule(UserFunctionReference, "single")
def user_function_reference(compiler: Compiler, node: UserFunctionReference) -> Evaluate[Item]:
    callee, signature = _callee(compiler, node.function), node.function.signature

    def make(item: Item, frame: Frame) -> FunctionItem:
        def suspend(arguments: Sequence[Items]) -> TailCall:
            given = zip(
                callee.definition.slots, signature.convert_arguments(arguments), strict=True
            )
            return TailCall(callee.items, frame.with_variables(dict(given)), None)

        return _function_item(signature, node.function.name, suspend)

    return make


@rule(syntax.InlineFunction, "single")
def _inline_function(compiler: Compiler, node: syntax.InlineFunction) -> Evaluate[FunctionItem]:
    signature = node.signature
    result = converted(node.body, signature.returns, "the function's result")
    body = compiler.compile(_with_tail_calls(result, pushes=False), "items")
    free = [slot for slot in syntax.reads(node) if isinstance(slot, int)]
    is_typed = any(each != ANYTHING for each in signature.parameters)

    def make(item: Item, frame: Frame) -> FunctionItem:
        captured = {slot: frame.variables[slot] for slot in free}

        def suspend(arguments: Sequence[Items]) -> TailCall:
            variables: dict[Any, Items] = captured.copy()
            given = signature.convert_arguments(arguments) if is_typed else arguments
            variables.update(zip(node.slots, given, strict=True))
            return TailCall(body, frame.with_variables(variables), None)

        return _function_item(signature, None, suspend)

    return make


@rule(DynamicCall, "items")
def _dynamic_call(
    compiler: Compiler,
    node: DynamicCall,
    *,
    is_tail: bool = False,
    convert: Callable[[Items], Items] | None = None,
) -> Evaluate[Any]:
    target = compiler.compile(node.target, "items")
    parts = [
        None if isinstance(argument, syntax.Placeholder) else compiler.compile(argument, "items")
        for argument in node.arguments
    ]
    is_partial = None in parts

    def call(item: Item, frame: Frame) -> Any:
        try:
            found = target(item, frame)
            if len(found) != 1:
                raise Fault("XPTY0004", f"{describe_all(found)} is not a function")
            function = with_arity(as_function(found[0]), len(parts))
            arguments: list[Any] = [part and part(item, frame) for part in parts]
            if is_partial:
                return [_partial(function, arguments)]
            if is_tail and function.suspend:
                body, inner, _ = function.suspend(arguments)
                return TailCall(body, inner, convert)
            return convert(function.call(arguments)) if convert else function.call(arguments)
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
