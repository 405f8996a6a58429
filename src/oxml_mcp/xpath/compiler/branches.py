"""Control flow: a choice of branches and `try`, and the push forms of `,` and `if`."""

from __future__ import annotations

from typing import Any

from oxml_mcp.errors import line_and_column
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Compiler, Form, push_rule, rule
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.declarations import Try, caught, error_name
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.output import Output, Push
from oxml_mcp.xpath.values.items import Item, Items


@push_rule(syntax.Concatenation)
def _pushed_concatenation(compiler: Compiler, node: syntax.Concatenation) -> Push:
    parts = [compiler.push(operand) for operand in node.operands]

    def push(item: Item, frame: Frame, out: Output) -> Any:
        for part in parts:
            tail_call = part(item, frame, out)
        return tail_call

    return push


@push_rule(syntax.If)
def _pushed_if(compiler: Compiler, node: syntax.If) -> Push:
    holds = compiler.compile(node.condition, "boolean")
    then, otherwise = compiler.push(node.then), compiler.push(node.otherwise)
    return lambda item, frame, out: (then if holds(item, frame) else otherwise)(item, frame, out)


@rule(syntax.Choice)
def _choice(compiler: Compiler, node: syntax.Choice, form: Form) -> Evaluate[Any]:
    tests = [compiler.compile(condition, "boolean") for condition in node.conditions]
    *results, otherwise = [compiler.compile(result, form) for result in node.results]
    branches = list(zip(tests, results, strict=True))

    def evaluate(item: Item, frame: Frame) -> Any:
        for holds, result in branches:
            if holds(item, frame):
                return result(item, frame)
        return otherwise(item, frame)

    return evaluate


@push_rule(syntax.Choice)
def _pushed_choice(compiler: Compiler, node: syntax.Choice) -> Push:
    tests = [compiler.compile(condition, "boolean") for condition in node.conditions]
    *results, otherwise = [compiler.push(result) for result in node.results]
    branches = list(zip(tests, results, strict=True))

    def push(item: Item, frame: Frame, out: Output) -> Any:
        for holds, result in branches:
            if holds(item, frame):
                return result(item, frame, out)
        return otherwise(item, frame, out)

    return push


@rule(Try, "items")
def _try(compiler: Compiler, node: Try) -> Evaluate[Items]:
    attempt, source = compiler.compile(node.operand, "items"), compiler.environment.source
    catches = [(catch, compiler.compile(catch.body, "items")) for catch in node.catches]

    def evaluate(item: Item, frame: Frame) -> Items:
        try:
            return attempt(item, frame)  # type: ignore[no-any-return]
        except Exception as error:
            if (fault := caught(error)) is None:
                raise
            name = error_name(fault)
            fitting = [
                (catch, body)
                for catch, body in catches
                for names in catch.names
                if names[0] in (None, name.uri) and names[1] in (None, name.local_name)
            ]
            if not fitting:
                raise
            catch, body = fitting[0]
            frame.variables.update(zip(catch.slots, _error_values(fault, source), strict=True))
        # Outside the handler, so that errors in a recursion do not form a long chain.
        return body(item, frame)  # type: ignore[no-any-return]

    return evaluate


def _error_values(fault: Fault, source: str) -> list[Items]:
    line, column = line_and_column(source, min(fault.offset or 0, len(source)))
    return [[error_name(fault)], [fault.description], fault.value, [], [line], [column], []]
