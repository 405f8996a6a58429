"""The one ordering of "auto", for `<` and its like, sort(), min(), max() and `order by`.

XPath 1.0 calls every comparison of dates false, and 3.1 puts "10" before "9". Here a text is
compared as what it spells: a number, a date, a moment, a version, or else by code point.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from itertools import pairwise
from typing import Any, NamedTuple

from oxml_mcp.document.characters import SPACE
from oxml_mcp.errors import truncate
from oxml_mcp.xpath.notes import Notes, Span
from oxml_mcp.xpath.values.atomic import NUMBERS, Atomic, Untyped, shortest_decimal, spell
from oxml_mcp.xpath.values.numerals import text_to_decimal, texts_to_decimals
from oxml_mcp.xpath.values.temporal import MONTHS, ZONE_HOURS

_ZONE = rf"(?P<zone>Z|[+-]\d\d(?::?\d\d)?|{'|'.join(ZONE_HOURS)})"
_TIME = r"(?P<hour>\d\d?):?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
_ISO_8601 = re.compile(
    r"(?P<year>(?!0000)\d{4})(?:-(?=\d\d-)|(?=\d{4}T))(?P<month>0[1-9]|1[0-2])-?(?P<day>[0-3]\d)"
    rf"(?:(?:T| +){_TIME})? *{_ZONE}?",
    re.ASCII | re.IGNORECASE,
)
_RFC_822 = re.compile(
    rf"(?:[a-z]{{3,9}},?\s*)?(?P<day>\d\d?)\s+(?P<month>{'|'.join(MONTHS)})[a-z]*\s+"
    rf"(?P<year>(?!0000)\d{{4}}|\d\d)(?:\s+{_TIME}\s*{_ZONE}?)?",
    re.ASCII | re.IGNORECASE,
)
_YEAR_OR_MONTH = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2]))?", re.ASCII)
_LOCAL_DATE = re.compile(
    r"(?:0?[1-9]|[12]\d|3[01])(?:([.-])(?:0?[1-9]|[12]\d|3[01])\1(?:19|20)\d\d"
    r"|/(?:0?[1-9]|[12]\d|3[01])/(?:19|20)?\d\d)(?:[ ,T].*)?",
    re.ASCII,
)
_VERSION = re.compile(
    r"[vV]?(\d{1,30}(?:\.\d{1,30})*)([-+_~][\w.+~-]+|\.?[a-zA-Z][\w.+~-]*)?", re.ASCII
)
_DAY_SECONDS = 24 * 60 * 60
_FAMILIES = ("nan", "text", "version", "date", "number")

LOCAL_DATE_ADVICE = (
    "Such a date may begin with the day or with the month. Write dates as 2024-03-01. For a "
    r"document's 01/03/2024 with the day first, use replace(., '(\d\d).(\d\d).(\d{4})', "
    "'$3-$2-$1'), and '$3-$1-$2' with the month first"
)


class Date(NamedTuple):
    #: As written, in ISO 8601.
    day: str
    #: Whole seconds in UTC, and the digits of their fraction, which sort as text.
    moment: tuple[float, str] | None


class Version(NamedTuple):
    parts: tuple[int, ...]
    #: A release comes after its pre-releases, such as `-rc1`.
    is_release: bool
    suffix: tuple[tuple[int, str], ...]


def is_local_date(text: str) -> bool:
    return _LOCAL_DATE.fullmatch(text.strip(SPACE)) is not None


def classify(value: Atomic) -> tuple[str, Any]:
    """The family of a number or a text, and what is compared within that family."""
    if not isinstance(value, str):
        return "number" if value == value else "nan", value
    if (number := text_to_decimal(value)) == number:
        return "number", number
    text = value.strip(SPACE)
    if found := _date(text, checked=type(value) is Untyped):
        return "date", found
    match = _VERSION.fullmatch(text)
    if match and match[1].count(".") >= (1 if (match[2] or "")[:1] == "-" else 2):
        return "version", _version(text)
    return "text", value


def ordered_pair(left: Atomic, right: Atomic, notes: Notes) -> tuple[Any, Any] | None:
    """What to compare in place of two numbers or texts. None if they have no order."""
    (family, first), (other, second) = classify(left), classify(right)
    if family == other == "number":
        if isinstance(left, str) and isinstance(right, str) and "." in left and "." in right:
            one, two = _version(left), _version(right)
            if one and two and (one < two, one > two) != (first < second, first > second):
                notes.short_versions = (right, left) if type(left) is Untyped else (left, right)
        return first, second
    if family == other == "date" and first.moment and second.moment:
        return first.moment, second.moment
    if "date" not in (family, other):
        _note_local_dates((left, right), notes)
    if family == other == "text":
        return first, second
    days = _day(left, first, right), _day(right, second, left)
    if days[0] and days[1]:
        length = min(map(len, days))
        return days[0][:length], days[1][:length]
    if "version" in (family, other):
        versions = _version(_written(left)), _version(_written(right))
        if versions[0] and versions[1]:
            notes.saw_versions = True
            _note_suffixes([(versions[0], left), (versions[1], right)], notes)
            return versions
    return None


def automatic_keys(values: Sequence[Atomic], notes: Notes, place: Span) -> list[Any]:
    """A key for each number or text. None for those outside the most common family."""
    if values and (numbers := texts_to_decimals(values)):
        return numbers
    classes = {value: classify(value) for value in dict.fromkeys(values)}
    if any(family == "version" for family, _ in classes.values()):
        for value, (family, _) in classes.items():
            if family != "version" and (version := _version(_written(value))):
                classes[value] = "version", version
    counts = Counter(family for value, (family, _) in classes.items() if value == value != "")
    main = max(counts, key=lambda each: (counts[each], _FAMILIES.index(each)), default="text")
    keys = {value: key for value, (family, key) in classes.items() if family == main}
    if main == "date":
        keys = {value: key.moment or _noon(key.day) for value, key in keys.items()}
    elif main != "number":
        _note_local_dates(list(keys)[:1], notes)
    if main == "version":
        _note_suffixes(sorted((key, _written(value)) for value, key in keys.items()), notes)
    if len(keys) < len(classes):
        for value in values:
            if value not in keys and value == value:
                notes.saw_incomparable(place, _written(value), _written(next(iter(keys), "")))
    return list(map(keys.get, values))


def _noon(day: str) -> tuple[float, str]:
    """A date's place among moments. In most zones, other days' moments stay on their side of it."""
    first = datetime.fromisoformat(f"{day[:8]}01T12Z").timestamp()
    return first + (int(day[8:]) - 1) * _DAY_SECONDS, ""


def _written(value: Atomic) -> str:
    """A number keeps its trailing zeros, as 2.10 is no 2.1 among versions."""
    if type(value) in NUMBERS and value - value == 0:
        return f"{shortest_decimal(value):f}"
    return spell(value).strip(SPACE)


def _date(text: str, *, checked: bool) -> Date | None:
    """No time zone means UTC. Unless `checked`, a bound such as 2026-02-31 is a date too."""
    match = _ISO_8601.fullmatch(text) or _RFC_822.fullmatch(text)
    if match is None:
        return None
    year, month, day, hour, minute, second, fraction, zone = match.group(
        "year", "month", "day", "hour", "minute", "second", "fraction", "zone"
    )
    if match.re is _RFC_822:
        year = year if len(year) == 4 else f"{19 + (year < '50')}{year}"
        month = f"{MONTHS.index(month.lower()) + 1:02}"
    written = f"{year}-{month}-{day:0>2}"
    zone = (zone or "Z").upper()
    if zone.lower() in ZONE_HOURS:
        zone = f"{ZONE_HOURS[zone.lower()]:+03}"
    try:
        if hour is None:
            return Date(date.fromisoformat(written).isoformat() if checked else written, None)
        midnight = datetime.fromisoformat(f"{written}T00{zone}").timestamp()
    except ValueError:
        return None
    seconds = (int(hour) * 60 + int(minute)) * 60 + int(second or 0)
    if seconds > _DAY_SECONDS or minute > "59":
        return None
    return Date(written, (midnight + seconds, (fraction or "").rstrip("0")))


def _day(value: Atomic, key: Any, other: Atomic) -> str:
    """The calendar date, or a year or a month that the expression gave."""
    if isinstance(key, Date):
        return key.day
    text = _written(value)
    is_asked = type(value) is not Untyped or (len(text) > 4 and len(_written(other)) == 4)
    return text if is_asked and _YEAR_OR_MONTH.fullmatch(text) else ""


def _version(text: str) -> Version | None:
    match = _VERSION.fullmatch(text)
    if match is None or (match[2] and "." not in match[1]):
        return None
    parts = list(map(int, match[1].split(".")))
    while parts and not parts[-1]:
        parts.pop()
    runs = re.findall(r"([a-z]+)|(\d{1,30})", (match[2] or "").lower())
    return Version(tuple(parts), not runs, tuple((int(n or -1), word) for word, n in runs))


def _note_suffixes(versions: Sequence[tuple[Version, Atomic]], notes: Notes) -> None:
    for (one, text), (other, other_text) in pairwise(versions):
        if one.parts == other.parts and one != other:
            notes.given.setdefault(
                Version,
                f'Only a suffix orders "{truncate(_written(text))}" and '
                f'"{truncate(_written(other_text))}". A version with a suffix was put before the '
                "one without, as for a pre-release. Check that this is what the suffix means.",
            )


def _note_local_dates(values: Sequence[Atomic], notes: Notes) -> None:
    for value in values:
        if isinstance(value, str) and value[:1].isdigit() and is_local_date(value):
            cause = f'"{truncate(value)}" was not ordered as a date.'
            notes.given.setdefault(Date, f"{cause} {LOCAL_DATE_ADVICE}.")
