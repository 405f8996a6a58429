"""Parses and compiles the XPath in a stylesheet, and traces an error back to its element."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple

from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.limits import MIB, Limits
from oxml_mcp.xpath import StaticContext, syntax
from oxml_mcp.xpath.client import (
    environment_of,
    new_compiler,
    parse_expression,
    parse_type,
)
from oxml_mcp.xpath.compiler.base import Compiler, Form, push_rule, rule
from oxml_mcp.xpath.context import Environment, Evaluate
from oxml_mcp.xpath.dialects import XPATH_31, Dialect, PairTest, XPath1
from oxml_mcp.xpath.static_context import DecimalFormat
from oxml_mcp.xpath.static_types import ONE_ITEM, StaticType
from oxml_mcp.xpath.syntax import CURRENT, FOCUS, ROOT, Syntax, Variable
from oxml_mcp.xpath.values.atomic import NUMBERS, Atomic, Number, Untyped
from oxml_mcp.xpath.values.comparing import COMPARISONS, ORDERINGS, compare_generally
from oxml_mcp.xpath.values.types import SequenceType
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.source import StyleElement

LONGEST_EXPRESSION = MIB  # whole code lists are written into tests
#: What changes from one run of a template to the next, besides its variables.
EACH_ITEM = (FOCUS - {ROOT}) | {CURRENT}

_TEMPLATE_MARK = re.compile(r"\{\{|\}\}|[{}]")
_EXPRESSION_MARK = re.compile(r"""'[^']*'|"[^"]*"|\(:|[{}]""")
_COMMENT_MARK = re.compile(r"\(:|:\)")

#: Takes the expression's element, followed by the arguments of `parse_expression`'s `find`.
Find = Callable[[StyleElement, str, str, int, Any], Any]


class Compatible(XPath1):
    """XPath 1.0's conversions, in a grammar that also has integers (section 3.9)."""

    def literal(self, numeral: str) -> Number:
        return int(numeral) if numeral.isdecimal() and len(numeral) < 16 else float(numeral)

    @staticmethod
    def format_atomic(value: Atomic) -> str:
        """A fraction has 15 digits, as in libxslt and so in browsers: 0.1 + 0.2 is 0.3."""
        if type(value) is float and not value.is_integer():
            value = float(f"{value:.15g}")
        return XPath1.format_atomic(value)

    def pair_test(self, symbol: str, place: Any, namespaces: Mapping[str, str]) -> PairTest:
        """Dates and the other later types compare as they do in XPath 3.1."""
        test, compare = super().pair_test(symbol, place, namespaces), COMPARISONS[symbol]

        def holds(left: Atomic, right: Atomic, notes: Any) -> bool:
            if symbol not in ORDERINGS and type(left) in _TEXTS and type(right) in _TEXTS:
                return compare(left, right)
            if symbol in ORDERINGS or not {type(left), type(right)}.isdisjoint(_CONVERTING):
                return test(left, right, notes)
            return compare_generally(symbol, left, right, namespaces)

        return holds


_CONVERTING = NUMBERS | {bool}
_TEXTS = (str, Untyped)
COMPATIBLE = Compatible()


class Site(NamedTuple):
    """What the expressions of all the elements with the same namespaces and version share."""

    static: StaticContext
    dialect: Dialect
    environment: Environment


class WithScope(Syntax):
    """A call that needs all the local variables. The parser fills them in."""

    names: tuple[str, ...]
    values: tuple[Syntax, ...]


class InEnvironment(Syntax):
    """An expression whose namespaces or version differ from those of the template around it."""

    operand: Syntax
    environment: Environment

    def _type(self) -> StaticType:
        return self.operand.type


@rule(InEnvironment)
def _in_environment(compiler: Compiler, node: InEnvironment, form: Form) -> Evaluate[Any]:
    return compiler.within(node.environment).compile(node.operand, form)


@push_rule(InEnvironment)
def _push_in_environment(compiler: Compiler, node: InEnvironment) -> Any:
    return compiler.within(node.environment).push(node.operand)


class Expressions:
    """Each element and expression has its own range of offsets, so an offset tells the place."""

    def __init__(self, limits: Limits, variables: Container[str], find: Find) -> None:
        self.limits, self._variables, self._find = limits, variables, find
        self.decimal_formats: dict[str, DecimalFormat] = {}
        self.slots = count()
        self._sites: dict[object, tuple[object, Site]] = {}
        self._offsets: list[int] = [1]
        self._places: list[tuple[StyleElement, str]] = []

    @cached_property
    def environment(self) -> Environment:
        return environment_of(StaticContext(limits=self.limits), XPATH_31, output=XsltOutput)

    @cached_property
    def _compiler(self) -> Compiler:
        return new_compiler(self.environment)

    def compiler(self, written: StyleElement) -> Compiler:
        return self._compiler.within(self.site(written).environment)

    def site(self, written: StyleElement) -> Site:
        inherited, namespaces = written.inherited, written.namespaces
        key = id(namespaces), inherited.default_namespace, inherited.base, written.is_compatible
        if key not in self._sites:
            self._sites[key] = namespaces, self.new_site(written, partial(self._find, written))
        return self._sites[key][1]

    def new_site(self, written: StyleElement, find: Callable[..., Any], **changes: Any) -> Site:
        static = StaticContext(
            # "#default" can never be a real prefix. element-available() needs this namespace.
            {
                **written.namespaces,
                "": written.inherited.default_namespace,
                "#default": written.namespaces.get("", ""),
            },
            "1.0" if written.module.is_xpath1 and written.is_compatible else "3.1",
            self._variables,
            limits=self.limits,
            expression_bytes=LONGEST_EXPRESSION,
            base_uri=written.inherited.base,
            decimal_formats=self.decimal_formats,
        )
        static = replace(static, **changes) if changes else static
        dialect = COMPATIBLE if written.is_compatible else XPATH_31
        return Site(static, dialect, environment_of(static, dialect, find=find, output=XsltOutput))

    def mark(self, written: StyleElement, text: str = "") -> int:
        """The first offset for an element, or for an expression in it."""
        self._places.append((written, text))
        self._offsets.append(self._offsets[-1] + len(text) + 1)
        return self._offsets[-2]

    def place(self, offset: int | None) -> tuple[StyleElement, str] | None:
        """The element, and the expression with a caret below it."""
        index = bisect_right(self._offsets, offset or 0) - 1
        if not offset or not 0 <= index < len(self._places):
            return None
        written, text = self._places[index]
        return written, text and ExpressionError("", text, offset - self._offsets[index]).excerpt

    def parse(
        self,
        written: StyleElement,
        text: str,
        scope: Mapping[str, Variable],
        focus: StaticType = ONE_ITEM,
    ) -> Syntax:
        """Leaves `current()` unbound: see `with_current`."""
        static, dialect, _ = self.site(written)
        offset = self.mark(written, text)

        def find(uri: str, local: str, arity: int, arguments: Any) -> Any:
            found = self._find(written, uri, local, arity, arguments)
            if isinstance(found, WithScope):
                return replace(found, names=tuple(scope), values=tuple(scope.values()))
            return Variable(CURRENT, focus) if isinstance(found, Variable) else found

        try:
            return parse_expression(
                text,
                static,
                dialect,
                scope=scope,
                slots=self.slots,
                focus=focus,
                offset=offset,
                find=find,
            )
        except ExpressionError as error:
            raise _incorrect(written, error) from None

    def sequence_type(self, written: StyleElement) -> SequenceType | None:
        text = written.get("as")
        try:
            return None if text is None else parse_type(text, self.site(written).static)
        except ExpressionError as error:
            raise _incorrect(written, error) from None

    def compile(
        self, written: StyleElement, tree: Syntax, form: Form, invariant: Container[Any] = ()
    ) -> Evaluate[Any]:
        """Compiles a standalone expression that is evaluated for many context items."""
        return self.compiler(written).compile(self._optimized(tree, invariant), form)

    def values(self, written: StyleElement, tree: Syntax) -> Evaluate[Any]:
        return self.compiler(written).values(self._optimized(tree))

    def push(self, written: StyleElement, tree: Syntax, invariant: Container[Any] = ()) -> Any:
        """The variables in `invariant` are mostly the same from one run of it to the next."""
        return self.compiler(written).push(self._optimized(tree, invariant))

    def _optimized(self, tree: Syntax, invariant: Container[Any] = ()) -> Syntax:
        if type(tree) in syntax.LEAVES:
            return tree
        own = {
            slot for slot in syntax.reads(tree) if isinstance(slot, int) and slot not in invariant
        }
        return self._compiler.prepared(tree, EACH_ITEM | own)

    def cache_for(self, written: StyleElement, *trees: Syntax) -> Evaluate[dict[Any, Any]]:
        """Gives the same dict during a run, for as long as the trees' variables are the same."""
        read = frozenset[Any]().union(*map(syntax.reads, trees))
        inputs = frozenset(slot for slot in read if isinstance(slot, int) or slot[0] == "$")
        return self.compiler(written).memoized(inputs, lambda item, frame: {})


def with_current(tree: Syntax) -> Syntax:
    """An outermost expression, in which `current()` is the context item that it starts with."""
    if CURRENT not in syntax.reads(tree):
        return tree
    bind = syntax.Let(CURRENT, syntax.ContextItem(offset=tree.offset))
    return syntax.Flwor((bind,), tree, offset=tree.offset)


def _incorrect(written: StyleElement, error: ExpressionError) -> Exception:
    return written.error(
        getattr(error, "code", None) or "XPST0003", error.cause.removesuffix("."), error.excerpt
    )


def template_parts(written: StyleElement, text: str) -> Iterator[tuple[str, bool]]:
    """The fixed parts and the expressions of a value template, each with whether it is one."""
    done = 0
    while mark := _TEMPLATE_MARK.search(text, done):
        yield text[done : mark.start()] + mark[0][1:], False
        done = mark.end()
        if mark[0] == "}":
            raise written.error("XTSE0370", f'in "{truncate(text)}", write `}}` as `}}}}`')
        if mark[0] == "{":
            end, is_empty = _expression_end(text, done)
            if end < 0:
                raise written.error("XTSE0350", f'in "{truncate(text)}", a `{{` is never closed')
            yield ("", False) if is_empty else (text[done:end], True)
            done = end + 1
    yield text[done:], False


def _expression_end(text: str, start: int) -> tuple[int, bool]:
    """The place of the closing brace, and whether only comments and space come before it."""
    depth, comments, is_empty = 1, 0, True
    while mark := (_COMMENT_MARK if comments else _EXPRESSION_MARK).search(text, start):
        if not comments and (text[start : mark.start()].strip() or mark[0] not in ("(:", "}")):
            is_empty = False
        comments += (mark[0] == "(:") - (mark[0] == ":)")
        depth += (mark[0] == "{") - (mark[0] == "}")
        if not depth:
            return mark.start(), is_empty
        start = mark.end()
    return -1, False
