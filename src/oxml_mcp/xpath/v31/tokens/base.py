"""What all tokens share, and the simplest of them."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING, Any, TypeVar

from elementpath import XPathToken

from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.values.items import Items

if TYPE_CHECKING:
    from oxml_mcp.xpath.v31.parser import Parser

T = TypeVar("T", bound="Token")


class Binds(IntEnum):
    """The precedences of appendix A.4, loosest first."""

    COMMA = 1
    SINGLE = 2  # no operator: any expression without a comma
    OR = 3
    AND = 4
    COMPARISON = 5
    CONCATENATION = 6
    RANGE = 7
    SUM = 8
    PRODUCT = 9
    UNION = 10
    INTERSECTION = 11
    INSTANCE = 12
    TREAT = 13
    CASTABLE = 14
    CAST = 15
    ARROW = 16
    SIGN = 17
    MAP = 18
    PATH = 19
    POSTFIX = 20


class Token(XPathToken):
    """On its own, a mark such as `)` or `:=`, which only other tokens read."""

    parser: Parser
    #: Whether the value is known to be no number, so that as a predicate it is no position.
    is_test = False

    def __init__(self, parser: Parser, text: str = "", start: int = 0) -> None:
        super().__init__(parser)
        self.text = text
        self.start = start
        self.operands: list[Token] = []

    def nud(self) -> Token:
        raise self.out_of_place("an expression")

    def led(self, left: Any) -> Token:
        raise NotImplementedError

    def compute(self, focus: Focus) -> Items:
        raise NotImplementedError

    def become(self, cls: type[T], *operands: Token) -> T:
        """A token of another class at this one's place, as a symbol may have several meanings."""
        token = cls(self.parser, self.text, self.start)
        token.operands += operands
        return token

    def fails(self, cause: str) -> ExpressionError:
        return ExpressionError(f"{cause}.", self.parser.source, self.start)

    def out_of_place(self, wanted: str) -> ExpressionError:
        found = f"`{truncate(self.text, 40)}`" if self.text else "the end"
        return self.fails(f"expected {wanted}, but found {found}")


class End(Token):
    symbol = "(end)"


class Constant(Token):
    items: Items = ()

    def nud(self) -> Token:
        return self

    def compute(self, focus: Focus) -> Items:
        return self.items


class ContextItem(Token):
    def nud(self) -> Token:
        return self

    def compute(self, focus: Focus) -> Items:
        return [focus.context_item()]


class Group(Token):
    """An expression in parentheses."""

    def compute(self, focus: Focus) -> Items:
        return self.operands[0].compute(focus)


class Binary(Token):
    """An operator that cannot be repeated without parentheses."""

    def led(self, left: Any) -> Token:
        self.operands += left, self.parser.expression(self.lbp)
        self.parser.refuse_operator(self.lbp)
        return self


class Chain(Token):
    """A run of operators of one precedence, kept flat so that a long one is not deep."""

    def led(self, left: Any) -> Token:
        self.operands += left, self.parser.expression(self.lbp)
        self.symbols = [self.text]
        while self.parser.next_token.lbp == self.lbp:
            self.symbols.append(self.parser.advance().text)
            self.operands.append(self.parser.expression(self.lbp))
        return self
