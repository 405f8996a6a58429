"""A simple type's texts as a regular expression that JavaScript and Python read alike."""

from __future__ import annotations

import re

from oxml_mcp.typed_json.scalars import Scalar
from oxml_mcp.validation.xsd.names import XS
from oxml_mcp.validation.xsd.values.decoding import BOUNDS, ENUMERATION, PATTERN

INTEGER_RANGES: dict[str, tuple[int | None, int | None]] = {
    "integer": (None, None),
    "positiveInteger": (1, None),
    "nonNegativeInteger": (0, None),
    "negativeInteger": (None, -1),
    "nonPositiveInteger": (None, 0),
    # The limits of these two would cost more to read than they ever save.
    "long": (None, None),
    "unsignedLong": (0, None),
    "int": (-(2**31), 2**31 - 1),
    "short": (-(2**15), 2**15 - 1),
    "byte": (-128, 127),
    "unsignedInt": (0, 2**32 - 1),
    "unsignedShort": (0, 2**16 - 1),
    "unsignedByte": (0, 255),
}
_LETTERS = "A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u1fff\u3001-\ud7a3"
_NCNAME = f"[{_LETTERS}][{_LETTERS}0-9.-]*"
_YEAR, _MONTH, _DAY = "[0-9]{4}", "(0[1-9]|1[0-2])", "(0[1-9]|[12][0-9]|3[01])"
_TIME = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?"
_ZONE = "(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])?"
_BUILT_IN = {
    "boolean": "true|false|1|0",
    **dict.fromkeys(("float", "double"), r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?|-?INF|NaN"),
    "hexBinary": "([0-9A-Fa-f]{2})*",
    "dateTime": f"{_YEAR}-{_MONTH}-{_DAY}T{_TIME}{_ZONE}",
    "date": f"{_YEAR}-{_MONTH}-{_DAY}{_ZONE}",
    "time": _TIME + _ZONE,
    "gYear": _YEAR + _ZONE,
    "gYearMonth": f"{_YEAR}-{_MONTH}{_ZONE}",
    "gMonth": f"--{_MONTH}{_ZONE}",
    "gMonthDay": f"--{_MONTH}-{_DAY}{_ZONE}",
    "gDay": f"---{_DAY}{_ZONE}",
    "duration": r"-?P\B(\d+Y)?(\d+M)?(\d+D)?(T\B(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?",
    "language": "[A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*",
    **dict.fromkeys(("NCName", "ID", "IDREF"), _NCNAME),
    "Name": f"[{_LETTERS}:][{_LETTERS}0-9.:-]*",
    "NMTOKEN": f"[{_LETTERS}0-9.:-]+",
    "QName": rf"(\{{[^{{}}]*\}})?{_NCNAME}",
}
# What XSD and JavaScript read alike. A pattern that a client cannot compile costs it the tool.
_PORTABLE = re.compile(
    r"(?:[\w ()|*+?.,:/@=#!-]|\\[d.()+*?|{}\[\]\\]|\{\d+(?:,\d*)?\}"
    r"|\[\^?(?:[\w .,:/@=+*#!()?-]|\\d(?!-)|\\[-.+*\\\[\]])+\])+",
    re.ASCII,
)
_SPECIAL = re.compile(r"[\\^$.|?*+()\[\]{}]")


def scalar_pattern(scalar: Scalar) -> str | None:
    """Without anchors. None if any text will do, or no expression says which."""
    if listed := enumeration(scalar):
        return "|".join(_SPECIAL.sub(r"\\\g<0>", text) for text in listed)
    if (written := written_pattern(scalar)) and is_portable(written):
        return written
    if scalar.item:
        item = scalar_pattern(scalar.item)
        return item and f"(({item})( |$))*"
    if scalar.members:
        members = list(map(scalar_pattern, scalar.members))
        return None if None in members else "|".join(dict.fromkeys(map(str, members)))
    if scalar.builtin in INTEGER_RANGES:
        return _integers(*_integer_range(scalar))
    if scalar.builtin == "decimal":
        return _decimals(scalar)
    return _BUILT_IN.get(scalar.builtin)


def written_pattern(scalar: Scalar) -> str:
    return "|".join(each.get("value") for each in scalar.facets.get(PATTERN, ()))


def is_portable(pattern: str) -> bool:
    return bool(_PORTABLE.fullmatch(pattern))


def enumeration(scalar: Scalar) -> list[str]:
    """Every value of the type, or none if they are not all listed."""
    if ENUMERATION in scalar.facets and not scalar.has_names:
        return [each.get("value") for each in scalar.facets[ENUMERATION]]
    members = list(map(enumeration, scalar.members))
    return [text for member in members for text in member] if all(members) else []


def _decimals(scalar: Scalar) -> str:
    lows = (scalar.facets[tag].value for tag in list(BOUNDS)[:2] if tag in scalar.facets)
    sign = "" if any(low is not None and low >= 0 for low in lows) else "-?"
    if (digits := scalar.facets.get(XS + "fractionDigits")) is None:
        return rf"{sign}[0-9]+(\.[0-9]+)?"
    fraction = f"[0-9]{{1,{digits.value}}}0*" if digits.value else "0+"
    return rf"{sign}[0-9]+(\.{fraction})?"


def _integer_range(scalar: Scalar) -> tuple[int | None, int | None]:
    low, high = INTEGER_RANGES[scalar.builtin]
    lows, highs = [low], [high]
    for tag, limits, step in zip(BOUNDS, (lows, lows, highs, highs), (0, 1, 0, -1), strict=True):
        if tag in scalar.facets and scalar.facets[tag].value is not None:
            limits.append(int(scalar.facets[tag].value) + step)
    if digits := scalar.facets.get(XS + "totalDigits"):
        lows.append(1 - 10**digits.value)
        highs.append(10**digits.value - 1)
    return (
        max((it for it in lows if it is not None), default=None),
        min((it for it in highs if it is not None), default=None),
    )


def _integers(low: int | None, high: int | None) -> str:
    if low is None and high is None:
        return "-?[0-9]+"
    options = []
    if low is None or low < 0:
        nearest = 1 if high is None else max(1, -high)
        options.append(f"-({_naturals(nearest, None if low is None else -low)})")
    if high is None or high >= 0:
        options.append(_naturals(max(low or 0, 0), high))
    return "|".join(options)


def _naturals(low: int, high: int | None) -> str:
    if high is None and low <= 1:
        return "[1-9][0-9]*" if low else "[0-9]+"
    first, last = str(low), "9" * len(str(low)) if high is None else str(high)
    if len(first) == len(last):
        options = _same_length(first, last)
    else:
        options = _same_length(first, "9" * len(first))
        if len(last) - len(first) > 1:
            options.append(f"[1-9][0-9]{{{len(first)},{len(last) - 2}}}")
        options += _same_length("1".ljust(len(last), "0"), last)
    return "|".join(options if high is not None else [*options, f"[1-9][0-9]{{{len(last)},}}"])


def _same_length(first: str, last: str) -> list[str]:
    """The numbers from `first` to `last`, which have equally many digits."""
    if first == last:
        return [first]
    if first[0] == last[0]:
        return [first[0] + it for it in _same_length(first[1:], last[1:])]
    rest, low, high = len(first) - 1, int(first[0]), int(last[0])
    below = _same_length(first, first[0] + "9" * rest) if first[1:].strip("0") else []
    above = _same_length(last[0] + "0" * rest, last) if last[1:].strip("9") else []
    low, high = low + bool(below), high - bool(above)
    digits = "" if not rest else "[0-9]" if rest == 1 else f"[0-9]{{{rest}}}"
    return [*below, *([f"[{low}-{high}]{digits}"] if low <= high else []), *above]
