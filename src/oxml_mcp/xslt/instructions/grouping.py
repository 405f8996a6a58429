"""`xsl:for-each-group` (section 14)."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from oxml_mcp.errors import LimitError
from oxml_mcp.xpath import Fault, Frame, Item, Items, Untyped, syntax
from oxml_mcp.xpath.compiler.base import Compiler, push_rule
from oxml_mcp.xpath.faults import FAILURES
from oxml_mcp.xpath.syntax import FOCUS, NOTHING, Inputs, Syntax
from oxml_mcp.xpath.values.items import describe_all
from oxml_mcp.xslt.collation import collation_key
from oxml_mcp.xslt.instructions.iteration import loop_frame
from oxml_mcp.xslt.instructions.sorting import Key, keys_of, sorter
from oxml_mcp.xslt.keys import equality_key
from oxml_mcp.xslt.nodes import Instruction
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.patterns import Pattern
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import STATE, Push, State
from oxml_mcp.xslt.transformation import with_item

_METHODS = ("group-by", "group-adjacent", "group-starting-with", "group-ending-with")
#: Each group's items, and its key if it has one.
Groups: TypeAlias = list[tuple[list[Item], Items | None]]


class ForEachGroup(Instruction):
    select: Syntax
    method: str
    key: Syntax | None
    pattern: Pattern | None
    is_composite: bool
    collation: Syntax | None
    sorts: tuple[Key, ...]
    body: Syntax

    def binds(self, field: str) -> Inputs:
        return FOCUS | {STATE} if field == "body" else FOCUS if field == "key" else NOTHING

    def _inputs(self) -> Inputs:
        return super()._inputs() | (self.pattern.variables if self.pattern else NOTHING)


@instruction("for-each-group")
def _for_each_group(written: StyleElement, scope: Scope) -> Syntax:
    methods = [method for method in _METHODS if method in written.attributes]
    if len(methods) != 1:
        raise written.error("XTSE1080", f"it needs exactly one of {', '.join(_METHODS)}")
    has_key, (sorts, content) = methods[0] in _METHODS[:2], written.leading("sort")
    if not has_key and written.attributes.keys() & {"collation", "composite"}:
        raise written.error("XTSE1090", "`collation` and `composite` need a grouping key")
    select = scope.expression(written)
    inner = scope.focused(select.type)
    return scope.node(
        ForEachGroup,
        written,
        select,
        methods[0],
        inner.expression(written, methods[0]) if has_key else None,
        None if has_key else scope.pattern(written, methods[0]),
        written.flag("composite"),
        scope.setting(written, "collation"),
        keys_of(sorts, scope),
        inner.body(written, content),
    )


@push_rule(ForEachGroup)
def _push_groups(compiler: Compiler, node: ForEachGroup) -> Push:
    select, body = compiler.compile(node.select, "items"), compiler.push(node.body)
    split = _by_pattern(node) if node.pattern else _by_key(compiler, node)
    sort = sorter(compiler, node.sorts) if node.sorts else None

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        try:
            groups = split(item, frame, select(item, frame))
            inner, outer = loop_frame(frame, len(groups))
            states: list[Any] = [State(*outer[:3], *group, outer.captured) for group in groups]
            firsts = [items[0] for items, _ in groups]
            for place in sort(item, frame, firsts, states) if sort else range(len(groups)):
                inner.position += 1
                item, inner.variables[STATE] = firsts[place], states[place]
                body(item, inner, out)
        except (*FAILURES, LimitError) as error:
            raise with_item(error, node.offset, item) from None

    return run


def _by_pattern(node: ForEachGroup) -> Callable[[Item, Frame, Items], Groups]:
    pattern, is_start = node.pattern, node.method == "group-starting-with"
    assert pattern

    def split(item: Item, frame: Frame, items: Items) -> Groups:
        groups: Groups = []
        has_ended = True
        for each in items:
            matches = pattern.matches(each, frame)
            if has_ended or (is_start and matches):
                groups.append(([], None))
            groups[-1][0].append(each)
            has_ended = matches and not is_start
        return groups

    return split


def _by_key(compiler: Compiler, node: ForEachGroup) -> Callable[[Item, Frame, Items], Groups]:
    assert node.key
    values_of, is_adjacent = compiler.values(node.key), node.method == "group-adjacent"
    collation = compiler.compile(node.collation or syntax.Concatenation(()), "single")

    def split(item: Item, frame: Frame, items: Items) -> Groups:
        fold = None if (uri := collation(item, frame)) is None else collation_key(uri.strip())
        groups: Groups = []
        # Each group, and the position of the latest item that it got.
        known: dict[Hashable, list[Any]] = {}
        inner = frame.over(len(items))
        for inner.position, each in enumerate(items, 1):
            values = values_of(each, inner)
            if is_adjacent and len(values) != 1 and not node.is_composite:
                raise Fault("XTTE1100", f"the key must be one value, not {describe_all(values)}")
            for key in [values] if node.is_composite else values:
                if node.is_composite:
                    identity: Hashable = tuple(equality_key(value, fold) for value in key)
                else:
                    identity = key if type(key) is Untyped and not fold else equality_key(key, fold)
                if (group := known.get(identity)) is None:
                    if is_adjacent:
                        known.clear()
                    parts = key if node.is_composite else [key]
                    groups.append(([each], [str(v) if type(v) is Untyped else v for v in parts]))
                    known[identity] = [groups[-1][0], inner.position]
                elif group[1] != inner.position:
                    group[0].append(each)
                    group[1] = inner.position
        return groups

    return split
