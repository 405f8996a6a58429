"""Casts between atomic types (Functions and Operators, section 19)."""

from __future__ import annotations

import binascii
import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from functools import cache, lru_cache, partial
from typing import Any, TypeAlias

from oxml_mcp.document.characters import (
    NAME_PART,
    NAME_START,
    NCNAME,
    SPACE,
    normalize_space,
    words,
)
from oxml_mcp.errors import truncate
from oxml_mcp.lazy import regex
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.atomic import (
    CLASSES,
    MOMENTS,
    NUMBERS,
    PRIMITIVES,
    TYPES,
    Atomic,
    QName,
    Untyped,
    Uri,
    describe_atomic,
    format_atomic,
    is_nan,
    to_double,
    to_single,
    within_digits,
)
from oxml_mcp.xpath.values.numerals import plain_numbers
from oxml_mcp.xpath.values.temporal import rebuilt
from oxml_mcp.xpath.values.written_dates import iso_moment

Namespaces: TypeAlias = Mapping[str, str]

#: The list types, each with the type of its items.
LIST_TYPES = {"NMTOKENS": "NMTOKEN", "IDREFS": "IDREF", "ENTITIES": "ENTITY"}
TARGETS = frozenset([*TYPES, *LIST_TYPES, "numeric"])

_DECIMAL = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_DOUBLE = regex(rf"[{SPACE}]*(?:{_DECIMAL}(?:[eE][+-]?[0-9]+)?|[+-]?INF|NaN)[{SPACE}]*")
#: What text must look like, where Python's or elementpath's reader would take more.
_LEXICAL_FORMS = {
    "boolean": "true|false|1|0",
    "decimal": _DECIMAL,
    "integer": "[+-]?[0-9]+",
    "hexBinary": "(?:[0-9a-fA-F]{2})*+",
    "yearMonthDuration": "[!-~][^DT]*",
    "dayTimeDuration": "[^YM]*(?:T.*)?",
    "language": "[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*",
    "NMTOKEN": f"[:{NAME_PART}]+",
    "Name": f"[:{NAME_START}][:{NAME_PART}]*",
} | dict.fromkeys(("NCName", "ID", "IDREF", "ENTITY"), NCNAME.pattern)
_USUAL_FORMS: dict[str, tuple[str, Callable[[str], Atomic]]] = {
    "integer": (r"-?\d{1,18}", int),
    "decimal": (r"-?\d{1,18}(?:\.\d{1,18})?", Decimal),
    "double": (r"-?\d+(?:\.\d+)?", float),
}
_UNBOUNDED = -math.inf, math.inf
_BITS = {"Byte": 8, "Short": 16, "Int": 32, "Long": 64}
_RANGES: dict[str, tuple[float, float]] = {
    "nonPositiveInteger": (-math.inf, 0),
    "negativeInteger": (-math.inf, -1),
    "nonNegativeInteger": (0, math.inf),
    "positiveInteger": (1, math.inf),
    **{name.lower(): (-(2 ** (n - 1)), 2 ** (n - 1) - 1) for name, n in _BITS.items()},
    **{f"unsigned{name}": (0, 2**n - 1) for name, n in _BITS.items()},
}
_KEPT_DATES = 4096  # the days of a decade
_SPACES = str.maketrans(SPACE, " " * len(SPACE))


def cast_to_sequence(value: Atomic, target: str, namespaces: Namespaces) -> list[Atomic]:
    """`cast`, and the casts that only an expression can ask for: to a QName or a list."""
    is_text = isinstance(value, str) and type(value) is not Uri
    if target == "QName" and is_text:
        return [resolve_qname(value, namespaces)]
    if target in LIST_TYPES:
        tokens = (words(value) or [value]) if is_text else None
        if tokens is None:
            raise _no_cast(value, target)
        return [cast(token, LIST_TYPES[target]) for token in tokens]
    return [cast(value, target)]


def cast(value: Atomic, target: str) -> Atomic:
    if target == "numeric":
        return value if type(value) in NUMBERS else cast(value, "double")
    cls = CLASSES[target]
    if type(value) is cls:
        return value
    is_text = type(value) is Untyped or type(value) is str
    if is_text and (quick := quick_cast(target)) and (found := quick(value)) is not None:
        return found
    source, primitive = PRIMITIVES[type(value)], PRIMITIVES[cls]
    try:
        if target in ("string", "untypedAtomic"):
            return cls(format_atomic(value))
        if primitive == "string" or source in ("string", "untypedAtomic"):
            return _from_text(format_atomic(value), target)
        if (type(value) in NUMBERS or source == "boolean") and (cls in NUMBERS or cls is bool):
            return _from_number(value, target)
    except ValueError:
        raise _invalid(value, target) from None
    if source == primitive == "duration":
        return cls(value.months, value.seconds) if target == "duration" else cls.make(value)
    if target in MOMENTS and (source == "dateTime" or (source == "date" and target != "time")):
        return rebuilt(cls, value)
    if isinstance(value, bytes) and issubclass(cls, bytes):
        return cls(value)
    raise _no_cast(value, target)


@cache
def quick_cast(target: str) -> Callable[[str], Atomic | None] | None:
    """A fast path for the usual forms of the usual types. It gives None for other texts."""
    if target in ("date", "dateTime"):
        read = partial(_usual_moment, target)
        if target == "dateTime":
            return read
        read_day = lru_cache(_KEPT_DATES)(read)
        return lambda text: read_day(text) if len(text) == len("2024-03-01") else None
    if target not in _USUAL_FORMS:
        return None
    pattern, convert = _USUAL_FORMS[target]
    matches = re.compile(pattern, re.ASCII).fullmatch
    return lambda text: convert(text) if matches(text) else None


def quick_casts(target: str) -> Callable[[Sequence[str]], list[Atomic] | None] | None:
    """The same for many texts. It gives None unless all of them have a usual form."""
    if target in _USUAL_FORMS:
        return partial(plain_numbers, cls=_USUAL_FORMS[target][1])
    cast_one = quick_cast(target)

    def cast_all(texts: Sequence[str]) -> list[Atomic] | None:
        values = {text: cast_one(text) for text in set(texts)}  # type: ignore[misc]
        return None if type(None) in map(type, values.values()) else [*map(values.get, texts)]

    return cast_one and cast_all


def _usual_moment(target: str, text: str) -> Atomic | None:
    found: Any = iso_moment(text)
    if found is None or text[10:11] != ("" if target == "date" else "T"):
        return None
    if target == "date":
        return CLASSES[target](found.year, found.month, found.day)
    time = found.hour, found.minute, found.second, found.microsecond, _zone(found.utcoffset())
    return CLASSES[target](found.year, found.month, found.day, *time)


@cache
def _zone(offset: timedelta | None) -> Any:
    from oxml_mcp.xpath.values.temporal_types import Timezone  # slow to import

    return None if offset is None else Timezone(offset)


def text_to_double(text: str) -> float:
    if not _DOUBLE.fullmatch(text):
        raise Fault("FORG0001", f"{describe_atomic(text)} is not a number")
    return float(text)


def resolve_qname(text: str, namespaces: Namespaces) -> QName:
    match = QName.pattern.match(text.strip(SPACE))
    if match is None:
        raise _invalid(text, "QName")
    prefix = match["prefix"] or ""
    if prefix and prefix not in namespaces:
        raise Fault("FONS0004", f"the prefix `{truncate(prefix)}` is not bound to a namespace")
    return QName(namespaces.get(prefix), match[0])


def _from_text(text: str, target: str) -> Atomic:
    cls = CLASSES[target]
    if issubclass(cls, float):
        return _from_number(text_to_double(text), target)
    text = text.translate(_SPACES) if target == "normalizedString" else normalize_space(text)
    is_integer = issubclass(cls, int) and cls is not bool
    form = "integer" if is_integer else target
    if form in _LEXICAL_FORMS and not _lexical_pattern(form).fullmatch(text):
        raise ValueError(text)
    if issubclass(cls, str):
        return cls(text)
    if cls in NUMBERS:
        return _from_number(within_digits(Decimal(text)), target)
    match target:
        case "boolean":
            return text in ("true", "1")
        case "hexBinary":
            return cls.fromhex(text)
        case "base64Binary":
            content = binascii.a2b_base64(compact := text.replace(" ", ""))
            if (
                format_atomic(cls(content)) != compact
            ):  # the decoder passes over what does not belong
                raise ValueError(text)
            return cls(content)
        case "QName":
            raise Fault("XPTY0117", "text is not taken as a QName here. Use xs:QName()")
    return cls.fromstring(text)


@cache
def _lexical_pattern(name: str) -> re.Pattern[str]:
    """A pattern of name characters takes milliseconds to compile."""
    return re.compile(_LEXICAL_FORMS[name])


def _from_number(number: Atomic, target: str) -> Atomic:
    match target:
        case "boolean":
            return bool(number) and not is_nan(number)
        case "double":
            return to_double(number)
        case "float":
            return to_single(number)
    if isinstance(number, float) and not math.isfinite(number):
        raise ValueError(number)
    if target == "decimal":
        return Decimal(number)
    least, most = _RANGES.get(target, _UNBOUNDED)
    if not least <= int(number) <= most:
        raise ValueError(number)
    return CLASSES[target](int(number))


def _invalid(value: Atomic, target: str) -> Fault:
    return Fault("FORG0001", f"{describe_atomic(value)} is not a valid xs:{target}")


def _no_cast(value: Atomic, target: str) -> Fault:
    return Fault("XPTY0004", f"{describe_atomic(value)} cannot be cast to xs:{target}")
