"""elementpath's XPath 1.0 parser, with the rules replaced that refuse or misread valid 1.0.

Those are `1=1=1`, `a=b<c`, `-a|b`, `(a)/b`, `id('x')/b` and `node()*2`. Calls and steps are read
loosely here and checked in `lowering`, and nothing is evaluated while parsing.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from elementpath import ElementPathError, XPath1Parser, XPathToken

from oxml_mcp.errors import truncate
from oxml_mcp.xpath.v1.lexer import GrammarError, split_expression

_STEP_STARTS = frozenset({"(name)", "(axis)", "(call)", "@", ".", ".."})
_OPERAND_STARTS = _STEP_STARTS | {"(string)", "(float)", "(", "/", "//", "-"}
_INHERITED = (
    *("(start)", "(end)", "(unknown)", "(string)", "(float)", "(", ")", "[", "]", ",", "::"),
    *(".", "..", "or", "and", "+", "*", "div", "mod", "|"),
)
_ADVICE = {
    "$": "No variables are defined.",
    "&": "Write the expression without XML escapes, and `and` for `&&`.",
    "{": "Bind a prefix to the URI in `namespaces`, and write prefix:name.",
    **dict.fromkeys("‘’“”", "Strings take straight quotes."),
}


class _Name(XPathToken):
    symbol = "(name)"

    def nud(self) -> XPathToken:
        return self


class _Axis(XPathToken):
    symbol = "(axis)"
    rbp = 80

    def nud(self) -> XPathToken:
        if self.value != "@":
            self.parser.advance("::")
        self.append(self.parser.expression(self.rbp))
        return self


class _Call(XPathToken):
    symbol = "(call)"

    def nud(self) -> XPathToken:
        self.parser.advance("(")
        while self.parser.next_token.symbol != ")":
            if self:
                self.parser.advance(",", ")")
            self.append(self.parser.expression())
        self.parser.advance(")")
        return self


class _Infix(XPathToken):
    def led(self, left: XPathToken) -> XPathToken:
        self.extend((left, self.parser.expression(self.lbp)))
        return self


class _Equality(_Infix):
    symbol = "(comparison)"
    lbp = 30


class _Relation(_Infix):
    symbol = "(comparison)"
    lbp = 35


class _Minus(_Infix):
    symbol = "-"
    lbp = 40
    rbp = 47  # between `*` and `|`

    def nud(self) -> XPathToken:
        self.append(self.parser.expression(self.rbp))
        return self


class _Slash(_Infix):
    symbol = "/"
    lbp = 75

    def nud(self) -> XPathToken:
        if self.value == "//" or self.parser.next_token.symbol in _STEP_STARTS:
            self.append(self.parser.expression(self.lbp))
        return self


_TOKENS: dict[str, type[XPathToken]] = {
    **{symbol: XPath1Parser.symbol_table[symbol] for symbol in _INHERITED},
    **dict.fromkeys(("(axis)", "@"), _Axis),
    **dict.fromkeys(("=", "!="), _Equality),
    **dict.fromkeys(("<", "<=", ">", ">="), _Relation),
    **dict.fromkeys(("/", "//"), _Slash),
    "(name)": _Name,
    "(call)": _Call,
    "-": _Minus,
}


class _Parser(XPath1Parser):
    """Each token's `value` is its text as written."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.source = source
        self.made: list[XPathToken] = []
        self._lexemes = split_expression(source)

    def advance(self, *symbols: str, message: str | None = None) -> XPathToken:
        if symbols and self.next_token.symbol not in symbols:
            raise self.expected(" or ".join(f"`{symbol}`" for symbol in symbols), self.next_token)
        symbol, text, start = next(self._lexemes)
        self.token = self.next_token
        self.next_token = _TOKENS.get(symbol, _TOKENS["(unknown)"])(self, text)
        self.next_token.span = start, start + len(text)
        self.made.append(self.next_token)
        return self.token

    def expression(self, rbp: int = 0) -> XPathToken:
        if self.next_token.symbol not in _OPERAND_STARTS:
            wanted = "a name" if rbp >= _Slash.lbp else "a path or a value"
            raise self.expected(wanted, self.next_token)
        return super().expression(rbp)

    def expected(self, wanted: str, found: XPathToken) -> GrammarError:
        text = str(found.value)
        instead = f"found `{truncate(text)}`" if text else "the expression ends"
        cause = f"expected {wanted}, but {instead}. {_ADVICE.get(text, '')}"
        return GrammarError(cause.rstrip(), self.source, found.span[0])


@contextmanager
def syntax_tree(source: str) -> Iterator[XPathToken]:
    """The root token, which is valid until the block ends."""
    parser = _Parser(source)
    try:
        parser.advance()
        root = parser.expression()
        if parser.next_token.symbol != "(end)":
            raise parser.expected("an operator", parser.next_token)
        yield root
    except ElementPathError:
        raise parser.expected("an operator", parser.token) from None
    finally:
        # A long chain is a deep tree, and freeing that at once would recurse in C.
        for token in parser.made:
            del token[:]
