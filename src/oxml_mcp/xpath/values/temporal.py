"""Arithmetic on elementpath's dates and times. A value without a time zone is in UTC."""

from __future__ import annotations

import math
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, TypeAlias

from oxml_mcp.xpath.values.atomic import CLASSES

#: A date, a time, a date-time or a part of a date.
Moment: TypeAlias = Any

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
#: The zones that RFC 822 names.
ZONE_HOURS = {"utc": 0, "ut": 0, "gmt": 0, "est": -5, "edt": -4, "cst": -6, "cdt": -5}
ZONE_HOURS |= {"mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
DAY_SECONDS = 24 * 60 * 60
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146_097  # then the calendar repeats, so Python's years suffice
_YEAR_ZERO_DAYS = 366  # which XSD 1.0 leaves out


def rebuilt(cls: Any, moment: Moment, **changes: object) -> Moment:
    """A value of class `cls` with the fields of `moment` that the class has."""
    return cls(**{field: getattr(moment, field) for field in cls.pattern.groupindex} | changes)


def seconds_in(delta: timedelta) -> Decimal:
    return Decimal(delta // timedelta(microseconds=1)).scaleb(-6)


def instant(moment: Moment) -> Decimal:
    """Seconds on the UTC time line. elementpath compares the years first, and the zones after."""
    return _local_seconds(moment) - (seconds_in(moment.tzinfo.offset) if moment.tzinfo else 0)


def add_seconds(moment: Moment, seconds: Decimal) -> Moment:
    if type(moment) is CLASSES["date"] and 1_000 < moment.year < 9_000 and abs(seconds) < 10**10:
        # The usual case, and the same as below.
        later = date(moment.year, moment.month, moment.day)
        later += timedelta(math.floor(seconds) // DAY_SECONDS)
        return type(moment)(later.year, later.month, later.day, moment.tzinfo)
    total = _local_seconds(moment) + seconds
    days = math.floor(total) // DAY_SECONDS
    time = timedelta(microseconds=int((total - days * DAY_SECONDS).scaleb(6)))
    cycles, day = divmod(days - _YEAR_ZERO_DAYS * (days < 0), _CYCLE_DAYS)
    local = datetime.min + timedelta(day) + time
    year = {} if type(moment) is CLASSES["time"] else {"year": local.year + cycles * _CYCLE_YEARS}
    return rebuilt(type(moment), local, tzinfo=moment.tzinfo, **year)


def _local_seconds(moment: Moment) -> Decimal:
    """From the start of year 1, by the moment's own clock."""
    cycles, year = divmod(moment.year - 1, _CYCLE_YEARS)
    # The day is added, since XSD 1.1 has a 29 February in 1 BCE, and this calendar has none.
    days = date(year + 1, moment.month, 1).toordinal() + moment.day - 2
    days += cycles * _CYCLE_DAYS + _YEAR_ZERO_DAYS * moment.bce
    seconds = days * DAY_SECONDS + moment.hour * 3600 + moment.minute * 60 + moment.second
    return Decimal(seconds * 10**6 + moment.microsecond).scaleb(-6)


def add_months(moment: Moment, months: int) -> Moment:
    import calendar  # slow to import

    # There is no year 0, so the years before it are counted one higher.
    year, month = divmod((moment.year + moment.bce) * 12 + moment.month - 1 + months, 12)
    year -= year <= 0
    day = min(moment.day, calendar.monthrange(year, month + 1)[1])
    return rebuilt(type(moment), moment, year=year, month=month + 1, day=day)
