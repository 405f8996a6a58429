"""Variables, and the expressions that begin with a keyword: for, let, some, every, if, function.

The parser gives each declaration a number of its own, so evaluation never meets shadowing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.limits import EXPRESSION_DEPTH
from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.tokens.base import Binds, Token
from oxml_mcp.xpath.v31.tokens.type_syntax import read_sequence_type
from oxml_mcp.xpath.v31.values.items import Function, Item, Items, truth
from oxml_mcp.xpath.v31.values.types import ANYTHING, SequenceType, Signature

CALL_DEPTH = 100  # each call takes several of Python's thousand frames
_XQUERY_CLAUSES = ("where", "order", "group", "for", "let")


class Variable(Token):
    slot: int

    def nud(self) -> Token:
        written, name = self.parser.next_token.text, self.parser.read_name("")
        if name not in self.parser.scope:
            raise self.fails(f"${truncate(written)} is not bound by a for, let, some or every")
        self.slot = self.parser.scope[name]
        return self

    def compute(self, focus: Focus) -> Items:
        return focus.variables[self.slot]


class Binding(Token):
    """Binds one variable. A list of bindings is read as one inside the other."""

    binder, closer = "in", "return"
    slot: int

    def nud(self) -> Token:
        parser, outer = self.parser, self.parser.scope
        parser.refuse_inside(Binds.OR, self)
        bindings: list[Binding] = []
        while not bindings or parser.accept(","):
            binding = self.become(type(self))
            binding.slot = parser.expect("$").start
            name = parser.read_name("")
            parser.expect(self.binder)
            binding.operands.append(parser.single())
            parser.scope = {**parser.scope, name: binding.slot}
            bindings.append(binding)
        if parser.next_token.text in _XQUERY_CLAUSES:
            raise parser.next_token.fails(
                f"expected `{self.closer}`: XPath has no other clauses. Filter with a predicate, "
                "order with sort(), and begin a further `for` or `let` after `return`"
            )
        parser.expect(self.closer)
        body = parser.single()
        parser.scope = outer
        for binding in reversed(bindings):
            binding.operands.append(body)
            body = binding
        return body


class Let(Binding):
    binder = ":="

    def compute(self, focus: Focus) -> Items:
        value, body = self.operands
        return body.compute(focus.binding({self.slot: value.compute(focus)}))


class For(Binding):
    def compute(self, focus: Focus) -> Items:
        source, body = self.operands
        items: list[Item] = []
        for item in source.compute(focus):
            part = body.compute(focus.binding({self.slot: [item]}))
            focus.run.check_items(len(items) + len(part))
            items += part
        return items


class Quantifier(Binding):
    closer = "satisfies"
    is_test = True

    def compute(self, focus: Focus) -> Items:
        return [self.holds_for(self.operands[0].compute(focus), focus)]

    def holds_for(self, items: Items, focus: Focus) -> bool:
        decisive = self.text == "some"
        for turn in self.turns(items, focus):
            if truth(self.operands[1].compute(turn)) == decisive:
                return decisive
        return not decisive

    def turns(self, items: Items, focus: Focus) -> Iterator[Focus]:
        return (focus.binding({self.slot: [item]}) for item in items)


class If(Token):
    def nud(self) -> Token:
        parser = self.parser
        parser.refuse_inside(Binds.OR, self)
        parser.expect("(")
        self.operands.append(parser.expression())
        parser.expect(")")
        for keyword in ("then", "else"):
            parser.expect(keyword)
            self.operands.append(parser.single())
        return self

    def compute(self, focus: Focus) -> Items:
        condition, then, otherwise = self.operands
        return (then if truth(condition.compute(focus)) else otherwise).compute(focus)


class InlineFunction(Token):
    def nud(self) -> Token:
        parser, outer = self.parser, self.parser.scope
        self._declared: dict[tuple[str, str], int] = {}
        parser.expect("(")
        parameters = parser.read_list(")", self._read_parameter)
        self.signature = Signature(tuple(parameters), self._read_type())
        self.slots = list(self._declared.values())
        parser.scope = {**outer, **self._declared}
        parser.expect("{")
        self.operands.append(parser.read_enclosed("}"))
        parser.scope = outer
        return self

    def compute(self, focus: Focus) -> Items:
        run, signature = focus.run, self.signature

        def call(arguments: Sequence[Items]) -> Items:
            if run.call_depth >= CALL_DEPTH:
                raise too_recursive()
            values = dict(zip(self.slots, signature.convert_arguments(arguments), strict=True))
            run.call_depth += 1
            result = self.operands[0].compute(Focus(run, {**focus.variables, **values}, None))
            run.call_depth -= 1
            return signature.returns.convert(result, "the function's result")

        return [Function(signature, call)]

    def _read_parameter(self) -> SequenceType:
        dollar = self.parser.expect("$")
        name = self.parser.read_name("")
        if name in self._declared:
            raise dollar.fails("two parameters have this name")
        self._declared[name] = dollar.start
        return self._read_type()

    def _read_type(self) -> SequenceType:
        return read_sequence_type(self.parser) if self.parser.accept("as") else ANYTHING


def too_recursive() -> LimitError:
    return LimitError(
        f"The XPath expression goes too deep: the limits are {CALL_DEPTH} calls of inline "
        f"functions inside each other, and {EXPRESSION_DEPTH} levels of nesting. "
        "For a loop, use fold-left()."
    )
