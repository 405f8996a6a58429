"""Turns the parser's tokens into `syntax`, and finds every error that XPath 1.0 can have."""

from __future__ import annotations

from collections.abc import Container, Mapping
from difflib import get_close_matches
from typing import cast

from elementpath import XPathToken

from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.limits import EXPRESSION_DEPTH
from oxml_mcp.xpath.items import NameUse, UnboundPrefixError, too_deep
from oxml_mcp.xpath.v1.axes import AXES
from oxml_mcp.xpath.v1.functions import FUNCTIONS, NEEDS_NODES
from oxml_mcp.xpath.v1.lexer import GrammarError
from oxml_mcp.xpath.v1.parser import syntax_tree
from oxml_mcp.xpath.v1.syntax import (
    ANY_DEPTH,
    ANY_NODE,
    CONTEXT_NODE,
    Arithmetic,
    Call,
    Comparison,
    Constant,
    Expression,
    Filter,
    Kind,
    Logic,
    NodeTest,
    Path,
    Root,
    Step,
    Union,
    type_of,
)

_ARITHMETIC = frozenset({"+", "-", "*", "div", "mod"})
_NODE_TYPES = frozenset({"node", "text", "comment", "processing-instruction"})
_PRINCIPAL_KINDS: Mapping[str, Kind] = {"attribute": "attribute", "namespace": "namespace"}
_ABBREVIATIONS = {".": Step("self", ANY_NODE), "..": Step("parent", ANY_NODE)}


def read_expression(source: str, namespaces: Mapping[str, str]) -> tuple[Expression, list[NameUse]]:
    lowering = _Lowering(source, namespaces)
    with syntax_tree(source) as root:
        expression = lowering.expression(root)
    # Raised last, because it says that the expression is XPath 1.0 in every other way.
    if lowering.unbound:
        raise lowering.unbound[0]
    return expression, lowering.names


class _Lowering:
    def __init__(self, source: str, namespaces: Mapping[str, str]) -> None:
        self._source = source
        self._namespaces = namespaces
        self.names: list[NameUse] = []
        self.unbound: list[UnboundPrefixError] = []

    def expression(self, token: XPathToken) -> Expression:
        symbol = token.symbol
        if symbol == "/" or _is_step(token):
            return self._path(token)
        if symbol == "(string)":
            return Constant(_text(token)[1:-1])
        if symbol == "(float)":
            return Constant(float(_text(token)))
        if symbol == "(":
            return self.expression(token[0])
        if symbol == "(call)":
            return self._call(token)
        if symbol == "-" and len(token) == 1:
            return Arithmetic(("*",), (Constant(-1.0), self.expression(token[0])))
        return self._operation(token)

    def _operation(self, token: XPathToken) -> Expression:
        symbol = token.symbol
        first, links = _chain(token, _ARITHMETIC if symbol in _ARITHMETIC else {symbol})
        operands = [first, *(link[1] for link in links)]
        if symbol == "|":
            return Union(tuple([self._nodes(operand, "`|`") for operand in operands]))
        if symbol == "[":
            if first.symbol == "/":
                raise self._ungrammatical("expected a name before `[`.", links[0])
            return Filter(self._nodes(first, "a predicate"), self._expressions(operands[1:]))
        values = self._expressions(operands)
        if symbol in _ARITHMETIC:
            return Arithmetic(tuple(link.symbol for link in links), values)
        if symbol in ("and", "or"):
            return Logic(symbol, values)
        if len(links) > EXPRESSION_DEPTH:
            raise too_deep()
        result = values[0]
        for link, value in zip(links, values[1:], strict=True):
            result = Comparison(_text(link), result, value)
        return result

    def _expressions(self, tokens: list[XPathToken]) -> tuple[Expression, ...]:
        return tuple([self.expression(token) for token in tokens])

    def _nodes(self, token: XPathToken, user: str) -> Expression:
        expression = self.expression(token)
        if type_of(expression) != "node-set":
            raise self._error(f"{user} needs nodes, but this is a {type_of(expression)}.", token)
        return expression

    def _call(self, token: XPathToken) -> Call:
        name = _text(token)
        function = FUNCTIONS.get(name)
        if function is None:
            close = get_close_matches(name, FUNCTIONS, n=1, cutoff=0.8)
            advice = f"Did you mean {close[0]}()?" if close else 'Try `xpath_version` "auto".'
            raise self._error(f"XPath 1.0 has no function {truncate(name)}(). {advice}", token)
        if not function.accepts(len(token)):
            given = f"{len(token)} argument{'' if len(token) == 1 else 's'}"
            raise self._error(f"{name}{function.signature} cannot take {given}.", token)
        arguments = [
            self._nodes(argument, f"{name}()")
            if wanted in NEEDS_NODES
            else self.expression(argument)
            for argument, wanted in zip(token, function.wants(len(token)), strict=True)
        ]
        if function.parameters and not arguments:
            arguments = [CONTEXT_NODE]
        return Call(name, tuple(arguments), function.returns)

    def _path(self, token: XPathToken) -> Expression:
        first, links = _chain(token, {"/"})
        start: Expression | None = None
        steps: list[Step] = []
        if first.symbol == "/":
            if links and not first:
                raise self._ungrammatical("expected a name between the slashes.", links[0])
            start = Root()
            links = [first, *links] if first else []
        elif _is_step(first):
            steps.append(self._step(first))
        else:
            start = self._nodes(first, "`/`")
        for link in links:
            if link.value == "//":
                steps.append(ANY_DEPTH)
            steps.append(self._step(link[-1]))
        return Path(start, tuple(step for step in steps if step != _ABBREVIATIONS["."]))

    def _step(self, token: XPathToken) -> Step:
        test, links = _chain(token, {"["})
        if test.symbol in _ABBREVIATIONS:
            if links:
                spelled = f"{_ABBREVIATIONS[test.symbol].axis}::node()"
                cause = f"in XPath 1.0 `{test.symbol}` takes no predicate. Write {spelled}[…]."
                raise self._error(cause, links[0])
            return _ABBREVIATIONS[test.symbol]
        axis = "child"
        if test.symbol == "(axis)":
            axis = "attribute" if test.value == "@" else _text(test)
            if axis not in AXES:
                close = get_close_matches(axis, AXES, n=1, cutoff=0)[0]
                cause = f"there is no axis `{truncate(axis)}`. Did you mean `{close}`?"
                raise self._ungrammatical(cause, test)
            test = test[0]
        node_test = self._node_test(test, _PRINCIPAL_KINDS.get(axis, "element"))
        return Step(axis, node_test, self._expressions([link[1] for link in links]))

    def _node_test(self, token: XPathToken, principal: Kind) -> NodeTest:
        text = _text(token)
        if token.symbol == "(name)":
            return self._name_test(token, principal)
        if token.symbol != "(call)" or text not in _NODE_TYPES:
            cause = "an XPath 1.0 step must be a name, `*` or a node type such as text()."
            raise self._error(cause, token)
        if not token:
            return NodeTest(cast(Kind, text))
        if text == "processing-instruction" and [part.symbol for part in token] == ["(string)"]:
            return NodeTest("processing-instruction", local=_text(token[0])[1:-1])
        raise self._error(f"{text}() does not take this argument.", token[-1])

    def _name_test(self, token: XPathToken, kind: Kind) -> NodeTest:
        prefix, _, local = _text(token).rpartition(":")
        if prefix and prefix not in self._namespaces and not self.unbound:
            self.unbound.append(UnboundPrefixError(prefix, self._source, token.span[0]))
        uri = self._namespaces.get(prefix, "") if prefix or kind == "element" else ""
        if local == "*":
            return NodeTest(kind, uri if prefix else None)
        if kind != "namespace":
            self.names.append(NameUse(uri, local, kind == "attribute", *token.span))
        return NodeTest(kind, uri, local)

    def _error(self, cause: str, token: XPathToken) -> ExpressionError:
        return ExpressionError(cause, self._source, token.span[0])

    def _ungrammatical(self, cause: str, token: XPathToken) -> GrammarError:
        return GrammarError(cause, self._source, token.span[0])


def _text(token: XPathToken) -> str:
    return str(token.value)


def _chain(token: XPathToken, symbols: Container[str]) -> tuple[XPathToken, list[XPathToken]]:
    """The first operand of a chain like `a+b-c`, and its operators. Long ones need no recursion."""
    links = []
    while token.symbol in symbols and len(token) == 2:
        links.append(token)
        token = token[0]
    return token, links[::-1]


def _is_step(token: XPathToken) -> bool:
    test, _ = _chain(token, {"["})
    if test.symbol == "(call)":
        return test.value in _NODE_TYPES
    return test.symbol in ("(name)", "(axis)", ".", "..")
