"""When atomic values are equal, and how they are ordered."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from oxml_mcp.document.characters import SPACE
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.arithmetic import promoted
from oxml_mcp.xpath.values.atomic import (
    CLASSES,
    MOMENTS,
    NUMBERS,
    PRIMITIVES,
    TYPE_NAMES,
    Atomic,
    Untyped,
    describe_atomic,
    is_nan,
)
from oxml_mcp.xpath.values.casting import Namespaces, cast_to_sequence, text_to_double
from oxml_mcp.xpath.values.temporal import instant
from oxml_mcp.xpath.values.versions import Version, parse_version

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS: Mapping[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    **ORDERINGS,
}
#: The symbol that says the same with the sides swapped.
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_UNORDERED = frozenset(("duration", "QName", "gYearMonth", "gYear", "gMonthDay", "gMonth", "gDay"))


def comparable(value: Atomic) -> tuple[str, Any]:
    """The family of types that the value can be compared with, and what Python should compare."""
    if isinstance(value, str):
        return "string", value
    if type(value) in NUMBERS:
        return "number", value
    family = PRIMITIVES[type(value)]
    if family in MOMENTS:
        return family, instant(value)
    if family == "duration":
        return family, (value.months, value.seconds)
    return family, value.expanded_name if family == "QName" else value


def map_key(value: Atomic) -> Hashable:
    """Equal for values that are the same key of a map (op:same-key)."""
    if isinstance(value, str):
        return value
    if is_nan(value):
        return ("NaN",)
    return *comparable(value), getattr(value, "tzinfo", None) is None


def are_equal(left: Atomic, right: Atomic) -> bool:
    """As `eq`, but false for values that cannot be compared."""
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return compare("=", left, right)
    return comparable(left) == comparable(right)


def compare(symbol: str, left: Atomic, right: Atomic) -> bool:
    """A value comparison, for which a document's text is a string."""
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return COMPARISONS[symbol](*promoted(left, right))
    if type(left) is type(right) is CLASSES.get("date") and left.tzinfo is right.tzinfo is None:
        days = (left.year, left.month, left.day), (right.year, right.month, right.day)
        return COMPARISONS[symbol](*days)
    if (type(left) is Version) != (type(right) is Version):
        left, right = _as_version(left), _as_version(right)
    (family, left_key), (other_family, right_key) = comparable(left), comparable(right)
    if family != other_family or (symbol in ORDERINGS and not _are_ordered(left, right)):
        cause = f"{describe_atomic(left)} cannot be compared with {describe_atomic(right)}"
        if {family, other_family} == {"string", "number"}:
            cause += ". Convert it with number()"
        raise Fault("XPTY0004", cause)
    return COMPARISONS[symbol](left_key, right_key)


def compare_generally(symbol: str, left: Atomic, right: Atomic, namespaces: Namespaces) -> bool:
    """One pair of a general comparison, for which text takes the other side's type."""
    if isinstance(left, str) and isinstance(right, str):
        return COMPARISONS[symbol](left, right)
    return compare(symbol, _text_like(left, right, namespaces), _text_like(right, left, namespaces))


def _text_like(value: Atomic, model: Atomic, namespaces: Namespaces) -> Atomic:
    if type(value) is not Untyped or type(model) is Version:
        return value
    if type(model) in NUMBERS:
        return text_to_double(value)
    return cast_to_sequence(value, TYPE_NAMES[type(model)], namespaces)[0]


def _as_version(value: Atomic) -> Atomic:
    return (isinstance(value, str) and parse_version(value.strip(SPACE))) or value


def _are_ordered(left: Atomic, right: Atomic) -> bool:
    if PRIMITIVES[type(left)] == "duration" and type(left) is not type(right):
        return False
    return TYPE_NAMES[type(left)] not in _UNORDERED
