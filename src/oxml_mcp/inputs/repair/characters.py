"""Repairs characters that XML forbids, and references that are not well-formed."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from html.entities import html5

from oxml_mcp.document.characters import FORBIDDEN, NAME_PART, NAME_START
from oxml_mcp.inputs.repair.fixes import Damage, Fix

# The predefined entities and the commonest numbers are passed over without any Python.
_SOUND = (
    "(?:amp|lt|gt|quot|apos|#(?:9|1[03]|3[2-9]|[4-9][0-9]|[1-9][0-9]{2,3})"
    "|#x0*+(?i:[9ad]|[2-9a-f][0-9a-f]|[1-9a-c][0-9a-f]{2,3}));"
)
_NUMBER = "#(x[0-9a-fA-F]{1,20}|[0-9]{1,20});"
_DOUBTFUL = re.compile(f"&(?!{_SOUND})(?:{_NUMBER}|([{NAME_START}][{NAME_PART}]*+);)?")
_NEXT_NUMBER = re.compile(f"&{_NUMBER}")
_HIGH, _LOW = range(0xD800, 0xDC00), range(0xDC00, 0xE000)
_LAST_CODE = 0x10FFFF


def forbidden_characters(text: str, end: int) -> Iterator[Fix]:
    for found in FORBIDDEN.finditer(text, 0, end):
        yield _forbidden(ord(found[0]), *found.span())


def references(
    text: str,
    start: int,
    end: int,
    unparsed: Sequence[int],
    *,
    is_declared: Callable[[str, int], bool],
    allows_controls: bool,
    guesses: bool,
) -> Iterator[Fix]:
    """`unparsed` has the start and end of each comment, instruction and CDATA section."""
    done = start
    for found in _DOUBTFUL.finditer(text, start, end):
        start, stop = found.span()
        if start < done or bisect_right(unparsed, start) % 2:
            continue
        number, name = found.groups()
        if number:
            code = _code(number)
            low = _NEXT_NUMBER.match(text, stop) if code in _HIGH else None
            if low and (second := _code(low[1])) in _LOW:
                done = low.end()
                code = 0x10000 + (code - _HIGH.start) * len(_LOW) + second - _LOW.start
                yield Fix(start, done, f"&#{code};", Damage.SURROGATE_PAIR)
            elif code > _LAST_CODE or (
                FORBIDDEN.match(chr(code)) and not (allows_controls and 0 < code < 0x20)
            ):
                yield _forbidden(code, start, stop)
        elif not name:
            yield Fix(start, stop, "&amp;", Damage.AMPERSAND, text[start : start + 12].split()[0])
        elif is_declared(name, start):
            continue
        elif meaning := html5.get(f"{name};"):
            yield Fix(start, stop, "".join(f"&#{ord(c)};" for c in meaning), Damage.HTML_ENTITY)
        elif guesses:
            yield Fix(start, stop, f"&amp;{name};", Damage.ENTITY)


def _code(number: str) -> int:
    return int(number[1:], 16) if number[0] == "x" else int(number)


def _forbidden(code: int, start: int, end: int) -> Fix:
    if code in (0x0B, 0x0C):  # they separate words
        return Fix(start, end, " ", Damage.PAGE_BREAK)
    if code < 0x20:
        return Fix(start, end, "", Damage.CONTROL)
    return Fix(start, end, "\ufffd", Damage.NON_CHARACTER)
