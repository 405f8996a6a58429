"""The lexical rules of the built-in types, and what it takes for two values to be equal.

xmlschema reads numbers with Python's own rules, which allow `1_000`, the digits of any script
and a no-break space around them. Values are elementpath's datatypes, ready for assertions.
"""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

from elementpath import datatypes
from xmlschema.validators import XsdAtomicBuiltin

from oxml_mcp.document.characters import NAME_PART, NAME_START, NCNAME
from oxml_mcp.errors import LimitError, shown
from oxml_mcp.limits import NUMBER_DIGITS

#: An atomic value, or a list of them.
Value: TypeAlias = Any

_WIDEST_OFFSET = timedelta(hours=14)


class InvalidValueError(Exception):
    """The message says why a text is no value of its type."""


class Uri(datatypes.AnyURI):
    """Any text is one, as XSD 1.1 says."""

    def __init__(self, value: str) -> None:
        self.value = value

    def __len__(self) -> int:
        return len(self.value)


class QualifiedName(datatypes.QName):
    """elementpath's own refuses some XML names."""

    def __init__(self, uri: str, qname: str) -> None:
        self.uri, self.qname = uri, qname
        self.prefix, _, self.local_name = qname.rpartition(":")


class NotationName(QualifiedName):
    """Never equal to a QName."""


class Lexical(NamedTuple):
    form: re.Pattern[str]
    #: Takes a text of that form. Raises ValueError if it still has no value.
    read: Callable[[str, XsdAtomicBuiltin], Value]
    example: str = ""


def _string(text: str, builtin: XsdAtomicBuiltin) -> str:
    # Here and below, __new__ skips the datatype's own check, which is not XSD's.
    return str.__new__(builtin.datatype, text)


def _decimal(text: str, builtin: XsdAtomicBuiltin) -> Decimal:
    if len(text) > NUMBER_DIGITS:
        raise LimitError(f"A number has more than {NUMBER_DIGITS:,} digits, the limit.")
    return Decimal(text)


def _integer(text: str, builtin: XsdAtomicBuiltin) -> int:
    # By way of Decimal, because int(str) has a lower limit of its own.
    return int.__new__(builtin.datatype, _decimal(text, builtin))


def _floating(text: str, builtin: XsdAtomicBuiltin) -> float:
    if text == "+INF" and builtin.xsd_version == "1.0":
        raise ValueError
    value = float(text)
    if builtin.local_name == "double":
        return value
    try:
        (value,) = struct.unpack("<f", struct.pack("<f", value))
    except OverflowError:
        value = math.copysign(math.inf, value)
    return float.__new__(datatypes.Float, value)


def _by_library(text: str, builtin: XsdAtomicBuiltin) -> Value:
    try:
        return builtin.to_python(text)
    except ArithmeticError:
        raise LimitError(
            f'"{shown(text)}" is too large: years and months are limited to 2,147,483,648.'
        ) from None


def _form(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.DOTALL)


_ANY = _form(".*")
_VISIBLE_ASCII = _form("[!-~]+")
_DECIMAL = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_FLOATING = Lexical(_form(f"{_DECIMAL}(?:[eE][+-]?[0-9]+)?|[+-]?INF|NaN"), _floating, "1.5E3")
_QNAME = Lexical(_form(f"(?:{NCNAME.pattern}:)?{NCNAME.pattern}"), lambda text, _: text)

#: A built-in type that is not here has the rule of its base type.
_LEXICAL = {
    "string": Lexical(_ANY, lambda text, _: text),
    "normalizedString": Lexical(_ANY, _string),
    "language": Lexical(_form("[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*"), _string, "en-GB"),
    "NMTOKEN": Lexical(_form(f"[:{NAME_PART}]+"), _string),
    "Name": Lexical(_form(f"[:{NAME_START}][:{NAME_PART}]*"), _string),
    "NCName": Lexical(NCNAME, _string, "item-1"),
    "QName": _QNAME,
    "NOTATION": _QNAME,
    "anyURI": Lexical(_ANY, lambda text, _: Uri(text)),
    "boolean": Lexical(_form("true|false|1|0"), _by_library, "true or false"),
    "decimal": Lexical(_form(_DECIMAL), _decimal, "12.5"),
    "integer": Lexical(_form("[+-]?[0-9]+"), _integer),
    "float": _FLOATING,
    "double": _FLOATING,
    "hexBinary": Lexical(_form("[0-9a-fA-F]*"), _by_library, "0FB7"),
    "base64Binary": Lexical(_form("[A-Za-z0-9+/= ]*"), _by_library),
    "duration": Lexical(_VISIBLE_ASCII, _by_library, "P1Y2M3DT4H5M6S"),
    "yearMonthDuration": Lexical(_form("-?P[0-9YM]+"), _by_library, "P1Y2M"),
    "dayTimeDuration": Lexical(_form("-?P[0-9D]*(?:T[0-9HMS.]+)?"), _by_library, "P3DT4H"),
    "dateTime": Lexical(_VISIBLE_ASCII, _by_library, "2024-12-31T23:59:00"),
    "dateTimeStamp": Lexical(_VISIBLE_ASCII, _by_library, "2024-12-31T23:59:00Z"),
    "date": Lexical(_VISIBLE_ASCII, _by_library, "2024-12-31"),
    "time": Lexical(_VISIBLE_ASCII, _by_library, "23:59:00"),
    "gYearMonth": Lexical(_VISIBLE_ASCII, _by_library, "2024-12"),
    "gYear": Lexical(_VISIBLE_ASCII, _by_library, "2024"),
    "gMonthDay": Lexical(_VISIBLE_ASCII, _by_library, "--12-31"),
    "gMonth": Lexical(_VISIBLE_ASCII, _by_library, "--12"),
    "gDay": Lexical(_VISIBLE_ASCII, _by_library, "---31"),
    "error": Lexical(_form("(?!)"), _by_library),
}


def lexical_rule(builtin: XsdAtomicBuiltin) -> Lexical:
    ancestor: Any = builtin
    while ancestor.local_name not in _LEXICAL:
        ancestor = ancestor.base_type
    return _LEXICAL[ancestor.local_name]


def read_builtin(builtin: XsdAtomicBuiltin, text: str, scope: Mapping[str, str]) -> Value:
    """`text` has its white space normalized. `scope` binds the prefixes of a QName."""
    rule, value = lexical_rule(builtin), None
    if rule.form.fullmatch(text):
        with suppress(ValueError):
            value = rule.read(text, builtin)
    invalid = f"is not a valid xs:{builtin.local_name}"
    if value is None or (builtin.local_name == "dateTimeStamp" and value.tzinfo is None):
        raise InvalidValueError(invalid + (f", such as {rule.example}" if rule.example else ""))
    low: Any = builtin.min_value
    high: Any = builtin.max_value
    if low is not None and value < low:
        raise InvalidValueError(f"{invalid}: it must be at least {low}")
    if high is not None and value > high:
        raise InvalidValueError(f"{invalid}: it must be at most {high}")
    if rule is not _QNAME:
        return value
    prefix = text.rpartition(":")[0]
    if prefix and prefix not in scope:
        raise InvalidValueError(f"{invalid}: its prefix is not declared")
    datatype = QualifiedName if builtin.local_name == "QName" else NotationName
    return datatype(scope.get(prefix, ""), text)


def comparable(value: Value) -> Hashable:
    """Equal for values that XSD holds equal: `1.0` and `01`, but not `1` and `true`."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return comparable(value[0]) if len(value) == 1 else (list, *map(comparable, value))
    if isinstance(value, float):
        return type(value), "NaN" if math.isnan(value) else float(value)
    if isinstance(value, int | Decimal):
        return isinstance(value, bool), value
    if isinstance(value, datatypes.AbstractDateTime):
        return type(value), value.tzinfo is None, _instant(value)
    if isinstance(value, datatypes.Duration):
        return datatypes.Duration, value.months, value.seconds
    return type(value), value


def in_order(left: Value, relation: Callable[[Any, Any], bool], right: Value) -> bool:
    """False where XSD's partial order leaves the two unrelated, as with NaN."""
    if isinstance(left, datatypes.Duration):
        left, right = (datatypes.Duration(each.months, each.seconds) for each in (left, right))
    if not isinstance(left, datatypes.AbstractDateTime):
        return relation(left, right)
    gap = _instant(left) - _instant(right)
    # A time without a zone could be in any.
    unsure = (left.tzinfo is None) != (right.tzinfo is None) and abs(gap) <= _WIDEST_OFFSET
    return not unsure and relation(gap, timedelta())


def _instant(moment: datatypes.AbstractDateTime) -> timedelta:
    try:
        return moment.todelta()
    except OverflowError:
        raise LimitError(f"The year {moment.year} is too distant to be compared.") from None
