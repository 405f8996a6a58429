"""The ordering of "auto" for two values: `<` and its like. `sorting` does the same for many.

XPath 1.0 calls every comparison of dates false, and 3.1 puts "10" before "9". Here a text is
compared as what it reads as. Where that is open to doubt, the comparison is refused.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from oxml_mcp.errors import truncate
from oxml_mcp.lazy import regex
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values import kinds
from oxml_mcp.xpath.values.atomic import Atomic, Untyped
from oxml_mcp.xpath.values.kinds import Kind
from oxml_mcp.xpath.values.notes import Notes
from oxml_mcp.xpath.values.readings import as_written, conversion_for, read
from oxml_mcp.xpath.values.versions import Version, parse_version
from oxml_mcp.xpath.values.written_dates import Date, iso_moment

_YEAR_OR_MONTH = regex(r"\d{4}(?:-(?:0[1-9]|1[0-2]))?", re.ASCII)
_BEGINS_AS_NUMBER = regex(r"\s*[^\w\s]{0,2}\s?\d")
_PLAIN_AMOUNT = Kind("number", "#")
_CLOCKS = {Kind("time", "2 fields"), Kind("time", "3 fields"), Kind("time", "12-hour")}
_AS_TEXT = (
    "Filter out the others, or convert them. To order them all as text, name the collation "
    "'http://www.w3.org/2005/xpath-functions/collation/codepoint'"
)


def uncertain_order(values: Sequence[Atomic], advice: str = "") -> Fault:
    """The first two values are shown. The conversion fits them all."""
    shown = " and ".join(f'"{truncate(as_written(value), 60)}"' for value in values[:2])
    advice = advice or conversion_for(values) or _AS_TEXT
    return Fault("FORG0006", f"{shown} have no certain order. {advice}")


def local_date_fault(literal: str) -> Fault | None:
    """For a bound such as '03/01/2024', which the user can rewrite in ISO 8601."""
    kind, keys = read(literal)
    if kind.family != "date" or len(keys) == 1 or kind.form == "two fields":
        return None
    return Fault(
        "FORG0001",
        f'"{truncate(literal)}" may begin with the day or with the month. Write it as 2024-03-01. '
        f"If the document has such dates: {conversion_for([literal])}",
    )


def begins_as_number(text: str) -> bool:
    """Such a text may be a number or a date in a form that is not known here."""
    return _BEGINS_AS_NUMBER.match(text) is not None


def ordered_pair(left: Atomic, right: Atomic, notes: Notes) -> tuple[Any, Any] | None:
    """What to compare in place of two numbers, versions or texts. None if they are unrelated."""
    # A fast path for two dates, or two moments, that are written alike.
    if isinstance(left, str) and isinstance(right, str) and len(left) == len(right) >= 10:
        early, late = iso_moment(left), iso_moment(right)
        if early and late and (not getattr(early, "tzinfo", 0)) == (not getattr(late, "tzinfo", 0)):
            return early, late
    (kind, keys), (other, other_keys) = read(left), read(right)
    first, second, both = keys[0], other_keys[0], {kind, other}
    if both == {kinds.DATE} and first.moment and second.moment:
        return first.moment, second.moment
    if both == {kinds.NUMBER}:
        if isinstance(left, str) and isinstance(right, str) and "." in left and "." in right:
            one, two = parse_version(left), parse_version(right)
            if one and two and (one < two, one > two) != (first < second, first > second):
                notes.short_versions = (right, left) if type(left) is Untyped else (left, right)
        return first, second
    if both <= {kinds.TEXT, kinds.BLANK}:
        return first, second
    if kinds.DATE_OR_VERSION in both and kind.form and kind.family == other.family and other.form:
        return _agreed(keys, other_keys, left, right)
    if "version" in (kind.family, other.family) and (versions := _as_versions(left, right, both)):
        notes.saw_versions = True
        note_suffixes(versions, notes)
        return versions
    days = _day(left, first, right), _day(right, second, left)
    if days[0] and days[1]:
        length = min(map(len, days))
        return days[0][:length], days[1][:length]
    # A literal '09:00' is a time of day, whatever it is compared with.
    is_asked = type(left) is not Untyped or type(right) is not Untyped
    if kind == other or (both <= _CLOCKS and (is_asked or Kind("time", "2 fields") not in both)):
        return _agreed(keys, other_keys, left, right)
    if _may_have_order(left, kind, other) or _may_have_order(right, other, kind):
        raise uncertain_order([left, right])
    return None


def _may_have_order(value: Atomic, kind: Kind, other: Kind) -> bool:
    """Whether a conversion would give this value a place among those of the other kind."""
    if kind == kinds.TEXT:
        return bool(other.form) and other.family != "version" and begins_as_number(value)
    if kind == _PLAIN_AMOUNT and other == kinds.NUMBER and re.search(r"\d,\d{3}\.\d", value):
        return False  # 1,250.00 is counted in a hint, as any other text that is no number is
    family = "date" if kind == kinds.DATE_OR_VERSION else kind.family
    return bool(kind.form) and family == other.family


def _agreed(keys: Sequence[Any], others: Sequence[Any], *values: Atomic) -> tuple[Any, Any]:
    outcomes = {(one < two, one == two) for one, two in zip(keys, others, strict=True)}
    if len(outcomes) > 1:
        raise uncertain_order(values)
    return keys[0], others[0]


def _as_versions(left: Atomic, right: Atomic, both: set[Kind]) -> tuple[Version, Version] | None:
    """A number can be compared with a version only as a version."""
    is_declared = Version in (type(left), type(right))
    if kinds.DATE in both or not (is_declared or {k.family for k in both} <= {"version", "number"}):
        return None
    first, second = parse_version(as_written(left)), parse_version(as_written(right))
    return (first, second) if first and second else None


def _day(value: Atomic, key: Any, other: Atomic) -> str:
    """The calendar date, or a year or a month that the expression gave."""
    if isinstance(key, Date):
        return key.day
    text = as_written(value)
    is_asked = type(value) is not Untyped or (len(text) > 4 and len(as_written(other)) == 4)
    return text if is_asked and _YEAR_OR_MONTH.fullmatch(text) else ""


def note_suffixes(versions: Iterable[Version], notes: Notes) -> None:
    """For versions that are next to each other in the order."""
    for one, other in pairwise(versions):
        if one.parts == other.parts and one != other:
            notes.given.setdefault(
                Version,
                f'Only a suffix orders "{truncate(one.text)}" and "{truncate(other.text)}". A '
                "version with a suffix was put before the one without, as for a pre-release. "
                "Check that this is what the suffix means.",
            )
