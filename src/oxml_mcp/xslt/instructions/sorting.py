"""`xsl:sort` and `xsl:perform-sort` (section 13)."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from oxml_mcp.document.characters import SPACE
from oxml_mcp.errors import truncate
from oxml_mcp.serialization.parameters import BOOLEANS
from oxml_mcp.xpath import Fault, Frame, Item, Items, syntax
from oxml_mcp.xpath.compiler.base import Compiler, guarded, rule
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import FOCUS, NOTHING, Inputs, Literal, Syntax
from oxml_mcp.xpath.values.atomic import Atomic
from oxml_mcp.xpath.values.items import describe_all
from oxml_mcp.xpath.values.sorting import sort_keys
from oxml_mcp.xslt.collation import SortKey, collation_key, language_key
from oxml_mcp.xslt.nodes import Instruction
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import STATE

_SETTINGS = {
    "order": "ascending|descending",
    "data-type": "text|number|.+:.+",
    "case-order": "upper-first|lower-first",
    "lang": "([a-zA-Z]{1,8}([-_][a-zA-Z0-9]{1,8})*)?",
    "stable": "|".join(BOOLEANS),
    "collation": ".*",
}


class Key(Instruction):
    """An `xsl:sort` or `xsl:merge-key`."""

    value: Syntax
    names: tuple[str, ...]
    settings: tuple[Syntax, ...]
    is_compatible: bool

    def binds(self, field: str) -> Inputs:
        return FOCUS | {STATE} if field == "value" else NOTHING


class Order(NamedTuple):
    is_descending: bool
    data_type: str
    collation: SortKey | None
    #: As they were written.
    settings: dict[str, str]


def key_of(written: StyleElement, scope: Scope) -> Key:
    value = (
        scope.focused().select_or_content(written) if written.has_value else syntax.ContextItem()
    )
    names = tuple(name for name in _SETTINGS if name in written.attributes)
    settings = tuple(scope.setting(written, name) for name in names)
    try:
        _order(
            {
                n: each.value
                for n, each in zip(names, settings, strict=True)
                if isinstance(each, Literal)
            }
        )
    except Fault as fault:
        if fault.code == "XTDE0030":
            raise written.error("XTSE0020", fault.cause) from None
    return scope.node(Key, written, value, names, settings, written.is_compatible)


def keys_of(sorts: Sequence[StyleElement], scope: Scope) -> tuple[Key, ...]:
    for later in sorts[1:]:
        if "stable" in later.attributes:
            raise later.error("XTSE1017", "only the first key can have `stable`")
    return tuple(key_of(each, scope) for each in sorts)


def _order(settings: dict[str, str]) -> Order:
    for name, text in settings.items():
        if not re.fullmatch(_SETTINGS[name], text := text.strip(SPACE)):
            raise Fault("XTDE0030", f'`{name}` cannot be "{truncate(text)}"')
        settings[name] = text
    collation = None
    if "collation" in settings:
        collation = collation_key(settings["collation"])
    elif settings.get("lang") or "case-order" in settings:
        language = settings.get("lang", "").replace("_", "-")
        collation = language_key(language, settings.get("case-order") == "upper-first")
    is_descending = settings.get("order") == "descending"
    return Order(is_descending, settings.get("data-type", ""), collation, settings)


class CompiledKey:
    def __init__(self, compiler: Compiler, key: Key) -> None:
        self._key, self._values, self._dialect = key, compiler.values(key.value), compiler.dialect
        self._settings = [compiler.compile(each, "single") for each in key.settings]

    def order(self, item: Item, frame: Frame) -> Order:
        values = [each(item, frame) for each in self._settings]
        try:
            return _order(dict(zip(self._key.names, values, strict=True)))
        except FAILURES as error:
            raise located(error, self._key.offset) from None

    def value(self, item: Item, frame: Frame) -> Atomic:
        values = self._values(item, frame)
        if len(values) > 1 and not self._key.is_compatible:
            cause = f"a sort key must be one value, not {describe_all(values)}"
            raise located(Fault("XTTE1020", cause), self._key.offset)
        return values[0] if values else None

    def ranks(self, values: Items, order: Order, frame: Frame) -> Sequence[Any]:
        """Sort keys that Python can compare. Empty keys come first, and then NaN."""
        dialect, kind = self._dialect, order.data_type or "text" * self._key.is_compatible
        if kind == "number":
            values = [dialect.number(value, frame.context.notes) for value in values]
        elif kind == "text":
            values = ["" if value is None else dialect.format_atomic(value) for value in values]
        present = [value for value in values if value is not None]
        if all(isinstance(value, str) for value in present):
            keys = list(map(order.collation, present)) if order.collation else present
        else:
            try:
                keys = sort_keys(present, None, None) if present[1:] else [0]  # type: ignore[assignment]
            except FAILURES as error:
                raise located(error, self._key.offset) from None
        if len(present) == len(values) and None not in keys:
            return keys
        ranks = iter([(1,) if each is None else (2, each) for each in keys])
        return [(0,) if value is None else next(ranks) for value in values]


def sorted_places(columns: Sequence[tuple[Sequence[Any], Order]], size: int) -> list[int]:
    places = list(range(size))
    # Each sort is stable, so the first key goes last.
    for ranks, order in reversed(columns):
        places.sort(key=ranks.__getitem__, reverse=order.is_descending)
    return places


def sorter(
    compiler: Compiler, keys: Sequence[Key]
) -> Callable[[Item, Frame, Items, Sequence[Any] | None], list[int]]:
    """A function from the items (and their states, for groups) to their sorted indexes."""
    compiled = [CompiledKey(compiler, key) for key in keys]

    def sort(item: Item, frame: Frame, items: Items, states: Sequence[Any] | None) -> list[int]:
        inner, columns = frame.with_variables(frame.variables.copy()), []
        inner.size = len(items)
        for key in compiled:
            order, values = key.order(item, frame), []
            for inner.position, each in enumerate(items, 1):
                if states:
                    inner.variables[STATE] = states[inner.position - 1]
                values.append(key.value(each, inner))
            columns.append((key.ranks(values, order, frame), order))
        return sorted_places(columns, len(items))

    return sort


class Sorted(Instruction):
    select: Syntax
    keys: tuple[Key, ...]

    def _type(self) -> StaticType:
        return self.select.type._replace(order=None)

    def _inputs(self) -> Inputs:
        # A key binds STATE only when it sorts groups. Here it reads the enclosing state.
        return super()._inputs().union(*({STATE} & key.value.inputs for key in self.keys))


def with_sorting(select: Syntax, sorts: Sequence[StyleElement], scope: Scope) -> Syntax:
    return scope.node(Sorted, sorts[0], select, keys_of(sorts, scope)) if sorts else select


@instruction("perform-sort")
def _perform_sort(written: StyleElement, scope: Scope) -> Syntax:
    sorts, content = written.leading("sort")
    if not sorts:
        raise written.error("XTSE0010", "it needs an <xsl:sort>")
    return with_sorting(scope.select_or_content(written, content), sorts, scope)


@rule(Sorted, "items")
def _sorted(compiler: Compiler, node: Sorted) -> Evaluate[Items]:
    select, sort = compiler.compile(node.select, "items"), sorter(compiler, node.keys)

    def evaluate(item: Item, frame: Frame) -> Items:
        items = select(item, frame)
        return [items[place] for place in sort(item, frame, items, None)]

    return guarded(evaluate, node)
