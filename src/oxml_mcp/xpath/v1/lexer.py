"""Splits an expression as section 3.7 of XPath 1.0 says: what comes before decides what a name is.

elementpath's own tokenizer reserves words, and knows only some of XML's name characters.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from oxml_mcp.document.characters import NCNAME, SPACE
from oxml_mcp.errors import ExpressionError
from oxml_mcp.limits import EXPRESSION_DEPTH
from oxml_mcp.xpath.items import too_deep

_NAME = NCNAME.pattern
_SPACES = re.compile(f"[{SPACE}]*")
_LEXEME = re.compile(
    r"""(?P<string>"[^"]*"|'[^']*')"""
    r"|(?P<float>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<name>\*|{_NAME}(?::\*|:{_NAME})?)"
    r"|//|::|\.\.|[<>!]=|.",
    re.DOTALL,
)
_OPERATOR_NAMES = frozenset({"and", "or", "div", "mod", "*"})
_OPERAND_ENDS = frozenset({"(string)", "(float)", "(name)", ")", "]", ".", ".."})


class Lexeme(NamedTuple):
    """`symbol` is the text itself for punctuation and operators, or else a class like `(name)`."""

    symbol: str
    text: str
    start: int


class GrammarError(ExpressionError):
    """The expression does not fit the grammar of XPath 1.0."""


def split_expression(source: str) -> Iterator[Lexeme]:
    symbol, brackets, minus_signs = "", 0, 0
    start = _skip_spaces(source, 0)
    while match := _LEXEME.match(source, start):
        text, end = match[0], _skip_spaces(source, match.end())
        if text in ("'", '"'):
            raise GrammarError(f"the string is not closed. Add its final {text}.", source, start)
        if text in _OPERATOR_NAMES and symbol in _OPERAND_ENDS:
            symbol = text
        elif match.lastgroup == "name" and source.startswith(("(", "::"), end):
            symbol = "(call)" if source[end] == "(" else "(axis)"
        else:
            symbol = f"({match.lastgroup})" if match.lastgroup else text
        brackets += (symbol in ("(", "[")) - (symbol in (")", "]"))
        minus_signs = minus_signs + 1 if symbol == "-" else 0
        if max(brackets, minus_signs) > EXPRESSION_DEPTH:
            raise too_deep()
        yield Lexeme(symbol, text, start)
        start = end
    yield Lexeme("(end)", "", start)


def _skip_spaces(source: str, start: int) -> int:
    spaces = _SPACES.match(source, start)
    return spaces.end() if spaces else start
