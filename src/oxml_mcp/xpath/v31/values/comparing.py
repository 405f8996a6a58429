"""When atomic values are equal, and how they are ordered."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from oxml_mcp.xpath.numbers import text_to_number
from oxml_mcp.xpath.ordering import ORDERINGS, auto_compare
from oxml_mcp.xpath.v1.operators import COMPARISONS
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.values.arithmetic import promoted
from oxml_mcp.xpath.v31.values.atomic import (
    NUMBERS,
    PRIMITIVES,
    TYPE_NAMES,
    Atomic,
    Untyped,
    Written,
    describe_atomic,
    is_nan,
)
from oxml_mcp.xpath.v31.values.casting import Namespaces, cast_to_sequence, text_to_double
from oxml_mcp.xpath.v31.values.temporal import MOMENTS, instant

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


def compare_automatically(symbol: str, left: Atomic, right: Atomic, namespaces: Namespaces) -> bool:
    """One pair of `<`, `<=`, `>` or `>=` under "auto"."""
    if isinstance(left, str) and isinstance(right, str):
        left_literal, right_literal = type(left) is Written, type(right) is Written
        if not (left_literal and right_literal):
            return auto_compare(
                symbol, left, right, left_literal=left_literal, right_literal=right_literal
            )
    elif isinstance(left, str) and type(right) in NUMBERS:
        left = text_to_number(left)
    elif isinstance(right, str) and type(left) in NUMBERS:
        right = text_to_number(right)
    return compare_generally(symbol, left, right, namespaces)


def _text_like(value: Atomic, model: Atomic, namespaces: Namespaces) -> Atomic:
    if type(value) is not Untyped:
        return value
    if type(model) in NUMBERS:
        return text_to_double(value)
    return cast_to_sequence(value, TYPE_NAMES[type(model)], namespaces)[0]


def _are_ordered(left: Atomic, right: Atomic) -> bool:
    if PRIMITIVES[type(left)] == "duration" and type(left) is not type(right):
        return False
    return TYPE_NAMES[type(left)] not in _UNORDERED
