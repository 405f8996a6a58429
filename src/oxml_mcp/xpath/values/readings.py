"""What a value reads as under "auto". That depends on the value alone, never on its neighbours."""

from __future__ import annotations

import re
from collections.abc import Sequence

from oxml_mcp.document.characters import SPACE
from oxml_mcp.lazy import regex
from oxml_mcp.xpath.values import kinds
from oxml_mcp.xpath.values.atomic import NUMBERS, Atomic, Untyped, format_atomic, shortest_decimal
from oxml_mcp.xpath.values.kinds import Reading
from oxml_mcp.xpath.values.numerals import text_to_decimal
from oxml_mcp.xpath.values.versions import Version, parse_version
from oxml_mcp.xpath.values.written_dates import month_numbers, parse_date

LONGEST_FORM = 100
DIGIT = regex(r"\d")
#: Versions that cannot be decimals, or amounts such as 1.5GB.
_EVIDENT_VERSION = regex(
    r"v\d+$|[vV]\d+\.\d|\d+\.\d+(?:\.\w|[-+_~]\w|(?i:rc|alpha|beta|dev|pre|post)|[abM]\d)", re.ASCII
)
_WORD, _BEGINS_WITH_A_WORD = regex(r"[^\W\d_]+"), regex(r"(?!(?i:week))[^\W\d_]{4}")
_THOUSANDS = regex(r"[1-9]\d{0,2}(?:\.\d{3}){2,}")
_IP_ADDRESS = regex(r"(?:1?\d?\d|2[0-5]\d)(?:\.(?:1\d\d|2[0-5]\d)){3}")
_DOTTED_DATE = regex(r"\d\d?\.\d\d?\.(?:19|20)?\d\d")
_LIKELY_DATE = regex(r"\d\d\.\d\d\.|0|\d+\.0|(?:1[3-9]|[23]\d)\.")


def read(value: Atomic) -> Reading:
    """The kind and the sort keys of a number, a `Version` or a text."""
    if not isinstance(value, str):
        is_version = type(value) is Version
        return Reading(
            kinds.VERSION if is_version else kinds.NUMBER if value == value else kinds.NAN, (value,)
        )
    if (number := text_to_decimal(value)) == number:
        return Reading(kinds.NUMBER, (number,))
    if not DIGIT.search(value):
        return Reading(kinds.TEXT if value.strip() else kinds.BLANK, (value,))
    text = " ".join(value.split())
    found = len(text) <= LONGEST_FORM and _read_text(text, checked=type(value) is Untyped)
    return found or Reading(kinds.TEXT, (value,))


def _read_text(text: str, *, checked: bool) -> Reading | None:
    if _BEGINS_WITH_A_WORD.match(text) and month_numbers().keys().isdisjoint(
        _WORD.findall(text.lower())
    ):
        return None  # only a date can begin so, with a weekday or a month
    if found := parse_date(text, checked=checked):
        return Reading(kinds.DATE, (found,))
    version = parse_version(text) if _EVIDENT_VERSION.match(text) else None
    is_amount = _THOUSANDS.fullmatch(text) and not _IP_ADDRESS.fullmatch(text)
    if version and not is_amount and not _DOTTED_DATE.fullmatch(text):
        return Reading(kinds.VERSION, (version,))
    from oxml_mcp.xpath.values.local_forms import read_local

    local = read_local(text)
    if version and local is None:
        return Reading(kinds.VERSION, (version,))
    if version and local and local.kind == kinds.Kind("date", ".2"):
        kind = kinds.DATE_OR_VERSION if _LIKELY_DATE.match(text) else kinds.VERSION_OR_DATE
        return Reading(kind, (version, *local.keys[1:]))
    return local


def as_named_version(value: Atomic) -> Atomic:
    """For a value whose name says that it is a version. A date or a word stays what it is."""
    version = isinstance(value, str) and parse_version(value.strip(SPACE), is_implicit=True)
    return version if version and not ("-" in value and read(value).kind == kinds.DATE) else value


def as_written(value: Atomic) -> str:
    """A number keeps its trailing zeros, as 2.10 is no 2.1 among versions."""
    if type(value) in NUMBERS and value - value == 0:
        return f"{shortest_decimal(value):f}"
    return format_atomic(value).strip(SPACE)


def conversion_for(values: Sequence[Atomic]) -> str:
    """How to write those that are in a local form, so that they have a certain order. Or ""."""
    local = [(" ".join(format_atomic(each).split()), read(each).kind) for each in values]
    local = [(text, kind) for text, kind in local if kind.form and kind != kinds.VERSION_OR_DATE]
    if not local:
        return ""
    from oxml_mcp.xpath.values.local_forms import conversion

    family = local[0][1].family
    advice = conversion([text for text, kind in local if kind.family == family], family)
    return f"{advice}, or with oxml:version(.)" if family == "version" else advice
