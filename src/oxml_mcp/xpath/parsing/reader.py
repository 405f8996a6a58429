"""The tokens of one expression, read on demand by a Pratt parser, and the names in scope."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from oxml_mcp.document.characters import normalize_space
from oxml_mcp.document.nodes import XML_NAMESPACE, XMLNS_NAMESPACE
from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.limits import EXPRESSION_DEPTH
from oxml_mcp.remedies import Remedy
from oxml_mcp.xpath.faults import ERRORS_NAMESPACE
from oxml_mcp.xpath.parsing.lexer import scan
from oxml_mcp.xpath.parsing.literals import unescaped
from oxml_mcp.xpath.static_context import StaticContext, UnboundPrefixError, too_deep

T = TypeVar("T")

FUNCTIONS_NAMESPACE = "http://www.w3.org/2005/xpath-functions"
#: What XPath 3.1 binds without being asked.
STANDARD_PREFIXES = {
    "xml": XML_NAMESPACE,
    "xs": "http://www.w3.org/2001/XMLSchema",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "err": ERRORS_NAMESPACE,
    "fn": FUNCTIONS_NAMESPACE,
    "oxml": "urn:oxml-mcp:functions",
    **{name: f"{FUNCTIONS_NAMESPACE}/{name}" for name in ("math", "map", "array")},
}
XQUERY_NAMESPACE = "http://www.w3.org/2012/xquery"
#: No function or annotation may be declared in these.
RESERVED_NAMESPACES = {
    XQUERY_NAMESPACE,
    *(uri for prefix, uri in STANDARD_PREFIXES.items() if prefix != "err"),
}
_XQUERY_PREFIXES = {
    "local": "http://www.w3.org/2005/xquery-local-functions",
    "output": "http://www.w3.org/2010/xslt-xquery-serialization",
}
#: The binding power of any expression without a comma.
SINGLE = 2

_NESTED_OPERATORS = 4 * EXPRESSION_DEPTH
_UNCLOSED = {
    "(:": "this comment is never closed with `:)`",
    **{quote: f"the string is not closed. Add its final {quote}" for quote in "'\""},
}
_ADVICE = {
    "&": "Write the expression without XML escapes, and `and` for `&&`",
    "{": "For a name in a namespace, bind a prefix and write prefix:name",
    **dict.fromkeys("‘’“”", "Strings take straight quotes"),
}


@dataclass(slots=True, eq=False, repr=False)
class Token:
    """`lbp` is its left binding power. `start` counts from the reader's `offset`."""

    parser: Reader
    kind: str
    text: str
    start: int
    lbp: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def string(self) -> str:
        """A string literal's value."""
        parser, text = self.parser, self.text[1:-1].replace(self.text[0] * 2, self.text[0])
        if "&" not in text and "\r" not in text:
            return text
        if not parser.is_xquery:
            parser.has_xpath_strings = True
            return text
        is_auto = parser.static.version == "auto"
        return unescaped(text, parser.source, self.start + 1, allows_ampersands=is_auto)

    def fails(self, cause: str, remedy: Remedy | None = None) -> ExpressionError:
        cause, place = _UNCLOSED.get(self.text, cause), self.start - self.parser.offset
        return ExpressionError(f"{cause}.", self.parser.source, place, remedy=remedy)

    def out_of_place(self, wanted: str) -> ExpressionError:
        found = f"found `{truncate(self.text, 40)}`" if self.text else "the expression ends"
        if self.kind == "mark" and not self.text.isascii():
            name = unicodedata.name(self.text, "character").lower()
            found += f", a {name} (U+{ord(self.text):04X})"
        advice = f". {_ADVICE[self.text]}" if self.text in _ADVICE else ""
        return self.fails(f"expected {wanted}, but {found}{advice}")


class Reader:
    token: Token
    next_token: Token

    def __init__(
        self, source: str, static: StaticContext, powers: Mapping[str, int], offset: int = 0
    ) -> None:
        self.source, self.offset, self._powers = source, offset, powers
        self.static = static
        self.namespaces = {**STANDARD_PREFIXES, **static.namespaces}
        self.default_namespace = self.namespaces.get("", "")
        #: Of unprefixed names in constructors. Only "auto" lets the two differ.
        self.constructor_namespace = "" if static.version == "auto" else self.default_namespace
        #: Whether all that was read so far is XPath 1.0.
        self.is_xpath1 = static.version in ("auto", "1.0")
        #: Whether it is XQuery, and more than the clauses that "3.1+flwor" has.
        self.is_xquery = False
        #: Whether a string was read that XQuery would read differently.
        self.has_xpath_strings = False
        #: While this holds, a name need not be in scope, and what is read will be read again.
        self.is_skimming = False
        #: The first prefix that XPath 1.0 would lack.
        self.unbound_in_xpath1: UnboundPrefixError | None = None
        #: Of the operator whose operand is being read, and where that operand starts.
        self.binding = self.start = 0
        self._depth, self._operators = -1, 0
        self.resume(offset)

    def read_prefix(self, token: Token) -> Any:
        raise NotImplementedError

    def read_infix(self, token: Token, left: Any) -> Any:
        raise NotImplementedError

    def resume(self, place: int) -> None:
        """Goes on reading tokens from here, as after a direct constructor."""
        self.token = Token(self, "mark", "", place)
        self.next_token = self.after(self.token)

    def advance(self) -> Token:
        self.token, self.next_token = self.next_token, self.after(self.next_token)
        return self.token

    def peek(self) -> Token:
        """The token after `next_token`."""
        return self.after(self.next_token)

    def after(self, token: Token) -> Token:
        while True:
            kind, text, start = scan(self.source, token.start + len(token.text) - self.offset)
            token = Token(self, kind, text, start + self.offset, self._powers.get(text, 0))
            if kind != "comment":
                return token
            self.needs_xpath3(token, "XPath 1.0 has no comments")

    def text_between(self, start: int, end: int | None = None) -> str:
        return self.source[start - self.offset : end and end - self.offset]

    def expression(self, rbp: int = 0) -> Any:
        outer = self.start, self._depth, self._operators
        self.binding, self.start = rbp, self.next_token.start
        self._depth += rbp <= SINGLE  # an operand is no deeper than its operator
        if self._depth > EXPRESSION_DEPTH:
            raise too_deep()
        found = self.read_prefix(self.advance())
        while rbp < self.next_token.lbp:
            self.count_operator()
            found = self.read_infix(self.advance(), found)
        self.start, self._depth, self._operators = outer
        return found

    def count_operator(self) -> None:
        """`1 = 1 = 1` and `a ! b ! c` nest without any brackets."""
        self._operators += 1
        if self._operators > _NESTED_OPERATORS:
            raise too_deep()

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > EXPRESSION_DEPTH:
            raise too_deep()
        yield
        self._depth -= 1

    def needs_xpath3(self, token: Token, cause: str = "") -> None:
        """Called for each construct that XPath 1.0 lacks."""
        self.is_xpath1 = False
        if self.static.version == "1.0":
            cause = cause or f"XPath 1.0 has no `{truncate(token.text, 40)}`"
            raise token.fails(cause, Remedy(xpath_version="auto"))

    def needs_xquery(self, token: Token) -> None:
        if self.static.version not in ("auto", "xquery"):
            cause = f"`{truncate(token.text, 40)}` here is XQuery, and no part of XPath"
            raise token.fails(cause, Remedy(xpath_version="xquery"))
        if not self.is_xquery:
            self.is_xquery, self.is_xpath1 = True, False
            self.namespaces = {**_XQUERY_PREFIXES, **self.namespaces}

    def string(self) -> str:
        if self.advance().kind != "string":
            raise self.token.out_of_place("a string in quotes")
        return self.token.string

    def accept(self, text: str) -> bool:
        found = self.next_token.text == text
        if found:
            self.advance()
        return found

    def expect(self, text: str) -> Token:
        if not self.accept(text):
            raise self.next_token.out_of_place(f"`{text}`")
        return self.token

    def read_list(self, closer: str, read_item: Callable[[], T]) -> tuple[T, ...]:
        """Items with commas between them, up to and including `closer`."""
        items: list[T] = []
        while not self.accept(closer):
            if items and not self.accept(","):
                raise self.next_token.out_of_place(f"`,` or `{closer}`")
            items.append(read_item())
        return tuple(items)

    def read_name(self, default_uri: str) -> tuple[str, str]:
        uri, local = self.resolve(self.advance(), default_uri)
        if uri is None or local is None:
            raise self.token.out_of_place("a name")
        return uri, local

    def resolve(self, name: Token, default_uri: str) -> tuple[str | None, str | None]:
        """A name's URI and local part. None stands for a wildcard."""
        if name.kind != "name":
            raise name.out_of_place("a name")
        uri: str | None
        if name.text.startswith(("Q{", "*:")):
            self.needs_xpath3(name)
        if name.text.startswith("Q{"):
            braced, local = name.text[2:].split("}")
            uri = normalize_space(braced)
            if uri == XMLNS_NAMESPACE:
                raise name.fails("no name is in this namespace. Use the namespace:: axis")
        else:
            prefix, _, local = name.text.rpartition(":")
            is_any = name.text.startswith("*")
            uri = None if is_any else self._uri_of(prefix, name) if prefix else default_uri
        return uri, None if local == "*" else local

    def _uri_of(self, prefix: str, name: Token) -> str:
        uri = self.namespaces.get(prefix)
        if not uri or (self.is_xpath1 and prefix != "xml" and prefix not in self.static.namespaces):
            unbound = UnboundPrefixError(prefix, self.source, name.start - self.offset)
            if not (uri or self.is_skimming):
                raise unbound
            self.unbound_in_xpath1 = self.unbound_in_xpath1 or unbound
        return uri or prefix
