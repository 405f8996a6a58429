"""format-date, format-time and format-dateTime (Functions and Operators, section 9.8)."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property, lru_cache

from oxml_mcp.document.characters import words
from oxml_mcp.errors import truncate
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.number_pictures import Digits, english, numeral, wrong_picture
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.temporal import Moment
from oxml_mcp.xpath.values.temporal_types import Date10, Time

_PIECE = re.compile(r"\[\[|\]\]|\[[^\[\]]*\]|[\[\]]")
_MARKER = re.compile(
    r"\[(?P<component>[YMDdFWwHhPmsfZzCE])(?P<token>[^,]*?|.*?(?=[atco]?,))(?P<modifier>[atco]?)"
    r"(?:,(?P<least>\*|[0-9]{1,9})(?:-(?P<most>\*|[0-9]{1,9}))?)?\]"
)
_USUAL_TOKENS = (
    dict.fromkeys("FPCE", "n") | dict.fromkeys("ms", "01") | dict.fromkeys("Zz", "01:01")
)
_FIELDS = {"Y": "year", "M": "month", "D": "day", "H": "hour", "m": "minute", "s": "second"}
_LACKING: dict[type, str] = {Date10: "HhPmsf", Time: "YMDdFWwE"}
_CALENDARS = words(
    "AD AH AME AM AP AS BE CB CE CL CS EE FE ISO JE KE KY ME MS NS OS RS SE SH SS TE VE VS"
)
_MILITARY_ZONES = "YXWVUTSRQPONZABCDEFGHIKLM"  # from -12:00 to +12:00
_OPTIONS = "xs:string, xs:string?, xs:string?, xs:string?"


@dataclass(frozen=True)
class _Marker:
    component: str
    token: str
    modifier: str
    least: int
    most: int | None

    @cached_property
    def has_digits(self) -> bool:
        return any(sign.isdecimal() for sign in self.token)


@function(f"format-dateTime(xs:dateTime?, {_OPTIONS}) as xs:string?", given="frame", arities=(2, 5))
@function(f"format-date(xs:date?, {_OPTIONS}) as xs:string?", given="frame", arities=(2, 5))
@function(f"format-time(xs:time?, {_OPTIONS}) as xs:string?", given="frame", arities=(2, 5))
def _format(
    frame: Frame,
    moment: Moment,
    picture: str,
    language: str | None = None,
    calendar: str | None = None,
    place: str | None = None,
) -> str | None:
    if moment is None:
        return None
    if place and "/" in place:
        raise Fault("FOFD1340", "there is no table of places. Use adjust-dateTime-to-timezone()")
    length = len(picture)

    def expand(piece: re.Match[str]) -> str:
        nonlocal length
        if piece[0] in ("[[", "]]"):
            return piece[0][0]
        marker = _read_marker(piece[0])
        if marker.component in _LACKING.get(type(moment), ""):
            raise Fault("FOFD1350", f"this type of value has no [{marker.component}]")
        frame.check_text(length := length + marker.least)
        return _write(moment, marker)

    notes = _fallback_notes(language, calendar) if language or calendar else ""
    return notes + _PIECE.sub(expand, picture)


def _fallback_notes(language: str | None, calendar: str | None) -> str:
    """The specification has the result say so when another language or calendar was asked for."""
    calendar = (calendar or "AD").removeprefix("Q{}")
    local = calendar.rpartition("}")[2]
    if not QName.pattern.match(local) or (
        calendar not in _CALENDARS and not set(":}") & set(calendar)
    ):
        raise Fault("FOFD1340", f'"{truncate(calendar)}" is not a calendar')
    is_english = (language or "en").lower().partition("-")[0] == "en"
    return "[Calendar: AD]" * (calendar not in ("AD", "ISO")) + "[Language: en]" * (not is_english)


@lru_cache(maxsize=64)
def _read_marker(written: str) -> _Marker:
    match = _MARKER.fullmatch(text := "".join(words(written)))
    if match is None:
        raise wrong_picture(text)
    least, most = (
        None if width in (None, "*") else int(width) for width in match.group("least", "most")
    )
    if 0 in (least, most) or (least and most and most < least):
        raise wrong_picture(text)
    component, token, modifier = match.group("component", "token", "modifier")
    if not token:
        token, modifier = modifier or _USUAL_TOKENS.get(component, "1"), ""
    return _Marker(component, token, modifier, least or 0, most)


def _write(moment: Moment, marker: _Marker) -> str:
    if marker.component in "Zz":
        return _write_zone(moment, marker)
    if marker.component == "f":
        return _write_fraction(moment, marker)
    if marker.component in "PCE" or (marker.component in "MF" and marker.token in ("N", "n", "Nn")):
        name = _name(moment, marker.component)
        name = {"N": name.upper(), "n": name.lower()}.get(marker.token, name)
        if marker.most and len(name) > marker.most:
            name = name[: min(marker.most, max(marker.least, 3))]  # as names are usually shortened
        return name.ljust(marker.least)
    number, ordinal = _number(moment, marker.component), marker.modifier == "o"
    digits = Digits.read_checked(marker.token) if marker.has_digits else None
    if marker.component == "Y":
        shown_digits = digits.total if digits and digits.total > 1 else None
        if kept := marker.most or (None if marker.least > (shown_digits or 0) else shown_digits):
            number %= 10 ** min(max(kept, digits.mandatory if digits else 0), 10)
    if digits:
        return digits.write(str(number).zfill(marker.least)) + (
            str(english().ordinal_suffix(number)) if ordinal else ""
        )
    if marker.token in ("N", "n", "Nn"):
        return _write(moment, replace(marker, token=_USUAL_TOKENS.get(marker.component, "1")))
    return numeral(number, marker.token, ordinal=ordinal).ljust(marker.least)


def _day(moment: Moment) -> date:
    """A date with the same weeks. The calendar repeats every 400 years."""
    return date(2000 + moment.year % 400, moment.month, moment.day)


def _name(moment: Moment, component: str) -> str:
    match component:
        case "M":
            return str(english().int_to_month(moment.month, "en")).title()
        case "F":
            return str(english().int_to_weekday(_day(moment).isoweekday(), "en")).title()
        case "P":
            return "Am" if moment.hour < 12 else "Pm"
    return "BC" if component == "E" and moment.bce else "AD"


def _number(moment: Moment, component: str) -> int:
    if component in _FIELDS:
        return abs(int(getattr(moment, _FIELDS[component])))
    day = _day(moment)
    thursday = day + timedelta(4 - day.isoweekday())  # a week belongs to the month of its Thursday
    numbers: dict[str, int] = {
        "d": day.timetuple().tm_yday,
        "F": day.isoweekday(),
        "W": day.isocalendar().week,
        "w": (thursday.day + 6) // 7,
        "h": moment.hour % 12 or 12,
    }
    return numbers[component]


def _write_fraction(moment: Moment, marker: _Marker) -> str:
    """Fractions are cut, not rounded, and their pattern is read from the left."""
    digits = Digits.read_checked(marker.token[::-1] if marker.has_digits else "1")
    has_width = marker.least or marker.most
    most = marker.most if has_width or digits.total == 1 else digits.total
    fraction = f"{moment.microsecond:06}"[: most and max(most, digits.mandatory)]
    return digits.write(fraction.rstrip("0").ljust(marker.least, "0")[::-1], repeat=False)[::-1]


def _write_zone(moment: Moment, marker: _Marker) -> str:
    if moment.tzinfo is None:
        return "J" if marker.token == "Z" else ""
    offset = moment.tzinfo.offset // timedelta(minutes=1)
    hours, minutes = divmod(abs(offset), 60)
    if marker.token == "Z" and not minutes and hours <= 12:
        return _MILITARY_ZONES[12 + offset // 60]
    if marker.modifier == "t" and not offset:
        return "Z"
    digits = Digits.read_checked(marker.token if marker.has_digits else "01:01")
    if digits.separators or digits.total > 2:
        text = digits.write(f"{hours}{minutes:02}", repeat=False)
    else:
        text = digits.write(str(hours))
        text += f":{digits.write(f'{minutes:02}')}" if minutes else ""
    return "GMT" * (marker.component == "z") + ("-" if offset < 0 else "+") + text
