"""Dates and times in text: the standard forms, and any other by a picture such as `DD.MM.YY`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache, lru_cache
from typing import NamedTuple

from oxml_mcp.lazy import regex
from oxml_mcp.xpath.values.temporal import DAY_SECONDS, ZONE_HOURS

#: In English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
ZONE = rf"(?P<zone>Z|(?:GMT|UTC)?[+-]\d\d(?::?\d\d)?|{'|'.join(ZONE_HOURS)})"
MONTH_NAME = r"(?P<month>[^\W\d_]{3,10})\.?"
_TIME = (
    r"(?P<hour>\d\d?):?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
)
_YEAR = r"(?P<year>(?!0000)\d{4})"
_WEEKDAY = r"(?:[^\W\d_]{2,10}\.?,? ?)??"
_DAY = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th|er)?"
_THEN_TIME = rf"(?:(?:T|:|,? (?:at )?){_TIME})? ?{ZONE}?"
#: The forms that have one reading: the year first, as in ISO 8601, or the month by name.
_FORMS = (
    rf"{_YEAR}(?:[-/](?=\d\d?[-/])|(?=\d{{4}}T)|\.(?=\d+\.\d+ \d+:)|年)"
    rf"(?P<month>\d\d?)[-/.月]?(?P<day>\d\d?)日?{_THEN_TIME}",
    rf"{_WEEKDAY}(?P<day>\d\d?) {MONTH_NAME} (?P<year>\d\d)(?: {_TIME} ?{ZONE}?)?",  # RFC 822
    rf"{_WEEKDAY}{_DAY}(?: de |[ /-])?{MONTH_NAME}(?: de |,? |[/-])?{_YEAR}{_THEN_TIME}",
    rf"{_WEEKDAY}{MONTH_NAME} {_DAY},? {_YEAR}{_THEN_TIME}",
    rf"{_WEEKDAY}{MONTH_NAME} {_DAY} {_TIME} ?{ZONE}? {_YEAR}",  # C's and Java's default
)
_PICTURE_FIELDS = {
    "YYYY": _YEAR,
    "YY": r"(?P<year>\d\d)",
    "MMM": MONTH_NAME,
    "MM": r"(?P<month>\d{1,2})",
    "DD": r"(?P<day>\d{1,2})",
    "HH": r"(?P<hour>\d{1,2})",
    "minute": r"(?P<minute>\d\d)",
    "SS": r"(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?",
    "A": r"(?P<half>[ap])\.?m\.?",
    "Z": ZONE,
    "EEE": r"[^\W\d_]+\.?",
}
_ISO = regex(
    r"\d{4}-\d\d-\d\d"
    r"(?:([T ])(?!24)\d\d:\d\d:\d\d(?:\.\d{1,6})?(Z|[+-](?:0\d|1[0-3]):[0-5]\d)?)?",
    re.ASCII,
)
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_FAR_ZONE = regex(r":(?:[6-9]\d\n|(?<=[+-](?:1[4-9]|[2-9]\d):))")


class Date(NamedTuple):
    #: As written, in ISO 8601.
    day: str
    #: Whole seconds in UTC, and the digits of their fraction, which sort as text.
    moment: tuple[float, str] | None


def parse_date(text: str, *, checked: bool) -> Date | None:
    """No time zone means UTC. Unless `checked`, a bound such as 2026-02-31 is a date too."""
    for index in range(len(_FORMS)):
        if match := _form(index).fullmatch(text):
            break
    else:
        return None
    day, time, zone = _iso_parts(match.groupdict())
    try:
        if not time:
            date.fromisoformat(day if checked else f"{day[:8]}01")
            return Date(day, None) if day[8:] < "40" else None
        midnight = datetime.fromisoformat(f"{day}T00{zone or 'Z'}").timestamp()
    except ValueError:
        return None
    seconds = (int(time[:2]) * 60 + int(time[3:5])) * 60 + int(time[6:8])
    if seconds > DAY_SECONDS or time[3] > "5":
        return None
    return Date(day, (midnight + seconds, time[9:].rstrip("0")))


def iso_moment(text: str) -> date | None:
    """A fast path for the usual forms of a date without a zone, and of a date with a time."""
    try:
        if _ISO.fullmatch(text):
            return (datetime if len(text) > 10 else date).fromisoformat(text)
    except ValueError:
        pass
    return None


def iso_moments(texts: Sequence[str]) -> list[date] | None:
    """The same in C. None unless all are dates, or all have one separator and a zone or none."""
    lines = "\n".join(texts) + "\n"
    shapes = set(lines.encode(errors="replace").translate(_DIGITS_AS_ZEROS).splitlines())
    forms = {(m := _ISO.fullmatch(shape.decode())) and (m[1], not m[2]) for shape in shapes}
    if len(forms) != 1 or None in forms or "T24" in lines or " 24" in lines:
        return None
    if any(shape[-6] in b"+-" for shape in shapes if len(shape) > 10) and _FAR_ZONE.search(lines):
        return None
    try:
        return list(map((datetime if len(texts[0]) > 10 else date).fromisoformat, texts))
    except ValueError:
        return None


def by_picture(text: str, picture: str) -> str | None:
    """The date, date-time or time in ISO 8601. Raises ValueError for a faulty picture."""
    match = _picture_pattern(picture).fullmatch(text)
    if match is None:
        return None
    day, time, zone = _iso_parts(match.groupdict())
    return "T".join(filter(None, (day, time))) + zone


@cache
def month_numbers() -> dict[str, int]:
    """By each name, and by each abbreviation that stands for one month only."""
    found = {
        name[:length]: number
        for number, names in enumerate(_MONTH_NAMES, 1)
        for name in names.split()
        for length in (3, 4, 5, None)
    }
    del found["jui"]
    return found


@cache
def _form(index: int) -> re.Pattern[str]:
    """Compiled on first use, since most documents have only the first form."""
    return re.compile(_FORMS[index], re.IGNORECASE)


def _iso_parts(fields: dict[str, str | None]) -> tuple[str, str, str]:
    """The day, the time and the zone, each empty if it is absent. Their ranges are not checked."""
    get, day, time = fields.get, "", ""
    if year := get("year"):
        month = get("month") or "1"
        number = int(month) if month.isdigit() else month_numbers().get(month.lower(), 0)
        year = year if len(year) == 4 else f"{19 + (year < '50')}{year}"
        day = f"{year}-{number:02}-{get('day') or '1':0>2}"
    if written := get("hour"):
        hour = int(written)
        if (half := get("half")) and hour <= 12:
            hour = hour % 12 + 12 * (half in "pP")
        time = f"{hour:02}:{get('minute') or '00'}:{get('second') or '00'}"
        time += f".{get('fraction')}" if get("fraction") else ""
    return day, time, iso_zone(get("zone") or "")


def iso_zone(zone: str) -> str:
    if zone.lower() in ZONE_HOURS:
        return f"{ZONE_HOURS[zone.lower()]:+03}:00"
    zone = zone.upper().lstrip("GMTUC").replace(":", "")
    return f"{zone[:3]}:{zone[3:] or '00'}" if zone[1:] else zone


@lru_cache(maxsize=64)
def _picture_pattern(picture: str) -> re.Pattern[str]:
    """A field's letters may be in either case. `mm` is the minute when it follows the hour."""
    parts: list[str] = []
    names: list[str] = []
    for run in re.finditer(r"([a-zA-Z])\1*|'([^']+)'|.", " ".join(picture.split())):
        letter, length = (run[1] or "").upper(), len(run[0])
        name = {"Y": "YY" if length == 2 else "YYYY", "M": "MMM" if length > 2 else "MM"}.get(
            letter
        ) or next((each for each in _PICTURE_FIELDS if each[0] == letter), "")
        if name == "MM" and names[-1:] == ["HH"]:
            name = "minute"
        names += [name] if name else []
        parts.append(_PICTURE_FIELDS.get(name) or re.escape(run[2] or run[0]))
    # Fields that touch, as in DDMMYY, have a fixed width.
    pattern = re.sub(r"\{1,2\}(?=\)\(\?P<(?!half|zone))", "{2}", "".join(parts))
    pattern = re.sub(r"(\}\)|\\d\))(\(\?P<\w+>\\d)\{1,2\}", r"\1\2{2}", pattern)
    fields = {name[0] for name in names}
    is_date, is_time = {"Y", "M"} <= fields, "H" in fields and fields.isdisjoint("YMD")
    if len(fields) < len(names) or not (is_date or is_time) or "[" in picture:
        raise ValueError(picture)
    return re.compile(pattern, re.IGNORECASE)
