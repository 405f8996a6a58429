"""A worksheet's number as the text that its format says it is: a number, an id, a date or a time.

openpyxl knows the formats and the two date systems. It is slow to import, so that waits until a
cell has a format.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import partial

#: The built-in formats that are dates in Chinese, Japanese, Korean and Thai, which openpyxl lacks
_LOCAL_DATES = frozenset([*range(27, 37), *range(50, 59), *range(71, 79), 81])
_PADDED = re.compile("0{2,}")
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')
_LONGEST_FORMAT = 255  # as in Excel


def number_text(value: str) -> str:
    """The shortest decimal for the same double: Excel saves 19.99 as 19.989999999999998."""
    if value.isdigit():
        return value
    text = repr(float(value))
    return f"{Decimal(text):f}" if "e" in text else text.removesuffix(".0")


def converter(format_id: int, code: str | None, *, is_1904: bool) -> Callable[[str], str]:
    """`code` is the workbook's own definition of the format, if it has one."""
    if code is None and format_id < 14:  # General, and the plain numbers
        return number_text
    from openpyxl.styles import numbers
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    built_in = "yyyy-mm-dd" if format_id in _LOCAL_DATES else numbers.BUILTIN_FORMATS.get(format_id)
    code = (code or built_in or "")[:_LONGEST_FORMAT]
    if _PADDED.fullmatch(code):
        return lambda value: number_text(value).zfill(len(code))
    if not numbers.is_date_format(code):
        return number_text
    epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
    read = partial(from_excel, epoch=epoch, timedelta=numbers.is_timedelta_format(code))
    shows_time = bool(re.search("[hs]", _LITERALS.sub("", code), re.IGNORECASE))

    def as_date(value: str) -> str:
        try:
            return _iso_text(read(float(value)), shows_time=shows_time)
        except (OverflowError, ValueError):  # no date, so Excel shows ####
            return number_text(value)

    return as_date


def _iso_text(moment: datetime | time | timedelta, *, shows_time: bool) -> str:
    if isinstance(moment, timedelta):
        minutes, seconds = divmod(abs(moment), timedelta(minutes=1))
        sign = "-" if moment < timedelta() else ""
        return f"{sign}PT{minutes // 60}H{minutes % 60}M{seconds.total_seconds():g}S"
    if isinstance(moment, datetime) and not shows_time and moment.time() == time():
        return moment.date().isoformat()
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")
