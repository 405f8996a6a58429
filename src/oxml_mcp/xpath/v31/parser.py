"""elementpath's XPath 3.1 parser, driving our tokens.

Its own symbol table is shared with other parsers and never changed. It serves `functions.borrowed`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import ClassVar, TypeVar, cast

from elementpath.collations import UNICODE_CODEPOINT_COLLATION
from elementpath.namespaces import XMLNS_NAMESPACE
from elementpath.xpath31 import XPath31Parser

from oxml_mcp.document.characters import normalize_space
from oxml_mcp.limits import EXPRESSION_DEPTH
from oxml_mcp.xpath.items import NameUse, UnboundPrefixError, too_deep
from oxml_mcp.xpath.v31.lexer import literal_value, scan
from oxml_mcp.xpath.v31.tokens import bindings, calls, casts, collections, operators, paths
from oxml_mcp.xpath.v31.tokens.base import Binds, Constant, ContextItem, End, Token
from oxml_mcp.xpath.v31.tokens.names import Name
from oxml_mcp.xpath.v31.tokens.type_syntax import read_sequence_type
from oxml_mcp.xpath.v31.values.types import Signature

T = TypeVar("T")

_SYMBOLS: dict[type[Token], str] = {
    operators.Comma: ",",
    operators.Or: "or",
    operators.And: "and",
    operators.GeneralComparison: "= != < <= > >=",
    operators.ValueComparison: "eq ne lt le gt ge",
    operators.NodeComparison: "is << >>",
    operators.Concatenation: "||",
    operators.Range: "to",
    operators.Sum: "+ -",
    operators.Product: "* div idiv mod",
    operators.Union: "| union",
    operators.Intersection: "intersect except",
    casts.Instance: "instance",
    casts.Treat: "treat",
    casts.Castable: "castable",
    casts.Cast: "cast",
    calls.Arrow: "=>",
    calls.Parenthesis: "(",
    paths.SimpleMap: "!",
    paths.Path: "/ //",
    paths.At: "@",
    paths.Parent: "..",
    collections.Bracket: "[",
    collections.Lookup: "?",
    bindings.Variable: "$",
    ContextItem: ".",
}


class Parser(XPath31Parser):
    """Reads one expression. Afterwards it is that expression's static context."""

    operators: ClassVar = {text: cls for cls, texts in _SYMBOLS.items() for text in texts.split()}
    tokenizer = XPath31Parser.name_pattern  # unused, but spares building elementpath's
    default_namespace: str
    token: Token
    next_token: Token

    def __init__(self, source: str, namespaces: Mapping[str, str], *, auto: bool = False) -> None:
        # Without a collation, elementpath would ask the process's locale for one.
        super().__init__(dict(namespaces), default_collation=UNICODE_CODEPOINT_COLLATION)
        self.source = source
        self.auto = auto
        self.names: list[NameUse] = []
        #: The number of each variable in scope.
        self.scope: dict[tuple[str, str], int] = {}
        self._depth = -1
        self._binding = 0
        self._end = End(self, "", len(source))
        self._ahead = deque(self._token(*found) for found in scan(source))
        self.advance()

    def read(self) -> Token:
        """Unlike `parse`, does not go on to evaluate the expression."""
        root = self.expression()
        if self.next_token is not self._end:
            raise self.next_token.out_of_place("an operator or the end")
        return root

    def advance(self, *symbols: str, message: str | None = None) -> Token:
        self.token, self.next_token = self.next_token, self.peek()
        if self._ahead:
            self._ahead.popleft()
        return self.token

    def peek(self) -> Token:
        """The token after `next_token`."""
        return self._ahead[0] if self._ahead else self._end

    def expression(self, rbp: int = 0) -> Token:
        self._binding = rbp
        if rbp not in (0, Binds.SINGLE):  # an operand is no deeper than its operator
            return cast(Token, super().expression(rbp))
        with self.nested():
            return cast(Token, super().expression(rbp))

    def single(self) -> Token:
        return self.expression(Binds.SINGLE)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > EXPRESSION_DEPTH:
            raise too_deep()
        yield
        self._depth -= 1

    def accept(self, text: str) -> bool:
        found = self.next_token.text == text
        if found:
            self.advance()
        return found

    def expect(self, text: str) -> Token:
        if not self.accept(text):
            raise self.next_token.out_of_place(f"`{text}`")
        return self.token

    def refuse_operator(self, binding: int) -> None:
        """For a place where no operator that binds this tightly may follow."""
        if self.next_token.lbp >= binding:
            raise self.next_token.fails("put parentheses around what comes before this operator")

    def refuse_inside(self, binding: int, opening: Token) -> None:
        """For an expression that cannot be the operand of an operator that binds this tightly."""
        if self._binding >= binding:
            raise opening.fails(
                f"here, an expression that starts with `{opening.text}` needs parentheses"
            )

    def read_list(self, closer: str, read_item: Callable[[], T]) -> list[T]:
        """Items with commas between them, up to and including `closer`."""
        items: list[T] = []
        while not self.accept(closer):
            if items and not self.accept(","):
                raise self.next_token.out_of_place(f"`,` or `{closer}`")
            items.append(read_item())
        return items

    def read_enclosed(self, closer: str) -> Token:
        """An expression, which may be left out, and then `closer`."""
        inner = self.token.become(Constant) if self.next_token.text == closer else self.expression()
        self.expect(closer)
        return inner

    def read_name(self, default_uri: str) -> tuple[str, str]:
        uri, local = self.resolve(self.advance(), default_uri)
        if uri is None or local is None:
            raise self.token.out_of_place("a name")
        return uri, local

    def resolve(self, name: Token, default_uri: str) -> tuple[str | None, str | None]:
        """A name's URI and local part. None stands for a wildcard."""
        if not isinstance(name, Name):
            raise name.out_of_place("a name")
        uri: str | None
        if name.text.startswith("Q{"):
            braced, local = name.text[2:].split("}")
            uri = normalize_space(braced)
            if uri == XMLNS_NAMESPACE:
                raise name.fails("no name is in this namespace. Use the namespace:: axis")
        else:
            prefix, _, local = name.text.rpartition(":")
            if prefix not in ("", "*", *self.namespaces):
                raise UnboundPrefixError(prefix, self.source, name.start)
            is_any = name.text.startswith("*")
            uri = None if is_any else self.namespaces[prefix] if prefix else default_uri
        return uri, None if local == "*" else local

    @staticmethod
    @cache
    def signature(text: str) -> Signature:
        """Reads a built-in function's signature, such as `(xs:string?) as xs:integer`."""
        return cast(Signature, read_sequence_type(Parser(f"function{text}", {})).item)

    def _token(self, kind: str, text: str, start: int) -> Token:
        if kind == "name":
            return Name(self, text, start)
        if kind == "mark":
            return self.operators.get(text, Token)(self, text, start)
        literal = Constant(self, text, start)
        literal.items = [literal_value(text)]
        return literal
