"""One grammar for every version. A rule says so when it goes beyond XPath 1.0."""

from __future__ import annotations

from dataclasses import replace
from enum import IntEnum, auto
from typing import Any

from oxml_mcp.document.characters import NCNAME, words
from oxml_mcp.document.nodes import join_name
from oxml_mcp.errors import truncate
from oxml_mcp.lazy import regex
from oxml_mcp.limits import EXPRESSION_DEPTH
from oxml_mcp.remedies import Remedy
from oxml_mcp.xpath import static_types, syntax
from oxml_mcp.xpath.declarations import Prolog, UserCall, UserFunction, UserFunctionReference
from oxml_mcp.xpath.dialects import Dialect
from oxml_mcp.xpath.parsing.builder import Builder, FindFunction
from oxml_mcp.xpath.parsing.flwor import FlworReader, read_function
from oxml_mcp.xpath.parsing.paths import read_path, read_rooted_path, read_step
from oxml_mcp.xpath.parsing.reader import SINGLE, Token
from oxml_mcp.xpath.parsing.types import (
    KIND_TESTS,
    RESERVED_NAMES,
    read_annotations,
    read_sequence_type,
    read_type_name,
)
from oxml_mcp.xpath.static_context import StaticContext, too_deep
from oxml_mcp.xpath.syntax import Syntax
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.casting import TARGETS
from oxml_mcp.xpath.values.types import ANYTHING, Signature


class Binds(IntEnum):
    """The precedences of XPath 3.1's appendix A.4, loosest first."""

    COMMA = SINGLE - 1
    OR = SINGLE + 1
    AND, COMPARISON, ORDERING, CONCATENATION, RANGE = auto(), auto(), auto(), auto(), auto()
    SUM, PRODUCT, UNION, INTERSECTION, INSTANCE = auto(), auto(), auto(), auto(), auto()
    TREAT, CASTABLE, CAST, ARROW, SIGN = auto(), auto(), auto(), auto(), auto()
    MAP, PATH, POSTFIX = auto(), auto(), auto()


_OPERATORS = {
    Binds.COMMA: ",",
    Binds.OR: "or",
    Binds.AND: "and",
    Binds.COMPARISON: "= != < <= > >= eq ne lt le gt ge is << >>",
    Binds.CONCATENATION: "||",
    Binds.RANGE: "to",
    Binds.SUM: "+ -",
    Binds.PRODUCT: "* div idiv mod",
    Binds.UNION: "| union",
    Binds.INTERSECTION: "intersect except",
    Binds.INSTANCE: "instance",
    Binds.TREAT: "treat",
    Binds.CASTABLE: "castable",
    Binds.CAST: "cast",
    Binds.ARROW: "=>",
    Binds.MAP: "!",
    Binds.PATH: "/ //",
    Binds.POSTFIX: "[ ( ?",
}
_POWERS = {text: int(power) for power, texts in _OPERATORS.items() for text in texts.split()}
# XPath 1.0 binds `<` tighter than `=`, and both may be repeated. So does "auto".
_XPATH1_POWERS = _POWERS | dict.fromkeys(("<", "<=", ">", ">="), int(Binds.ORDERING))
_XPATH1_OPERATORS = frozenset("or and = != < <= > >= + - * div mod | / // [".split())  # noqa: SIM905
_VALUE_COMPARISONS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_CHAINS = {Binds.COMMA, Binds.OR, Binds.AND, Binds.CONCATENATION, Binds.SUM, Binds.PRODUCT}
_CHAINS |= {Binds.UNION, Binds.INTERSECTION}
#: A word, and the token after it that makes it a keyword.
_KEYWORDS = dict.fromkeys(("for", "let", "some", "every"), "$")
_KEYWORDS |= {"if": "(", "function": "(", "map": "{", "array": "{"}
_NAMED = ("element", "attribute", "namespace", "processing-instruction", "validate")
_XQUERY_KEYWORDS = {"switch": "(", "typeswitch": "("}
_XQUERY_KEYWORDS |= dict.fromkeys(
    (*_NAMED, *words("document text comment try ordered unordered")), "{"
)
_XQUERY_MARK = regex(r"\(#|``\[|<(?:!--|\?|[^\W\d])")


class Grammar(Builder):
    """Reads one expression."""

    def __init__(
        self,
        source: str,
        static: StaticContext,
        dialect: Dialect,
        find_function: FindFunction,
        *,
        over_many: bool = False,
        offset: int = 0,
    ) -> None:
        powers = _XPATH1_POWERS if dialect.converts else _POWERS
        super().__init__(
            source, static, powers, dialect, find_function, over_many=over_many, offset=offset
        )
        self.uses_flwor = False
        self.prolog = Prolog({}, {}, static.base_uri, static.decimal_formats, True, {})

    def read(self) -> Syntax:
        if self.static.version == "xquery" or self.starts_declaration():
            self.needs_xquery(self.next_token)
        if self.starts_declaration():
            from oxml_mcp.xpath.parsing.prolog import read_module  # it is seldom needed

            self.prolog, root = read_module(self)
        else:
            root = self.expression()
        if self.is_xquery and self.has_xpath_strings:
            self.has_xpath_strings, self.names = False, []
            self.resume(self.offset)
            return self.read()
        if self.next_token.kind != "end":
            raise self.next_token.out_of_place("an operator or the end")
        if self.is_xpath1 and self.unbound_in_xpath1:
            raise self.unbound_in_xpath1
        return root

    def read_prefix(self, token: Token) -> Syntax:
        if token.kind == "name":
            following = self.next_token.text
            if _KEYWORDS.get(token.text) == following:
                return self._keyword(token)
            if _XQUERY_KEYWORDS.get(token.text) == following or self._is_xquery_phrase(token):
                return self._xquery(token)
            if following == "#":
                return self._reference(token)
            if following == "(" and token.text not in KIND_TESTS:
                return self._call(token)
            return read_step(self, token)
        if token.kind in ("string", "number"):
            return self._literal(token)
        match token.text:
            case "@" | "..":
                return read_step(self, token)
            case "/" | "//":
                return read_rooted_path(self, token)
            case ".":
                if self.next_token.text == "[":
                    cause = "in XPath 1.0 `.` takes no predicate. Write self::node()[…]"
                    self.needs_xpath3(self.next_token, cause)
                return self.context_item(token)
            case "$":
                return self._variable(token)
            case "(" | "<" | "`" if _XQUERY_MARK.match(self.source, token.start - self.offset):
                return self._xquery(token)
            case "(":
                return self.enclosed(")")
            case "%":
                self.needs_xquery(token)
                self.resume(token.start)
                read_annotations(self, visibilities=0)
                return self._keyword(self.expect("function"))
            case "+" | "-":
                return self._signed(token)
            case "[":
                self.needs_xpath3(token, "expected a name, but found `[`")
                members = self.read_list("]", self.single)
                return self.node(syntax.ArrayConstructor, token, members, False)
            case "?":
                self.needs_xpath3(token)
                return self._lookup(token, self.context_item(token))
        raise token.out_of_place("an expression")

    def read_infix(self, token: Token, left: Syntax) -> Syntax:
        if token.text not in _XPATH1_OPERATORS:
            self.needs_xpath3(token, f"expected an operator of XPath 1.0, but found `{token.text}`")
        if token.lbp in _CHAINS:
            return self._chain(token, left)
        match token.text:
            case "/" | "//":
                return read_path(self, token, left)
            case "[":
                return self._filter(token, left)
            case "(":
                return self.node(syntax.DynamicCall, token, left, self._arguments())
            case "?":
                return self._lookup(token, left)
            case "=>":
                return self._arrow(left)
            case "!":
                outer, self.focus = self.focus, left.type.one
                right, self.focus = self.expression(token.lbp), outer
                return self.node(syntax.SimpleMap, token, left, right)
        found = self._binary(token, left)
        if not (self.dialect.converts and isinstance(found, syntax.Comparison)):
            self.refuse_operator(token.lbp)
        return found

    def _binary(self, token: Token, left: Syntax) -> Syntax:
        """The operators that XPath 3.1 does not let repeat."""
        text = token.text
        if text in ("instance", "treat"):
            self.expect("of" if text == "instance" else "as")
            check = syntax.InstanceOf if text == "instance" else syntax.Treat
            return self.node(check, token, left, read_sequence_type(self))
        if text in ("cast", "castable"):
            self.expect("as")
            cast = syntax.Cast if text == "cast" else syntax.Castable
            target = read_type_name(self, TARGETS)
            return self.node(cast, token, left, target, self.accept("?"), self._inner_namespaces())
        right = self.expression(token.lbp)
        if text == "to":
            return self.node(syntax.Range, token, left, right)
        if text in _XPATH1_OPERATORS:
            return self.node(syntax.Comparison, token, text, left, right)
        return self.node(
            syntax.ValueComparison, token, _VALUE_COMPARISONS.get(text, text), left, right
        )

    def _chain(self, token: Token, left: Syntax) -> Syntax:
        symbols, found = [token.text], [left, self.expression(token.lbp)]
        while self.next_token.lbp == token.lbp:
            if self.next_token.text not in _XPATH1_OPERATORS:
                self.needs_xpath3(self.next_token)
            symbols.append(self.advance().text)
            found.append(self.expression(token.lbp))
        operands = tuple(found)
        match token.lbp:
            case Binds.COMMA:
                return self.node(syntax.Concatenation, token, operands)
            case Binds.OR | Binds.AND:
                return self.node(syntax.Logic, token, token.text, operands)
            case Binds.CONCATENATION:
                return self.built_in(token, "concat", *operands)
            case Binds.SUM | Binds.PRODUCT:
                return self.node(syntax.Arithmetic, token, tuple(symbols), operands)
        for operand in operands:
            self.wants_nodes(operand, "`|`")
        return self.node(syntax.SetOperation, token, tuple(symbols), operands)

    def _filter(self, bracket: Token, source: Syntax) -> Syntax:
        self.wants_nodes(source, "a predicate")
        outer, self.focus = self.focus, source.type.one
        first, self.focus = self.expression(), outer
        self.expect("]")
        return self.node(syntax.Filter, bracket, source, (first, *self.predicates(source.type)))

    def _literal(self, token: Token) -> Syntax:
        if token.kind == "string":
            if token.text[0] in token.string:
                self.needs_xpath3(token, "in XPath 1.0 a string cannot hold its own quote")
            return self.node(syntax.Literal, token, token.string)
        if not self.dialect.converts and NCNAME.match(self.source, token.end - self.offset):
            raise self.next_token.fails("a number needs a space before the word after it")
        return self.node(syntax.Literal, token, self.dialect.literal(token.text))

    def _signed(self, first: Token) -> Syntax:
        self.refuse_inside(Binds.MAP, first)
        signs = [first.text]
        while self.next_token.text in ("+", "-"):
            signs.append(self.advance().text)
        if "+" in signs:
            self.needs_xpath3(first, "XPath 1.0 has no `+` sign")
        elif self.dialect.converts and len(signs) > EXPRESSION_DEPTH:
            raise too_deep()
        operand = self.expression(Binds.SIGN)
        if self.dialect.converts and self.next_token.text == "|":  # 1.0 reads -a|b as -(a|b)
            operand = self._chain(self.advance(), operand)
        return self.node(syntax.Signed, first, signs.count("-") % 2 == 1, operand)

    def _variable(self, dollar: Token) -> Syntax:
        written, name = self.next_token.text, join_name(*self.read_name(""))
        if name in self.scope:
            return self.node(syntax.Variable, dollar, self.scope[name].slot, self.scope[name].type)
        if self.is_skimming:
            self.skimmed_variables.add(name)
        elif name not in self.static.variables:
            raise dollar.fails(f"${truncate(written)} is not among the variables in scope")
        return self.node(syntax.Variable, dollar, f"${name}")

    def _keyword(self, token: Token) -> Syntax:
        self.needs_xpath3(token)
        if token.text == "function":
            return self.node(syntax.InlineFunction, token, *read_function(self))
        if token.text in ("map", "array"):
            self.expect("{")
            if token.text == "array":
                return self.node(syntax.ArrayConstructor, token, (self.enclosed("}"),), True)
            entries = self.read_list("}", self._entry)
            keys, values = zip(*entries, strict=True) if entries else ((), ())
            return self.node(syntax.MapConstructor, token, keys, values)
        self.refuse_inside(Binds.OR, token)
        if token.text == "if":
            self.expect("(")
            parts = [self.expression()]
            self.expect(")")
            for keyword in ("then", "else"):
                self.expect(keyword)
                parts.append(self.single())
            return self.node(syntax.If, token, *parts)
        reader = FlworReader(self)
        found = reader.flwor(token) if token.text in ("for", "let") else reader.quantified(token)
        self.uses_flwor |= reader.uses_xquery
        return found

    def _is_xquery_phrase(self, token: Token) -> bool:
        """Such as `element name {` and `for tumbling window`."""
        if token.text == "for":
            return self.next_token.text in ("tumbling", "sliding")
        return token.text in _NAMED and self.next_token.kind == "name" and self.peek().text == "{"

    def _xquery(self, token: Token) -> Syntax:
        from oxml_mcp.xpath.parsing import markup, xquery  # most expressions are XPath

        self.needs_xquery(token)
        match token.text:
            case "for":
                return self._keyword(token)
            case "(":
                return xquery.read_extension(self, token)
            case "<":
                return markup.read_direct_constructor(self, token)
            case "`":
                return markup.read_string_constructor(self, token)
            case "switch" | "typeswitch" | "try":
                self.refuse_inside(Binds.OR, token)
        found = xquery.read_keyword(self, token)
        if token.text == "try":
            self.refuse_operator(Binds.OR)
        return found

    def _inner_namespaces(self) -> tuple[tuple[str, str], ...]:
        return tuple(self.namespaces.items()) if self.declared else ()

    def _entry(self) -> tuple[Syntax, Syntax]:
        # In `map{$t:count(.)}` and `map{a:b}` the colon is a part of one name.
        name = self.peek() if self.next_token.text in ("$", "@") else self.next_token
        before, colon, _ = name.text.partition(":")
        is_bare = name.kind == "name" and colon and not before.startswith(("Q{", "*"))
        if is_bare and before not in self.namespaces:
            place = name.start - self.offset + len(before) + 1
            if name is self.next_token and ":" in self.text_between(name.end).lstrip()[:1]:
                self.resolve(name, "")  # a key with an unbound prefix
            cause = f"`{truncate(name.text)}` is read as one name. Put a space after the colon"
            raise name.fails(cause, Remedy(xpath=f"{self.source[:place]} {self.source[place:]}"))
        key = self.single()
        self.expect(":")
        return key, self.single()

    def _lookup(self, mark: Token, source: Syntax) -> Syntax:
        key = self.advance()
        keys: Syntax | None = None
        if key.text == "(" or key.text.isdecimal():
            keys = self.read_prefix(key)
        elif NCNAME.fullmatch(key.text):
            keys = syntax.Literal(key.text)
        elif key.text != "*":
            raise key.out_of_place("a name, a position, `*` or a key in parentheses")
        return self.node(syntax.Lookup, mark, source, keys)

    def _arrow(self, left: Syntax) -> Syntax:
        target = self.advance()
        if target.text in ("$", "("):
            function = self.read_prefix(target)
            self.expect("(")
            call: Syntax = self.node(
                syntax.DynamicCall, target, function, (left, *self._arguments())
            )
        else:
            call = self._call(target, left)
        self.refuse_operator(Binds.ARROW + 1)
        return call

    def _arguments(self) -> tuple[Syntax, ...]:
        return self.read_list(")", self._argument)

    def _argument(self) -> Syntax:
        if self.next_token.text == "?" and self.peek().text in (",", ")"):
            self.needs_xpath3(self.advance())
            return syntax.Placeholder()
        return self.expression(SINGLE)  # type: ignore[no-any-return]

    def _reference(self, name: Token) -> Syntax:
        self.needs_xpath3(self.expect("#"))
        if not self.advance().text.isdecimal() or len(self.token.text) > 9:
            raise self.token.out_of_place("a number of arguments")
        return self._function_item(name, int(self.token.text))

    def _function_item(self, name: Token, arity: int) -> Syntax:
        function = self._function(name, arity, None)
        if isinstance(function, UserFunction):
            return self.node(UserFunctionReference, name, function)
        return self.node(syntax.FunctionReference, name, function, arity)

    def _function(self, name: Token, arity: int, arguments: tuple[Syntax, ...] | None) -> Any:
        uri, local = [part or "" for part in self.resolve(name, self.function_namespace)]
        if self.is_skimming:
            return UserFunction(QName(uri, local), Signature((), ANYTHING), NotImplemented)
        found = None if name.text in RESERVED_NAMES else self.functions.get((uri, local, arity))
        found = found or (self.find and self.find(uri, local, arity, arguments))
        if not found and (arities := [key[2] for key in self.functions if key[:2] == (uri, local)]):
            raise name.fails(f"{truncate(name.text)}() takes {arities[0]} argument(s)")
        return found or self.find_function(name, uri, local, arity)

    def _call(self, name: Token, *first: Syntax) -> Syntax:
        self.expect("(")
        arguments = (*first, *self._arguments())
        if syntax.Placeholder in map(type, arguments):
            function = self._function_item(name, len(arguments))
            return self.node(syntax.DynamicCall, name, function, arguments)
        function = self._function(name, len(arguments), arguments)
        if isinstance(function, Syntax):
            return replace(function, span=(self.start, self.token.end), offset=name.start)
        if isinstance(function, UserFunction):
            return self.node(UserCall, name, function, arguments)
        if function.name == "xs:QName" and self.declared:
            return self.node(syntax.Cast, name, *arguments, "QName", True, self._inner_namespaces())
        if function.name in ("position", "last"):
            return self.node(syntax.FocusNumber, name, f"{function.name}()")
        if arguments and (function.xpath1 or "").startswith("(node-set"):
            self.wants_nodes(arguments[0], f"{function.name}()")
        if function.takes_context_item(len(arguments)) and self.focus is None and arguments:
            # id() looks in each of the documents.
            each = (*arguments, syntax.ContextItem(static_types.ONE_NODE))
            call = self.node(syntax.Call, name, function, each)
            return self.node(syntax.Slash, name, self.context_item(name), call)
        if function.takes_context_item(len(arguments)):
            item = self.context_item(name)
            arguments += (item if function.omitted == "." else self.built_in(name, "string", item),)
        return self.node(syntax.Call, name, function, arguments)
