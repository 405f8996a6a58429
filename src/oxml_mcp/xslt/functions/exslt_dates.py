"""The parts of a date, from EXSLT's dates module. DocBook's man pages need them."""

from __future__ import annotations

import calendar
import math
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from oxml_mcp.xpath import Frame
from oxml_mcp.xpath.functions.number_pictures import english
from oxml_mcp.xslt.functions.registry import function

_DATES = "http://exslt.org/dates-and-times"
_MOMENT = re.compile(
    # A dash stands for a missing year or month, as in --05, --05-07 and ---07.
    r"\s*(?:(?:(?P<year>\d{4})|-(?=--?\d))"
    r"(?:-(?:(?P<month>\d\d)|(?<=--)(?=-))(?:-(?P<day>\d\d))?)?)?"
    r"(?:(?:^|T)(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)(?P<fraction>\.\d+)?)?"
    r"(?P<zone>Z|[+-]\d\d:\d\d)?\s*",
    re.ASCII,
)
_FIELDS = {"year": 2000, "month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0}


@function("date:date-time() as xs:string", _DATES, given="frame")
def _now(frame: Frame) -> str:
    return frame.context.now.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _declare(name: str, returns: str, needed: str, part: Callable[[datetime, Any], Any]) -> None:
    """A text that is no date, or lacks a `needed` field, gives NaN or an empty string."""
    nothing = "" if returns == "string" else math.nan

    @function(f"date:{name}(xs:string) as xs:anyAtomicType", _DATES, given="frame")
    def read(frame: Frame, text: str | None = None) -> Any:
        written = _MOMENT.fullmatch(_now(frame) if text is None else text)
        if written is None or not all(written[field] for field in needed.split()):
            return nothing
        fields: Any = {field: int(written[field] or first) for field, first in _FIELDS.items()}
        try:
            value = part(datetime(**fields), written.groupdict(""))
        except ValueError:
            return nothing
        return float(value) if returns == "number" else value


def _month(moment: datetime) -> str:
    return str(english().int_to_month(moment.month, "en")).title()


def _day(moment: datetime) -> str:
    return str(english().int_to_weekday(moment.isoweekday(), "en")).title()


_declare("date", "string", "year day", lambda at, text: f"{at.date()}{text['zone']}")
_declare("time", "string", "hour", lambda at, text: f"{at.time()}{text['fraction']}{text['zone']}")
_declare("year", "number", "year", lambda at, _: at.year)
_declare("leap-year", "boolean", "year", lambda at, _: calendar.isleap(at.year))
_declare("month-in-year", "number", "month", lambda at, _: at.month)
_declare("month-name", "string", "month", lambda at, _: _month(at))
_declare("month-abbreviation", "string", "month", lambda at, _: _month(at)[:3])
_declare("week-in-year", "number", "year day", lambda at, _: at.isocalendar().week)
_declare("day-in-year", "number", "year day", lambda at, _: at.timetuple().tm_yday)
_declare("day-in-month", "number", "day", lambda at, _: at.day)
_declare("day-in-week", "number", "year day", lambda at, _: at.isoweekday() % 7 + 1)
_declare("day-name", "string", "year day", lambda at, _: _day(at))
_declare("day-abbreviation", "string", "year day", lambda at, _: _day(at)[:3])
_declare("hour-in-day", "number", "hour", lambda at, _: at.hour)
_declare("minute-in-hour", "number", "hour", lambda at, _: at.minute)
_declare("second-in-minute", "number", "hour", lambda _, text: text["second"] + text["fraction"])
