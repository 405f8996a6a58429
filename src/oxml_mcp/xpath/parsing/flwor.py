"""The expressions that bind variables: for, let, XQuery's other clauses, some, every, function."""

from __future__ import annotations

import math
from dataclasses import replace

from oxml_mcp.errors import truncate
from oxml_mcp.remedies import Remedy
from oxml_mcp.xpath import static_types, syntax
from oxml_mcp.xpath.parsing.builder import Builder
from oxml_mcp.xpath.parsing.reader import Token
from oxml_mcp.xpath.parsing.types import read_sequence_type
from oxml_mcp.xpath.syntax import Clause, Syntax
from oxml_mcp.xpath.values.types import ANYTHING, SequenceType, Signature

_CLAUSES = ("for", "let", "where", "group", "order", "stable", "count")
_MOST_CLAUSES = 200  # each is a level of closures


class FlworReader:
    def __init__(self, parser: Builder) -> None:
        self._parser = parser
        self._outer = parser.scope
        self._clauses: list[Clause] = []
        self.uses_xquery = False

    def flwor(self, keyword: Token) -> Syntax:
        parser, first = self._parser, keyword
        readers = {"for": self._for, "let": self._let, "group": self._group_key}
        while True:
            if keyword.text == "where":
                self._add(syntax.Where, keyword, parser.single())
            elif keyword.text == "count":
                slot = parser.declare(parser.variable_name(), static_types.NUMBER)
                self._add(syntax.Count, keyword, slot)
            elif keyword.text == "for" and parser.next_token.text in ("tumbling", "sliding"):
                from oxml_mcp.xpath.parsing.windows import read_window  # slow to import

                self._clauses += read_window(parser)
            elif keyword.text in ("order", "stable"):
                self._order_by(keyword)
            else:
                if keyword.text == "group":
                    parser.expect("by")
                parts = [readers[keyword.text](keyword)]
                while parser.accept(","):
                    parts.append(readers[keyword.text](keyword))
                if keyword.text == "group":
                    self._group_by(keyword, parts)  # type: ignore[arg-type]
            if not self._accept(*_CLAUSES):
                break
            keyword = parser.token
        parser.expect("return")
        result = parser.single()
        parser.scope = self._outer
        return parser.node(syntax.Flwor, first, tuple(self._clauses), result)

    def quantified(self, keyword: Token) -> Syntax:
        """A list of bindings is read as one inside the other."""
        parser = self._parser
        bindings: list[tuple[int, Syntax]] = []
        while not bindings or parser.accept(","):
            parser.count_operator()
            name, wanted = parser.variable_name(), self._declared_type()
            parser.expect("in")
            source = self._each_checked(parser.single(), wanted)
            bindings.append((parser.declare(name, source.type.one), source))
        parser.expect("satisfies")
        test = parser.single()
        parser.scope = self._outer
        for slot, source in reversed(bindings):
            test = parser.node(
                syntax.Quantified, keyword, keyword.text == "every", slot, source, test
            )
        return test

    def _for(self, keyword: Token) -> None:
        parser = self._parser
        name, wanted = parser.variable_name(), self._declared_type()
        allows_empty = self._accept("allowing") and bool(parser.expect("empty"))
        position = parser.variable_name() if self._accept("at") else None
        if position == name:
            raise parser.token.fails("the position needs a name of its own")
        parser.expect("in")
        source = self._each_checked(parser.single(), wanted, allows_empty)
        slot = parser.declare(name, source.type.one._replace(optional=allows_empty))
        position_slot = parser.declare(position, static_types.NUMBER) if position else None
        self._add(syntax.For, keyword, slot, source, position_slot, allows_empty)

    def _let(self, keyword: Token) -> None:
        name, wanted = self._parser.variable_name(), self._declared_type()
        self._parser.expect(":=")
        self._bind(keyword, name, self._parser.single(), wanted)

    def _bind(self, keyword: Token, name: str, value: Syntax, wanted: SequenceType | None) -> None:
        if wanted:
            value = syntax.Treat(value, wanted, span=value.span, offset=value.span[0])
        self._add(syntax.Let, keyword, self._parser.declare(name, value.type), value)

    def _group_key(self, keyword: Token) -> tuple[Token, str, str | None]:
        parser, place = self._parser, self._parser.next_token
        name, wanted = parser.variable_name(), self._declared_type()
        if wanted or parser.next_token.text == ":=":
            parser.expect(":=")
            value = parser.single()
            if wanted:
                value = replace(parser.built_in(place, "data", value), span=value.span)
            self._bind(keyword, name, value, wanted)
        return place, name, self._collation()

    def _group_by(self, keyword: Token, keys: list[tuple[Token, str, str | None]]) -> None:
        parser = self._parser
        own = {name: v for name, v in parser.scope.items() if self._outer.get(name) is not v}
        for place, name, _ in keys:
            if name not in own:
                raise place.fails(f"${truncate(name)} is not bound by a clause before this one")
        variables = [replace(own[name], offset=place.start) for place, name, _ in keys]
        self._add(syntax.GroupBy, keyword, tuple(variables), tuple(key[2] for key in keys))
        for name, variable in own.items():
            known = variable.type._replace(many=True, order=None)
            if variable in variables:
                kind = variable.type.kind if variable.type.is_atomic else "atomic"
                known = static_types.StaticType(kind, optional=True)
            parser.scope = {**parser.scope, name: syntax.Variable(variable.slot, known)}

    def _order_by(self, keyword: Token) -> None:
        parser = self._parser
        keys: list[syntax.SortKey] = []
        if keyword.text == "stable":
            parser.expect("order")
        parser.expect("by")
        while not keys or parser.accept(","):
            key = parser.single()
            is_descending = not parser.accept("ascending") and parser.accept("descending")
            is_greatest = parser.empty_is_greatest
            if parser.accept("empty") and (is_greatest := not parser.accept("least")):
                parser.expect("greatest")
            options = is_descending, is_greatest, self._collation()
            keys.append(syntax.SortKey(key, *options, span=key.span, offset=key.span[0]))
        self._add(syntax.OrderBy, keyword, tuple(keys))

    def _collation(self) -> str | None:
        return self._parser.collation() if self._parser.accept("collation") else None

    def _declared_type(self) -> SequenceType | None:
        return read_sequence_type(self._parser) if self._accept("as") else None

    def _each_checked(
        self, source: Syntax, wanted: SequenceType | None, allows_empty: bool = False
    ) -> Syntax:
        if wanted is None:
            return source
        least = wanted.least if allows_empty else 0
        every = replace(wanted, least=least, most=math.inf if wanted.most else 0)
        return syntax.Treat(source, every, span=source.span, offset=source.span[0])

    def _accept(self, *words: str) -> bool:
        """For the words that only XQuery has here."""
        parser = self._parser
        if parser.next_token.text not in words:
            return False
        if parser.static.version == "3.1":
            cause = f"`{parser.next_token.text}` here is XQuery, and no part of XPath 3.1"
            raise parser.next_token.fails(cause, Remedy(xpath_version="3.1+flwor"))
        self.uses_xquery = True
        parser.advance()
        return True

    def _add(self, cls: type[Clause], keyword: Token, *fields: object) -> None:
        if len(self._clauses) >= _MOST_CLAUSES:
            raise keyword.fails(f"this has more than {_MOST_CLAUSES} clauses, the limit")
        span = keyword.start, self._parser.token.end
        self._clauses.append(cls(*fields, span=span, offset=keyword.start))


def read_function(parser: Builder) -> tuple[tuple[int, ...], Signature, Syntax]:
    """From the `(` of its parameters: their slots, its signature and its body."""
    outer, slots = (parser.scope, parser.focus), {}

    def read_type() -> SequenceType:
        return read_sequence_type(parser) if parser.accept("as") else ANYTHING

    def read_parameter() -> SequenceType:
        dollar, name = parser.next_token, parser.variable_name()
        if name in slots:
            raise dollar.fails("two parameters have this name")
        wanted = read_type()
        slots[name] = parser.declare(name, static_types.declared(wanted))
        return wanted

    parser.expect("(")
    signature = Signature(parser.read_list(")", read_parameter), read_type())
    parser.focus = static_types.ONE_ITEM
    body = parser.braced()
    parser.scope, parser.focus = outer
    return tuple(slots.values()), signature, body
