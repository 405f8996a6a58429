"""Atomic values: the Python class of each type, and how each value is spelled.

A value's exact class says its type. Dates, durations and the derived types are elementpath's.
"""

from __future__ import annotations

import base64
import math
from array import array
from decimal import Decimal
from typing import Any, TypeAlias

from elementpath import datatypes
from elementpath.helpers import LazyPattern

from oxml_mcp.document.characters import NCNAME
from oxml_mcp.errors import LimitError, truncate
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
    """An xs:float. elementpath's has double precision, and is equal to whatever is close."""

    __slots__ = ()


class Hex(bytes):
    __slots__ = ()


class Base64(bytes):
    __slots__ = ()


class QName(datatypes.QName):
    # elementpath's pattern refuses the combining marks of many scripts.
    pattern = LazyPattern(f"(?:(?P<prefix>{NCNAME.pattern}):)?(?P<local>{NCNAME.pattern})\\Z")


#: Each type's class and the type that it derives from, parents first.
_TYPES: dict[str, tuple[type, str]] = {
    "untypedAtomic": (Untyped, ""),
    "string": (str, ""),
    "normalizedString": (datatypes.NormalizedString, "string"),
    "token": (datatypes.XsdToken, "normalizedString"),
    "language": (datatypes.Language, "token"),
    "NMTOKEN": (datatypes.NMToken, "token"),
    "Name": (datatypes.Name, "token"),
    "NCName": (datatypes.NCName, "Name"),
    "ID": (datatypes.Id, "NCName"),
    "IDREF": (datatypes.Idref, "NCName"),
    "ENTITY": (datatypes.Entity, "NCName"),
    "anyURI": (Uri, ""),
    "boolean": (bool, ""),
    "double": (float, ""),
    "float": (Single, ""),
    "decimal": (Decimal, ""),
    "integer": (int, "decimal"),
    "nonPositiveInteger": (datatypes.NonPositiveInteger, "integer"),
    "negativeInteger": (datatypes.NegativeInteger, "nonPositiveInteger"),
    "long": (datatypes.Long, "integer"),
    "int": (datatypes.Int, "long"),
    "short": (datatypes.Short, "int"),
    "byte": (datatypes.Byte, "short"),
    "nonNegativeInteger": (datatypes.NonNegativeInteger, "integer"),
    "positiveInteger": (datatypes.PositiveInteger, "nonNegativeInteger"),
    "unsignedLong": (datatypes.UnsignedLong, "nonNegativeInteger"),
    "unsignedInt": (datatypes.UnsignedInt, "unsignedLong"),
    "unsignedShort": (datatypes.UnsignedShort, "unsignedInt"),
    "unsignedByte": (datatypes.UnsignedByte, "unsignedShort"),
    "duration": (datatypes.Duration, ""),
    "yearMonthDuration": (datatypes.YearMonthDuration, "duration"),
    "dayTimeDuration": (datatypes.DayTimeDuration, "duration"),
    "dateTime": (datatypes.DateTime10, ""),
    "date": (datatypes.Date10, ""),
    "time": (datatypes.Time, ""),
    "gYearMonth": (datatypes.GregorianYearMonth10, ""),
    "gYear": (datatypes.GregorianYear10, ""),
    "gMonthDay": (datatypes.GregorianMonthDay, ""),
    "gMonth": (datatypes.GregorianMonth, ""),
    "gDay": (datatypes.GregorianDay, ""),
    "hexBinary": (Hex, ""),
    "base64Binary": (Base64, ""),
    "QName": (QName, ""),
}


def _lineage(name: str) -> list[str]:
    return [name, *_lineage(_TYPES[name][1])] if name else []


CLASSES: dict[str, Any] = {name: cls for name, (cls, _) in _TYPES.items()}
TYPE_NAMES: dict[type, str] = {cls: name for name, cls in CLASSES.items()}
PRIMITIVES = {cls: _lineage(name)[-1] for cls, name in TYPE_NAMES.items()}
TYPE_NAMES[Version] = PRIMITIVES[Version] = "version"  # ours: no expression can name the type
NUMBERS = frozenset(
    cls for cls, primitive in PRIMITIVES.items() if primitive in ("decimal", "float", "double")
)
#: The classes whose values are instances of each type.
INSTANCES = {
    name: frozenset(cls for own, cls in CLASSES.items() if name in _lineage(own)) for name in _TYPES
} | {"anyAtomicType": frozenset(TYPE_NAMES), "numeric": NUMBERS, "NOTATION": frozenset()}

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


def spell(value: Atomic) -> str:
    """The value cast to xs:string."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return _spell_floating(value)
    if type(value) is int and -_SMALL < value < _SMALL:
        return str(value)
    if isinstance(value, int | Decimal):
        return _spell_decimal(Decimal(value))  # str(int) has a lower limit on digits than ours
    if isinstance(value, bytes):
        return value.hex().upper() if isinstance(value, Hex) else base64.b64encode(value).decode()
    return str(value)


def describe_atomic(value: Atomic) -> str:
    cls = type(value)
    kind = "text" if cls is Untyped else "version" if cls is Version else f"xs:{TYPE_NAMES[cls]}"
    return f'the {kind} "{truncate(spell(value), 40)}"'


def shortest_decimal(number: Number) -> Decimal:
    """The decimal with the fewest digits that stands for this finite number."""
    if isinstance(number, Single) and math.isfinite(number):
        spellings = (f"{number:.{places}e}" for places in range(9))
        return Decimal(next(text for text in spellings if to_single(float(text)) == number))
    return Decimal(repr(number) if isinstance(number, float) else number)


def spell_with_exponent(number: float) -> str:
    mantissa, exponent = f"{shortest_decimal(number).normalize():E}".split("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"


def _spell_decimal(number: Decimal) -> str:
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _spell_floating(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "INF" if number > 0 else "-INF"
    if not number:
        return repr(number).removesuffix(".0")
    digits = shortest_decimal(number)
    return _spell_decimal(digits) if -6 <= digits.adjusted() < 6 else spell_with_exponent(number)
