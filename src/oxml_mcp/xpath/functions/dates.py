"""Functions on dates and times. The implicit time zone is UTC on every host."""

from __future__ import annotations

import re
from datetime import timedelta
from decimal import Decimal
from functools import partial

from oxml_mcp.document.characters import normalize_space
from oxml_mcp.errors import truncate
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.atomic import Atomic
from oxml_mcp.xpath.values.casting import cast
from oxml_mcp.xpath.values.temporal import (
    MONTHS,
    ZONE_HOURS,
    Moment,
    add_seconds,
    rebuilt,
    seconds_in,
)
from oxml_mcp.xpath.values.temporal_types import Date10, DateTime10, DayTimeDuration, Time, Timezone

_IMPLICIT_ZONE = DayTimeDuration(0)


def _ietf_forms() -> list[str]:
    """The grammar of Functions and Operators 9.9.1, for text in small letters and single spaces."""
    weekday = "(?:(?:mon|tue|wed|thu|fri|sat|sun|(?:mon|tues|wednes|thurs|fri|satur|sun)day),? )?"
    day, month, year = (
        r"(?P<day>\d\d?)",
        f"(?P<month>{'|'.join(MONTHS)})",
        r"(?P<year>(?:\d\d){1,2})",
    )
    gap, names = "(?: | ?- ?)", "|".join(ZONE_HOURS)
    offset = (
        rf"(?P<sign>[+-])(?P<zone_hours>\d\d??):?(?P<zone_minutes>\d\d)?(?: ?\( ?(?:{names}) ?\))?"
    )
    clock = r"(?P<hours>\d\d?):(?P<minutes>\d\d)(?::(?P<seconds>\d\d(?:\.\d+)?))?"
    time = f"{clock}(?: ?(?:(?P<zone>{names})|{offset}))?"
    return [
        f"{weekday}{day}{gap}{month}{gap}{year} {time}",
        f"{weekday}{month}{gap}{day} {time} {year}",
    ]


@function("current-dateTime() as xs:dateTime", given="frame")
def _now(frame: Frame) -> Moment:
    return rebuilt(DateTime10, frame.context.now, tzinfo=Timezone(timedelta()))


function("current-date() as xs:date", given="frame")(lambda frame: rebuilt(Date10, _now(frame)))
function("current-time() as xs:time", given="frame")(lambda frame: rebuilt(Time, _now(frame)))
function("implicit-timezone() as xs:dayTimeDuration")(lambda: _IMPLICIT_ZONE)


@function("dateTime(xs:date?, xs:time?) as xs:dateTime?")
def _date_time(date: Moment, time: Moment) -> Moment:
    if date is None or time is None:
        return None
    if date.tzinfo and time.tzinfo and date.tzinfo != time.tzinfo:
        raise Fault("FORG0008", "the date and the time are in different time zones")
    day = {"year": date.year, "month": date.month, "day": date.day}
    return rebuilt(DateTime10, time, **day, tzinfo=date.tzinfo or time.tzinfo)


@function("seconds-from-dateTime(xs:dateTime?) as xs:decimal?")
@function("seconds-from-time(xs:time?) as xs:decimal?")
def _seconds(moment: Moment) -> Atomic:
    return moment and moment.second + Decimal(moment.microsecond).scaleb(-6)


def _field(name: str, moment: Moment) -> int | None:
    return None if moment is None else int(getattr(moment, name))


for _name in ("year", "month", "day", "hours", "minutes"):
    for _type in ("dateTime", "time" if _name.endswith("s") else "date"):
        _head = f"{_name}-from-{_type}(xs:{_type}?) as xs:integer?"
        function(_head)(partial(_field, _name.removesuffix("s")))


def _duration_part(total: str, unit: int, cycle: int | None, duration: Atomic) -> Atomic:
    if duration is None:
        return None
    length = Decimal(getattr(duration, total))  # whose // and % keep the sign
    within = length % cycle if cycle else length
    return within if (total, unit) == ("seconds", 1) else int(within // unit)


for _name, _part in {
    "years": ("months", 12, None),
    "months": ("months", 1, 12),
    "days": ("seconds", 86_400, None),
    "hours": ("seconds", 3_600, 86_400),
    "minutes": ("seconds", 60, 3_600),
    "seconds": ("seconds", 1, 60),
}.items():
    _returns = "decimal" if _name == "seconds" else "integer"
    function(f"{_name}-from-duration(xs:duration?) as xs:{_returns}?")(
        partial(_duration_part, *_part)
    )


@function("timezone-from-dateTime(xs:dateTime?) as xs:dayTimeDuration?")
@function("timezone-from-date(xs:date?) as xs:dayTimeDuration?")
@function("timezone-from-time(xs:time?) as xs:dayTimeDuration?")
def _timezone(moment: Moment) -> Atomic:
    return moment and moment.tzinfo and DayTimeDuration(seconds_in(moment.tzinfo.offset))


@function("adjust-dateTime-to-timezone(xs:dateTime?, xs:dayTimeDuration?) as xs:dateTime?")
@function("adjust-date-to-timezone(xs:date?, xs:dayTimeDuration?) as xs:date?")
@function("adjust-time-to-timezone(xs:time?, xs:dayTimeDuration?) as xs:time?")
def _adjust(moment: Moment, zone: DayTimeDuration | None = _IMPLICIT_ZONE) -> Moment:
    if moment is None:
        return None
    try:
        tzinfo = zone and Timezone.fromduration(zone)
    except ValueError:
        raise Fault("FODT0003", "a time zone is whole minutes, from -PT14H to PT14H") from None
    if zone and moment.tzinfo:
        moment = add_seconds(moment, zone.seconds - seconds_in(moment.tzinfo.offset))
    return rebuilt(type(moment), moment, tzinfo=tzinfo)


@function("parse-ietf-date(xs:string?) as xs:dateTime?")
def _parse_ietf_date(text: str | None) -> Moment:
    """elementpath's uses strptime(), whose names of months are the process locale's."""
    if text is None:
        return None
    plain = normalize_space(text).lower()
    match = next(
        filter(None, (re.fullmatch(form, plain, re.ASCII) for form in _ietf_forms())), None
    )
    if match is None:
        example = "Wed, 06 Jun 1994 07:29:35 GMT"
        raise Fault("FORG0010", f'"{truncate(text)}" is not a date like "{example}"')
    parts = match.groupdict("00")
    year = parts["year"] if len(parts["year"]) == 4 else f"19{parts['year']}"
    date = f"{year}-{MONTHS.index(parts['month']) + 1:02}-{parts['day']:0>2}"
    time = f"{parts['hours']:0>2}:{parts['minutes']}:{parts['seconds']}"
    if match["sign"]:
        zone = f"{parts['sign']}{parts['zone_hours']:0>2}:{parts['zone_minutes']}"
    else:
        zone = f"{ZONE_HOURS[match['zone'] or 'utc']:+03}:00"
    return cast(f"{date}T{time}{zone}", "dateTime")
