"""`xsl:number` (section 12). Nodes are counted once for each tree or parent, and then looked up."""

from __future__ import annotations

import math
import re
from bisect import bisect_left, bisect_right
from decimal import Decimal
from functools import lru_cache
from typing import Any

from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.document.nodes import Attribute, Namespace, Node, children
from oxml_mcp.errors import truncate
from oxml_mcp.xpath import Fault, Frame, Item, static_types, syntax
from oxml_mcp.xpath.axes import AXES, expanded_name
from oxml_mcp.xpath.compiler.base import Compiler, guarded, rule
from oxml_mcp.xpath.constructors import TextConstructor
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import Inputs, Syntax
from oxml_mcp.xpath.values.items import NODES, describe_all, kind_of
from oxml_mcp.xslt.number_formats import NumberFormat
from oxml_mcp.xslt.patterns import Pattern, nodes_like
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement

#: With their defaults, and the values that they may have.
_SETTINGS = {
    "format": ("1", "(?s:.*)"),
    "grouping-separator": ("", "(?s:.?)"),
    "grouping-size": ("0", r"\s*[+-]?[0-9]{1,9}\s*"),
    "ordinal": ("", ".*"),
    "start-at": ("1", r"\s*-?[0-9]{1,99}(\s+-?[0-9]{1,99})*\s*"),
    "letter-value": ("traditional", r"\s*(alphabetic|traditional)\s*"),
    "lang": ("", r"\s*([a-zA-Z]{1,8}([-_][a-zA-Z0-9]{1,8})*)?\s*"),
}


class Number(Syntax):
    #: The numbers, or with `level` the node to number.
    operand: Syntax
    level: str | None
    count: Pattern | None
    start: Pattern | None
    #: Gives a cache that stays valid while the patterns' variables are unchanged.
    cache: Evaluate[dict[Any, Any]]
    settings: tuple[Syntax, ...]
    is_compatible: bool

    def _type(self) -> StaticType:
        return static_types.STRING

    def _inputs(self) -> Inputs:
        return (
            super()._inputs().union(*(each.variables for each in (self.count, self.start) if each))
        )


@instruction("number")
def _number(written: StyleElement, scope: Scope) -> Syntax:
    value = scope.optional(written, "value")
    if value and written.attributes.keys() & {"select", "level", "count", "from"}:
        raise written.error("XTSE0975", "`value` excludes `select`, `level`, `count` and `from`")
    count, start = (
        scope.pattern(written, name) if name in written.attributes else None
        for name in ("count", "from")
    )
    operand = value or scope.optional(written, "select") or scope.node(syntax.ContextItem, written)
    number = scope.node(
        Number,
        written,
        operand,
        None if value else written.token("level") or "single",
        count,
        start,
        scope.program.expressions.cache_for(written, *(p.tree for p in (count, start) if p)),
        tuple(scope.setting(written, name, default) for name, (default, _) in _SETTINGS.items()),
        written.is_compatible,
    )
    return TextConstructor(number)


@rule(Number, "single")
def _compile_number(compiler: Compiler, node: Number) -> Evaluate[str]:
    settings = [compiler.compile(each, "single") for each in node.settings]
    operand = (
        compiler.compile(node.operand, "items") if node.level else compiler.values(node.operand)
    )

    def evaluate(item: Item, frame: Frame) -> str:
        items = operand(item, frame)
        picture, starts = _format(*[each(item, frame) for each in settings])
        if node.level:
            if len(items) != 1 or type(items[0]) not in NODES:
                raise Fault("XTTE1000", f"only one node has a place, not {describe_all(items)}")
            numbers = _Counter(node, items[0], frame).numbers()
        else:
            numbers = []
            for value in (items[:1] or [None]) if node.is_compatible else items:
                is_exact = isinstance(value, int | Decimal) and not isinstance(value, bool)
                number = value if is_exact else compiler.dialect.number(value, frame.context.notes)
                if not (is_exact or math.isfinite(number)) or number < -0.5:
                    if node.is_compatible:
                        return compiler.dialect.format_atomic(number)
                    raise Fault("XTDE0980", f"{describe_all([value])} is not a count")
                numbers.append(math.floor(number * 2 + 1) // 2)
        offsets = [*starts, *starts[-1:] * len(numbers)]
        return picture.write([n + start - 1 for n, start in zip(numbers, offsets, strict=False)])

    return guarded(evaluate, node)


@lru_cache(256)
def _format(*values: str) -> tuple[NumberFormat, list[int]]:
    for (name, (_, allowed)), value in zip(_SETTINGS.items(), values, strict=True):
        if not re.fullmatch(allowed, value):
            raise Fault("XTDE0030", f'`{name}` cannot be "{truncate(value)}"')
    picture, separator, size, ordinal, starts, *_ = values
    is_ordinal = ordinal.strip(SPACE) not in ("", "no", "false", "0")
    return NumberFormat(picture, separator, int(size), ordinal=is_ordinal), [
        *map(int, words(starts))
    ]


class _Counter:
    def __init__(self, number: Number, node: Node, frame: Frame) -> None:
        self._number, self._node, self._frame = number, node, frame
        self._document = frame.context.document_of(node)
        #: Without `count`, nodes of the same kind and name are counted.
        self._like = None if number.count else (kind_of(node), expanded_name(node))
        if number.count:
            frame.variables[syntax.CURRENT] = [node]
        self._known = number.cache(node, frame)

    def numbers(self) -> list[int]:
        if self._number.level == "any":
            return self._in_tree()
        start, counted = self._number.start, []
        for ancestor in AXES["ancestor-or-self"](self._document, self._node):
            if self._counts(ancestor):
                counted.append(ancestor)
            if start and start.matches(ancestor, self._frame):
                break
            if counted and self._number.level == "single":
                break
        return [self._among_siblings(each) for each in reversed(counted)]

    def _counts(self, node: Node) -> bool:
        if count := self._number.count:
            return count.matches(node, self._frame)
        return (kind_of(node), expanded_name(node)) == self._like

    def _among_siblings(self, node: Node) -> int:
        parent = self._document.parent(node)
        if parent is None or isinstance(node, Attribute | Namespace):
            return 1
        if (parent, self._like) not in self._known:
            siblings = [each for each in children(parent) if self._counts(each)]
            self._known[parent, self._like] = {each: at for at, each in enumerate(siblings, 1)}
        return self._known[parent, self._like][node]  # type: ignore[no-any-return]

    def _in_tree(self) -> list[int]:
        document, node, count, start = (
            self._document,
            self._node,
            self._number.count,
            self._number.start,
        )
        if (document, self._like) not in self._known:
            counted = count.select(document, self._frame) if count else nodes_like(document, node)
            starts = start.select(document, self._frame) if start else ()
            self._known[document, self._like] = [
                [document.order_key(each) for each in nodes if self._is_before(each, is_counted)]
                for nodes, is_counted in ((counted, True), (starts, False))
            ]
        places, beginnings = self._known[document, self._like]
        here = document.order_key(node)
        begun = bisect_right(beginnings, here)
        total = bisect_right(places, here) - (begun and bisect_left(places, beginnings[begun - 1]))
        total += isinstance(node, Attribute | Namespace) and self._counts(node)
        return [total] if total else []

    def _is_before(self, node: Node, is_counted: bool) -> bool:
        """Whether it can be on another node's preceding or ancestor axis, and is counted."""
        is_like = not is_counted or self._like is None or self._counts(node)
        return is_like and not isinstance(node, Attribute | Namespace)
