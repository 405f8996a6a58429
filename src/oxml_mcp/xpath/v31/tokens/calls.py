"""Calls and references: by name, of a value, with `?` for arguments left open, and by `=>`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from elementpath.namespaces import XPATH_FUNCTIONS_NAMESPACE

from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.functions import Builtin, find_builtin, why_unknown
from oxml_mcp.xpath.v31.tokens.base import Binds, Constant, Group, Token
from oxml_mcp.xpath.v31.values.items import Function, Items, describe_all
from oxml_mcp.xpath.v31.values.types import Signature, as_function, with_arity

if TYPE_CHECKING:
    from oxml_mcp.xpath.v31.parser import Parser


class Placeholder(Token):
    """A `?` that stands for an argument."""


class Reference(Token):
    builtin: Builtin

    def compute(self, focus: Focus) -> Items:
        return [self.builtin.as_item(focus)]


class Call(Reference):
    def compute(self, focus: Focus) -> Items:
        return self.builtin.call(focus, [operand.compute(focus) for operand in self.operands])


class DynamicCall(Token):
    def compute(self, focus: Focus) -> Items:
        target = self.operands[0].compute(focus)
        if len(target) != 1:
            raise Fault("XPTY0004", f"{describe_all(target)} is not a function")
        function = with_arity(as_function(target[0]), len(self.operands) - 1)
        arguments = [
            None if type(operand) is Placeholder else operand.compute(focus)
            for operand in self.operands[1:]
        ]
        given = [argument for argument in arguments if argument is not None]
        return (
            function.call(given)
            if len(given) == len(arguments)
            else [_partial(function, arguments)]
        )


def _partial(function: Function, arguments: list[Items | None]) -> Function:
    typed = list(zip(function.signature.parameters, arguments, strict=True))
    fixed = [None if given is None else kind.convert(given, "an argument") for kind, given in typed]

    def call(rest: Sequence[Items]) -> Items:
        supplied = iter(rest)
        return function.call([next(supplied) if given is None else given for given in fixed])

    open_types = tuple(kind for kind, given in typed if given is None)
    return Function(Signature(open_types, function.signature.returns), call)


def _named(cls: type[Reference], name: Token, arity: int) -> Reference:
    uri, local = name.parser.resolve(name, XPATH_FUNCTIONS_NAMESPACE)
    builtin = find_builtin(name.parser, uri or "", local or "", arity)
    if builtin is None:
        raise name.fails(why_unknown(name.text, uri or "", local or ""))
    token = name.become(cls)
    token.builtin = builtin
    return token


def read_reference(name: Token) -> Token:
    name.parser.expect("#")
    arity = name.parser.advance()
    if not (isinstance(arity, Constant) and type(arity.items[0]) is int):
        raise arity.out_of_place("a number of arguments")
    return _named(Reference, name, arity.items[0])


def read_call(name: Token, *first: Token) -> Token:
    name.parser.expect("(")
    arguments = [*first, *_read_arguments(name.parser)]
    if any(type(argument) is Placeholder for argument in arguments):
        return name.become(DynamicCall, _named(Reference, name, len(arguments)), *arguments)
    call = _named(Call, name, len(arguments))
    call.operands += arguments
    call.is_test = call.builtin.is_test
    return call


def _read_arguments(parser: Parser) -> list[Token]:
    def read_argument() -> Token:
        if parser.next_token.text == "?" and parser.peek().text in (",", ")"):
            return parser.advance().become(Placeholder)
        return parser.single()

    return parser.read_list(")", read_argument)


class Parenthesis(Token):
    lbp = Binds.POSTFIX

    def nud(self) -> Token:
        inner = self.parser.read_enclosed(")")
        group = self.become(Group, inner)
        group.is_test = inner.is_test
        return group

    def led(self, left: Any) -> Token:
        return self.become(DynamicCall, left, *_read_arguments(self.parser))


class Arrow(Token):
    lbp = Binds.ARROW

    def led(self, left: Any) -> Token:
        target = self.parser.advance()
        if target.text in ("$", "("):
            function = target.nud()
            self.parser.expect("(")
            call: Token = target.become(DynamicCall, function, left, *_read_arguments(self.parser))
        else:
            call = read_call(target, left)
        self.parser.refuse_operator(self.lbp + 1)
        return call
