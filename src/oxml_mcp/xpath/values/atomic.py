"""Atomic values: the Python class of each type, and each value's lexical form.

A value's exact class says its type. Dates and durations are in `temporal_types.py`.
"""

from __future__ import annotations

import binascii
import math
from array import array
from decimal import Decimal
from importlib import import_module
from typing import Any, TypeAlias

from oxml_mcp.document.characters import NCNAME
from oxml_mcp.document.nodes import join_name
from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.lazy import regex
from oxml_mcp.limits import NUMBER_DIGITS
from oxml_mcp.xpath.values.versions import Version

Atomic: TypeAlias = Any
Number: TypeAlias = int | Decimal | float


class Untyped(str):
    """A document's text, which takes its type from where it is used."""

    __slots__ = ()


class Uri(str):
    __slots__ = ()


class Single(float):
    """An xs:float."""

    __slots__ = ()


class Hex(bytes):
    __slots__ = ()


class Base64(bytes):
    __slots__ = ()


class QName:
    """Raises ValueError for a name that is not well-formed, or whose prefix has no namespace."""

    __slots__ = ("local_name", "namespace", "prefix", "qname", "uri")
    pattern = regex(f"(?:(?P<prefix>{NCNAME.pattern}):)?(?P<local>{NCNAME.pattern})\\Z")

    def __init__(self, uri: str | None, qname: str) -> None:
        self.uri = self.namespace = uri or ""
        self.qname = qname = qname.strip()
        if not (match := self.pattern.match(qname)) or (match["prefix"] and not uri):
            raise ValueError(qname)
        self.prefix: str | None = match["prefix"]
        self.local_name: str = match["local"]

    @property
    def expanded_name(self) -> str:
        return join_name(self.uri, self.local_name)

    @property
    def braced_uri_name(self) -> str:
        return f"Q{{{self.uri}}}{self.local_name}"

    def __str__(self) -> str:
        return self.qname

    def __repr__(self) -> str:
        return f"QName({self.uri!r}, {self.qname!r})"

    def __hash__(self) -> int:
        return hash((self.uri, self.local_name))

    def __eq__(self, other: object) -> bool:
        return type(other) is QName and (self.uri, self.local_name) == (other.uri, other.local_name)


#: The type that each type derives from.
_PARENTS = {
    "normalizedString": "string",
    "token": "normalizedString",
    **dict.fromkeys(("language", "NMTOKEN", "Name"), "token"),
    "NCName": "Name",
    **dict.fromkeys(("ID", "IDREF", "ENTITY"), "NCName"),
    "integer": "decimal",
    **dict.fromkeys(("nonPositiveInteger", "long", "nonNegativeInteger"), "integer"),
    "negativeInteger": "nonPositiveInteger",
    "int": "long",
    "short": "int",
    "byte": "short",
    **dict.fromkeys(("positiveInteger", "unsignedLong"), "nonNegativeInteger"),
    "unsignedInt": "unsignedLong",
    "unsignedShort": "unsignedInt",
    "unsignedByte": "unsignedShort",
    **dict.fromkeys(("yearMonthDuration", "dayTimeDuration"), "duration"),
}
_PLAIN: dict[str, type] = {
    "untypedAtomic": Untyped,
    "string": str,
    "anyURI": Uri,
    "boolean": bool,
    "double": float,
    "float": Single,
    "decimal": Decimal,
    "integer": int,
    "hexBinary": Hex,
    "base64Binary": Base64,
    "QName": QName,
}
MOMENTS = ("dateTime", "date", "time", "gYearMonth", "gYear", "gMonthDay", "gMonth", "gDay")
_TEMPORAL = (*MOMENTS, "duration", "yearMonthDuration", "dayTimeDuration")
TYPES = tuple(dict.fromkeys([*_PLAIN, *_PARENTS, *_TEMPORAL]))


class _Classes(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        import_module("oxml_mcp.xpath.values.temporal_types")
        return dict(self)[name]


# These tables grow when `temporal_types.py` is imported, so refer to them and make no copies.
CLASSES = _Classes()
TYPE_NAMES: dict[type, str] = {Version: "version"}  # ours: no expression can name the type
PRIMITIVES = dict(TYPE_NAMES)
#: The classes whose values are instances of each type.
INSTANCES: dict[str, set[type]] = {name: set() for name in (*TYPES, "numeric", "NOTATION")}
INSTANCES["anyAtomicType"] = {Version}


def _lineage(name: str) -> list[str]:
    return [name, *_lineage(_PARENTS[name])] if name in _PARENTS else [name]


def _add_instances(name: str, cls: type) -> None:
    for each in (*_lineage(name), "anyAtomicType"):
        INSTANCES[each].add(cls)


def register(**classes: type) -> None:
    for name, cls in classes.items():
        TYPE_NAMES[cls], PRIMITIVES[cls] = name, _lineage(name)[-1]
        _add_instances(name, cls)
        CLASSES[name] = cls


register(**_PLAIN)
for _name in TYPES:
    if _name in _TEMPORAL:  # a class with no values, so that the sets already show the subtypes
        _add_instances(_name, type(_name, (), {}))
    elif _name not in _PLAIN:
        _base = int if "integer" in _lineage(_name) else str
        register(**{_name: type(_name, (_base,), {"__slots__": ()})})
NUMBERS = frozenset(INSTANCES["decimal"] | {float, Single})
INSTANCES["numeric"] |= NUMBERS

_TOO_MANY_DIGITS = 10**NUMBER_DIGITS
_SMALL = 10**100


def to_double(number: Number) -> float:
    # float() raises for a huge int, but gives infinity for a huge Decimal.
    return float(Decimal(number) if isinstance(number, int) else number)


def to_single(number: Number) -> Single:
    return Single(array("f", [to_double(number)])[0])


def is_nan(value: Atomic) -> bool:
    return isinstance(value, float) and math.isnan(value)


def within_digits(number: Atomic) -> Atomic:
    """Every integer and decimal passes through here, so no operation has a huge operand."""
    if isinstance(number, int):
        fits = abs(number) < _TOO_MANY_DIGITS
    elif len(short := str(number)) < 100 and "E" not in short:
        fits = True
    else:
        whole, _, fraction = f"{number.copy_abs():f}".partition(".")
        fits = len(whole.lstrip("0")) + len(fraction.rstrip("0")) <= NUMBER_DIGITS
    if not fits:
        raise LimitError(f"A number has more than {NUMBER_DIGITS:,} digits, the limit.")
    return number


def format_atomic(value: Atomic) -> str:
    """The value cast to xs:string."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return _format_floating(value)
    if type(value) is int and -_SMALL < value < _SMALL:
        return str(value)
    if isinstance(value, int | Decimal):
        return _format_decimal(Decimal(value))  # str(int) has a lower limit on digits than ours
    if isinstance(value, bytes):
        is_hex = isinstance(value, Hex)
        return value.hex().upper() if is_hex else binascii.b2a_base64(value, newline=False).decode()
    return str(value)


def describe_atomic(value: Atomic) -> str:
    cls = type(value)
    kind = "text" if cls is Untyped else "version" if cls is Version else f"xs:{TYPE_NAMES[cls]}"
    return f'the {kind} "{truncate(format_atomic(value), 40)}"'


def shortest_decimal(number: Number) -> Decimal:
    """The decimal with the fewest digits that stands for this finite number."""
    if isinstance(number, Single) and math.isfinite(number):
        candidates = (f"{number:.{places}e}" for places in range(9))
        return Decimal(next(text for text in candidates if to_single(float(text)) == number))
    return Decimal(repr(number) if isinstance(number, float) else number)


def format_with_exponent(number: float) -> str:
    mantissa, exponent = f"{shortest_decimal(number).normalize():E}".split("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"


def _format_decimal(number: Decimal) -> str:
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _format_floating(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "INF" if number > 0 else "-INF"
    if not number:
        return repr(number).removesuffix(".0")
    digits = shortest_decimal(number)
    return _format_decimal(digits) if -6 <= digits.adjusted() < 6 else format_with_exponent(number)
