"""Items as Python's own values, and back."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.document.nodes import Node
from oxml_mcp.errors import ArgumentError
from oxml_mcp.json_text import too_deep
from oxml_mcp.limits import JSON_DEPTH
from oxml_mcp.xpath.values.atomic import TYPE_NAMES, Untyped, format_atomic, within_digits
from oxml_mcp.xpath.values.casting import cast
from oxml_mcp.xpath.values.comparing import map_key
from oxml_mcp.xpath.values.items import NODES, Array, FunctionItem, Item, Items, Map
from oxml_mcp.xpath.values.temporal import seconds_in

_MOMENTS: dict[str, Any] = {
    "dateTime": datetime.datetime,
    "date": datetime.date,
    "time": datetime.time,
}


def is_node(item: Item) -> bool:
    return type(item) in NODES


def to_python(item: Item, wrap_node: Callable[[Node], Any], depth: int = 0) -> Any:
    """A value that Python has no type for, such as a month or a year BCE, becomes its text."""

    def sequence(items: Items) -> Any:
        values = [to_python(each, wrap_node, depth + 1) for each in items]
        return values if len(values) > 1 else values[0] if values else None

    if depth > JSON_DEPTH:
        raise too_deep()
    if type(item) in NODES:
        return wrap_node(item)
    if isinstance(item, Map):
        return {to_python(key, wrap_node): sequence(value) for key, value in item.items()}
    if isinstance(item, Array):
        return list(map(sequence, item.members))
    if isinstance(item, FunctionItem):
        return str(item)
    cls: Any
    for cls in (bool, int, float, Decimal, str, bytes):
        if isinstance(item, cls):
            return cls(item)
    name = TYPE_NAMES[type(item)]
    if name == "dayTimeDuration":
        return datetime.timedelta(microseconds=int(item.seconds * 10**6))
    if name in _MOMENTS and 1 <= item.year <= datetime.MAXYEAR:
        return _MOMENTS[name].fromisoformat(format_atomic(item)[: 10 if name == "date" else None])
    return format_atomic(item)


def json_variables(given: Mapping[str, Any]) -> dict[str, Items]:
    """As `from_python`, but a number is the decimal that was written."""

    def exact(value: Any, depth: int = 0) -> Any:
        if depth > JSON_DEPTH:
            raise too_deep()
        if isinstance(value, dict):
            return {key: exact(each, depth + 1) for key, each in value.items()}
        if isinstance(value, list):
            return [exact(each, depth + 1) for each in value]
        return Decimal(repr(value)) if isinstance(value, float) else value

    return {name.removeprefix("$"): from_python(value) for name, value in exact(given).items()}


def from_python(value: Any, unwrap_node: Callable[[Any], Node | None] = lambda _: None) -> Items:
    """A list or a tuple is a sequence. A `str` is untyped, as a document's text is."""
    if value is None:
        return []
    if (node := unwrap_node(value)) is not None:
        return [node]
    if isinstance(value, list | tuple | set | frozenset | range):
        return [item for each in value for item in from_python(each, unwrap_node)]
    if isinstance(value, Mapping):
        keys = [str(k) if type(k := from_python(key)[0]) is Untyped else k for key in value]
        members = [from_python(member, unwrap_node) for member in value.values()]
        return [Map({map_key(key): (key, each) for key, each in zip(keys, members, strict=True)})]
    if isinstance(value, str):
        if forbidden := FORBIDDEN.search(value):
            raise ArgumentError(f"A variable has U+{ord(forbidden[0]):04X}, which XML forbids.")
        return [Untyped(value)]
    if isinstance(value, bool):
        return [value]
    if isinstance(value, float) or (isinstance(value, Decimal) and not value.is_finite()):
        return [float(value)]
    if isinstance(value, int | Decimal):
        return [within_digits(int(value) if isinstance(value, int) else Decimal(value))]
    if isinstance(value, datetime.timedelta):
        sign = "-" * (value < datetime.timedelta())
        return [cast(f"{sign}PT{seconds_in(abs(value)):f}S", "dayTimeDuration")]
    for name, cls in _MOMENTS.items():
        if isinstance(value, cls):
            return [cast(value.isoformat(), name)]
    raise ArgumentError(f"A variable cannot hold a {type(value).__name__}.")
