"""Values of the built-in types, and what it takes for two values to be equal or in order.

Texts are read by XPath's casts. xmlschema reads numbers by Python's rules, which allow `1_000`,
the digits of any script and a no-break space around them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from datetime import timedelta
from typing import Any, TypeAlias

from elementpath.datatypes import AbstractDateTime, Duration

from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.atomic import CLASSES, PRIMITIVES, QName, Untyped
from oxml_mcp.xpath.values.casting import cast, resolve_qname
from oxml_mcp.xpath.values.comparing import map_key

#: An atomic value of XPath's, a Notation, or a list of them.
Value: TypeAlias = Any

_WIDEST_OFFSET = timedelta(hours=14)
_WITH_YEAR = ("dateTime", "date", "gYearMonth", "gYear")
_EXAMPLES = {
    "boolean": "true or false",
    "decimal": "12.5",
    "float": "1.5E3",
    "double": "1.5E3",
    "language": "en-GB",
    "NCName": "item-1",
    "ID": "item-1",
    "hexBinary": "0FB7",
    "duration": "P1Y2M3DT4H5M6S",
    "yearMonthDuration": "P1Y2M",
    "dayTimeDuration": "P3DT4H",
    "dateTime": "2024-12-31T23:59:00",
    "dateTimeStamp": "2024-12-31T23:59:00Z",
    "date": "2024-12-31",
    "time": "23:59:00",
    "gYearMonth": "2024-12",
    "gYear": "2024",
    "gMonthDay": "--12-31",
    "gMonth": "--12",
    "gDay": "---31",
}


class InvalidValueError(Exception):
    """The message says why a text is no value of its type."""


class Notation(QName):
    """Never equal to a QName."""


def read_builtin(builtin: Any, text: str, scope: Mapping[str, str]) -> Value:
    """`text` has its white space normalized. `scope` binds the prefixes of a QName."""
    try:
        return _read(builtin, text, scope)
    except ArithmeticError:
        raise _too_large(text) from None
    except (Fault, ValueError):
        raise InvalidValueError(
            f"is not a valid xs:{builtin.local_name}{_advice(builtin, text)}"
        ) from None


def _read(builtin: Any, text: str, scope: Mapping[str, str]) -> Value:
    name, is_older = builtin.local_name, builtin.xsd_version == "1.0"
    if name in ("QName", "NOTATION"):
        value = resolve_qname(text, scope)
        return value if name == "QName" else Notation(value.uri, text)
    if name == "dateTimeStamp":
        value = _read(builtin.base_type, text, scope)
        if value.tzinfo is None:
            raise ValueError
    elif name in _WITH_YEAR and not is_older and text.startswith(("-", "0000")):
        # XSD 1.1 has a year 0, which XPath's classes cannot read. They hold the same fields.
        value = builtin.to_python(text)
        value.__class__ = CLASSES[name]
    elif name == "error" or (is_older and text == "+INF" and name in ("float", "double")):
        raise ValueError
    else:
        value = cast(text, name)
    if not (isinstance(value, str) or text.isascii()):
        raise ValueError
    return value


def _advice(builtin: Any, text: str) -> str:
    low, high = builtin.min_value, builtin.max_value
    if builtin.local_name in _EXAMPLES:
        return f", such as {_EXAMPLES[builtin.local_name]}"
    if builtin.local_name in ("QName", "NOTATION") and QName.pattern.match(text):
        return ": its prefix is not declared"
    if low is None:
        return "" if high is None else f", which is a whole number of at most {high}"
    span = f"of at least {low}" if high is None else f"from {low} to {high}"
    return f", which is a whole number {span}"


def comparable(value: Value) -> Hashable:
    """Equal for values that XSD holds equal: `1.0` and `01`, but not `1` and `true`."""
    if isinstance(value, list):
        return comparable(value[0]) if len(value) == 1 else ("list", *map(comparable, value))
    if isinstance(value, Notation):
        return "NOTATION", value.expanded_name
    primitive = "string" if type(value) is Untyped else PRIMITIVES[type(value)]
    if primitive in ("string", "decimal"):
        return primitive, value
    try:
        return primitive, map_key(value)
    except OverflowError:
        raise _too_large(str(value)) from None


def in_order(left: Value, relation: Callable[[Any, Any], bool], right: Value) -> bool:
    """False where XSD's partial order leaves the two unrelated, as with NaN."""
    try:
        if isinstance(left, Duration):
            return relation(*(Duration(each.months, each.seconds) for each in (left, right)))
        if not isinstance(left, AbstractDateTime):
            return relation(left, right)
        gap = left.todelta() - right.todelta()
    except OverflowError:
        raise _too_large(str(left)) from None
    # A time without a zone could be in any.
    unsure = (left.tzinfo is None) != (right.tzinfo is None) and abs(gap) <= _WIDEST_OFFSET
    return not unsure and relation(gap, timedelta())


def _too_large(text: str) -> LimitError:
    return LimitError(f'"{truncate(text)}" is past the limit of about two million years.')
