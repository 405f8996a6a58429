"""Arithmetic on elementpath's dates and times. A value without a time zone is in UTC."""

from __future__ import annotations

import calendar
from datetime import timedelta
from decimal import Decimal
from typing import Any, TypeAlias

from elementpath.datatypes import DayTimeDuration, Time

#: A date, a time, a date-time or a part of a date.
Moment: TypeAlias = Any

MOMENTS = ("dateTime", "date", "time", "gYearMonth", "gYear", "gMonthDay", "gMonth", "gDay")
_DAY_SECONDS = 24 * 60 * 60


def rebuilt(cls: Any, moment: Moment, **changes: object) -> Moment:
    """A value of class `cls` with the fields of `moment` that the class has."""
    return cls(**{field: getattr(moment, field) for field in cls.pattern.groupindex} | changes)


def seconds_in(delta: timedelta) -> Decimal:
    return Decimal(delta // timedelta(microseconds=1)).scaleb(-6)


def add_seconds(moment: Moment, seconds: Decimal) -> Moment:
    return moment + DayTimeDuration(seconds % _DAY_SECONDS if type(moment) is Time else seconds)


def add_months(moment: Moment, months: int) -> Moment:
    # There is no year 0, so the years before it are counted one higher.
    year, month = divmod((moment.year + moment.bce) * 12 + moment.month - 1 + months, 12)
    year -= year <= 0
    day = min(moment.day, calendar.monthrange(year, month + 1)[1])
    return rebuilt(type(moment), moment, year=year, month=month + 1, day=day)
