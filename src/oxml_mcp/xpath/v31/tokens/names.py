"""No word is reserved, so a name's meaning follows from its place and from the token after it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from oxml_mcp.xpath.v31.tokens import bindings, calls, collections, paths
from oxml_mcp.xpath.v31.tokens.base import Token
from oxml_mcp.xpath.v31.tokens.type_syntax import KIND_TESTS

if TYPE_CHECKING:
    from oxml_mcp.xpath.v31.parser import Parser

#: A word, and the token after it that makes it a keyword.
_OPENINGS: dict[tuple[str, str], type[Token]] = {
    ("for", "$"): bindings.For,
    ("let", "$"): bindings.Let,
    ("some", "$"): bindings.Quantifier,
    ("every", "$"): bindings.Quantifier,
    ("if", "("): bindings.If,
    ("function", "("): bindings.InlineFunction,
    ("map", "{"): collections.MapConstructor,
    ("array", "{"): collections.CurlyArray,
}


class Name(Token):
    """A whole name, with its prefix, or a wildcard."""

    symbol = "(name)"

    def __init__(self, parser: Parser, text: str, start: int) -> None:
        super().__init__(parser, text, start)
        self._operator = parser.operators.get(text, Token)
        self.lbp = self._operator.lbp

    def nud(self) -> Token:
        following = self.parser.next_token.text
        if (self.text, following) in _OPENINGS:
            return self.become(_OPENINGS[self.text, following]).nud()
        if following == "::":
            return paths.read_axis_step(self)
        if following == "#":
            return calls.read_reference(self)
        if following == "(" and self.text not in KIND_TESTS:
            return calls.read_call(self)
        return paths.read_step(self)

    def led(self, left: Any) -> Token:
        return self.become(self._operator).led(left)
