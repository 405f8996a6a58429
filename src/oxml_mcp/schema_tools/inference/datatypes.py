"""Chooses among a few plain types. In doubt it is xs:string, which refuses nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from datetime import date
from typing import TypeAlias

from oxml_mcp.document.characters import SPACE

#: The types that all values so far have, the narrowest first.
Candidates: TypeAlias = tuple[str, ...]

# A numeral with a leading zero or plus, or with more digits than a long, is a code and no number.
_WHOLE = "-?(?:0|[1-9][0-9]{0,17})"
_DECIMAL = rf"(?![-0-9.]{{25}}){_WHOLE}(?:\.[0-9]+)?"
_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,9})?"
_ZONE = "(?:Z|[+-](?:0[0-9]|1[0-3]):[0-5][0-9])?"
_AMOUNT = "[0-9]{1,6}"
_PATTERNS = {
    "boolean": "true|false",
    "integer": _WHOLE,
    "decimal": _DECIMAL,
    # `1e5` alone is as likely to be a hash or a code.
    "double": rf"{_DECIMAL}|{_WHOLE}(?:\.[0-9]+[eE][+-]?|[eE][+-])[0-9]{{1,2}}",
    "date": _DATE + _ZONE,
    "dateTime": f"{_DATE}T{_TIME}{_ZONE}",
    "time": _TIME + _ZONE,
    # Without a time, `P1M` is as likely to be a code.
    "duration": rf"P(?:{_AMOUNT}D)?T(?=[0-9])(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?",
}
_NUMBERS = ("integer", "decimal", "double")
_CODE = re.compile("version|zip|post(?:al)?.?code|phone|isbn", re.IGNORECASE)

ANY_VALUE: Candidates = tuple(_PATTERNS)


def narrowed(candidates: Candidates, texts: Collection[str]) -> Candidates:
    return tuple(name for name in candidates if all(map(_test(name), texts)))


def chosen(candidates: Candidates, name: str) -> str:
    """`name` is the element's or the attribute's. Version 1.10 is not 1.1, so it is no number."""
    if candidates == ANY_VALUE or not candidates:
        return "string"
    return "string" if candidates[0] in _NUMBERS and _CODE.search(name) else candidates[0]


def _test(name: str) -> Callable[[str], object]:
    # libxml2 refuses white space around a date or a time.
    space = f"[{SPACE}]*" if name in ("boolean", *_NUMBERS) else ""
    matches = re.compile(f"{space}(?:{_PATTERNS[name]}){space}").fullmatch
    return (lambda text: matches(text) and _is_day(text[:10])) if name[:4] == "date" else matches


def _is_day(text: str) -> bool:
    try:
        return bool(date.fromisoformat(text))
    except ValueError:
        return False
