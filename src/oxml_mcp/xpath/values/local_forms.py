"""Reads amounts, times, durations and dates that are not in a standard form.

It is imported only when such a text may have turned up, since its patterns take time to compile.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

from oxml_mcp.xpath.values.amounts import parse_amount
from oxml_mcp.xpath.values.kinds import Kind, Reading
from oxml_mcp.xpath.values.written_dates import (
    MONTH_NAME,
    ZONE,
    by_picture,
    iso_zone,
    month_numbers,
)

_CLOCK = re.compile(
    r"(?P<fields>\d{1,4}(?::[0-5]\d){1,2}|\d\d?(?:\.[0-5]\d)?(?= ?[ap]\.?m\.?$))"
    rf"(?P<fraction>[.,]\d+)?(?: ?(?P<half>[ap])\.?m\.?)?(?: ?{ZONE})?",
    re.IGNORECASE,
)
#: Such as 9h30, 1m 5s or 5 ft 11 in.
_MEASURE = re.compile(
    r"\d{1,3} ?(?:h|hrs?|hours?|m|min|days?|d(?= )|ft|'|lbs?) ?\d{1,2} ?(?:[hmsio\"][a-z]*)?"
    r"(?: ?\d{1,2} ?[ms][a-z]*)?"
)
_DURATION = re.compile(
    r"P(?=\d|T\d)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d]+\.?\d*)S)?)?"
)
_NUMERIC_DATE = re.compile(
    r"(\d\d?)(?P<mark>\. ?|[/-])(\d\d?)(?P=mark)((?:19|20)?\d\d)(?:(?P<gap>,? |T)(?P<time>\d.*))?"
)
_NAMED_DATE = re.compile(rf"(?P<day>\d\d?)[/-]{MONTH_NAME}[/-](?P<year>\d\d)")
_MONTHS = (
    re.compile(rf"{MONTH_NAME},? (?P<year>\d{{4}})"),
    re.compile(r"(?P<month>0?[1-9]|1[0-2])[/-](?P<year>(?:19|20)\d\d)"),
    re.compile(r"(?P<year>(?:19|20)\d\d)(?:/|-(?=\d$))(?P<month>0?[1-9]|1[0-2])"),
)
#: A quarter, a half or a week, before or after its year: Q4 2023, 2024-W9, KW 9/2024.
_PERIOD_NAME = r"(?P<unit>[QH]|[KC]?W|(?i:week))[ -]?(?P<number>\d\d?)"
_PERIODS = (
    re.compile(rf"{_PERIOD_NAME}[ /-]?(?:FY ?)?(?P<year>(?:19|20)\d\d)"),
    re.compile(rf"(?:FY ?)?(?P<year>(?:19|20)\d\d)[ /-]?{_PERIOD_NAME}"),
)
_TWO_FIELDS = re.compile(r"(\d\d?)/(0?[1-9]|[1-9]\d)")
_UNITS = (
    "oxml:number() drops a unit, and does not convert it. Bring the values to one unit, or order "
    "each unit apart"
)


def read_local(text: str) -> Reading | None:
    """`text` is short, and its white space is normalised."""
    return (
        _numeric_date(text) or _clock(text) or _amount(text) or _other_date(text) or _length(text)
    )


def conversion(texts: Sequence[str], family: str) -> str:
    """What to write so that these texts of one family have a certain order."""
    if family == "number":
        amounts = list(filter(None, map(parse_amount, texts)))
        calls = [
            call
            for mark, call in ((".", "oxml:number(.)"), (",", "oxml:number(., ',')"))
            if all(amount.value(mark) is not None for amount in amounts)
        ]
        if len({amount.unit for amount in amounts} - {("", "")}) > 1:
            return _UNITS
        if len(calls) == 1:
            return f"Convert them with {calls[0]}"
        return (
            "Convert them with oxml:number(.) where the decimal mark is a point, and with "
            "oxml:number(., ',') where it is a comma"
        )
    if family == "period":
        return "Order quarters, halves and weeks apart"
    if family == "duration":
        return "Convert them with xs:dayTimeDuration(.) or xs:yearMonthDuration(.)"
    pictures = dict.fromkeys(picture for text in texts for picture in _pictures(text))
    fitting = [each for each in pictures if all(_fits(text, each) for text in texts)]
    shown = fitting or [each for each in pictures if any(_fits(text, each) for text in texts)]
    calls = [f"oxml:date(., '{picture}')" for picture in shown[:3] or ["DD.MM.YYYY"]]
    if shown or family != "time":
        return f"Convert them with {' or '.join(calls)}"
    return "Convert them to one unit, as in substring-before(., ':') * 60 + substring-after(., ':')"


def _amount(text: str) -> Reading | None:
    amount = parse_amount(text)
    if amount is None or not amount.is_evident:
        return None
    with_point, with_comma = amount.value("."), amount.value(",")
    if with_point is None and with_comma is None:
        return None
    form = "#".join(amount.unit)
    if None not in (with_point, with_comma) and with_point != with_comma:
        # 1,250 may be 1.25. That keeps its order only among those that are just as ambiguous.
        form += "," if "," in amount.numeral else "."
    return Reading(Kind("number", form), (with_comma if with_point is None else with_point,))


def _clock(text: str) -> Reading | None:
    match = _CLOCK.fullmatch(text)
    if match is None:
        return None
    fields = list(map(int, re.split("[:.]", match["fields"])))
    if half := match["half"]:
        fields = [fields[0] % 12 + 12 * (half in "pP"), *fields[1:], 0, 0][:3]
    seconds = sum(field * unit for field, unit in zip(fields, (3600, 60, 1), strict=False))
    if zone := iso_zone(match["zone"] or "")[:6].strip("Z"):
        seconds -= int(zone[:3]) * 3600 + int(zone[0] + zone[4:]) * 60
    fraction = Decimal(f"0.{(match['fraction'] or '')[1:]}")
    # 12:30 may be minutes and seconds, so it has no certain place beside 1:02:03.
    form = "12-hour" if half else f"{len(fields)} fields"
    return Reading(Kind("time", form), (seconds + fraction,))


def _numeric_date(text: str) -> Reading | None:
    match = _NUMERIC_DATE.fullmatch(text)
    if match is None:
        return None
    first, second, last = map(int, match.group(1, 3, 4))
    is_short, time = len(match[4]) == 2, _clock(match["time"] or "0:00")
    is_year_first = is_short and 1 <= second <= 12 and 1 <= last <= 31
    has_day_and_month = 1 <= min(first, second) <= 12 and max(first, second) <= 31
    if time is None or not (has_day_and_month or is_year_first):
        return None
    years = [last, last + 100 * (last < 50)] if is_short else [last]
    orders = [(first, second, last)] if is_short else []
    orders += [(year, *rest) for year in years for rest in ((second, first), (first, second))]
    form = f"{match['mark']}{len(match[4])}"
    return Reading(Kind("date", form), tuple((*order, *time.keys) for order in orders))


def _other_date(text: str) -> Reading | None:
    for pattern in (_NAMED_DATE, *_MONTHS):
        if match := pattern.fullmatch(text):
            written, year = match["month"], int(match["year"])
            month = int(written) if written.isdigit() else month_numbers().get(written.lower())
            if month is None:
                return None
            if pattern is not _NAMED_DATE:
                return Reading(Kind("date", "month"), ((year, month),))
            day = int(match["day"])
            keys = (year, month, day), (year + 100 * (year < 50), month, day), (day, month, year)
            return Reading(Kind("date", "named month"), keys)
    if match := _PERIODS[0].fullmatch(text) or _PERIODS[1].fullmatch(text):
        unit = match["unit"] if match["unit"] in ("Q", "H") else "W"
        return Reading(Kind("period", unit), ((int(match["year"]), int(match["number"])),))
    if match := _TWO_FIELDS.fullmatch(text):  # a day and a month, a month and a year, or a fraction
        first, second = map(int, match.groups())
        keys_of_two = (first, second), (second, first), Fraction(first, second)
        return Reading(Kind("date", "two fields"), keys_of_two)
    return None


def _length(text: str) -> Reading | None:
    if _MEASURE.fullmatch(text):
        numbers = tuple(map(int, re.findall(r"\d+", text)))
        return Reading(Kind("time", re.sub(r"\d+", "#", text)), (numbers,))
    if match := _DURATION.fullmatch(text):
        years, months, days, hours, minutes, seconds = (Decimal(n or 0) for n in match.groups())
        months += 12 * years
        seconds += ((days * 24 + hours) * 60 + minutes) * 60
        keys = tuple(months * length * 86_400 + seconds for length in (28, 31))
        return Reading(
            Kind("duration", "months" if months else "seconds"), keys[: 1 + bool(months)]
        )
    return None


def _pictures(text: str) -> list[str]:
    """The oxml:date() pictures that the text may follow."""
    if match := _NUMERIC_DATE.fullmatch(text):
        year, times = "Y" * len(match[4]), _pictures(match["time"]) if match["time"] else []
        orders = [("DD", "MM", year), ("MM", "DD", year), (year, "MM", "DD")]
        time = match["gap"] + times[0] if times else ""
        return [match["mark"].join(order) + time for order in orders]
    if match := _CLOCK.fullmatch(text):
        fields = iter(["hh", "mm", "ss"])
        clock = re.sub(r"\d+", lambda _: next(fields), match["fields"])
        half = (" a" if text[match.start("half") - 1] == " " else "a") if match["half"] else ""
        zone = (" Z" if text[match.start("zone") - 1] == " " else "Z") if match["zone"] else ""
        return [clock + half + zone]
    others = "DD-MMM-YY", "DD/MMM/YY", "MMM YYYY", "MM/YYYY", "MM-YYYY", "YYYY-MM", "YYYY/MM"
    return [picture for picture in (*others, "MM/YY") if _fits(text, picture)]


def _fits(text: str, picture: str) -> bool:
    written = by_picture(text, picture) or "?"
    try:
        datetime.fromisoformat(written if written[2:3] != ":" else f"2000-01-01T{written}")
    except ValueError:
        return False
    return True
