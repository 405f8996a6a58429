"""Splits an expression into tokens.

elementpath splits a name at its colon and guesses at function names, so `a:div` and `*:if` fail.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal

from oxml_mcp.document.characters import NCNAME, SPACE
from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.xpath.v31.values.atomic import Atomic, Written, within_digits

_TOKEN = re.compile(
    rf"""(?P<space>[{SPACE}]+)
    |(?P<comment>\(:)
    |(?P<string>"(?:[^"]|"")*+"|'(?:[^']|'')*+')
    |(?P<number>(?>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?))
    |(?P<braced>Q\{{[^{{}}]*\}})
    |(?P<mark>::|:=|//|\.\.|!=|<=|>=|<<|>>|\|\||=>|[-+=<>|/!?@$\#.,:()\[\]{{}}])""",
    re.VERBOSE,
)
_COMMENT_MARK = re.compile(r"\(:|:\)")


def scan(source: str) -> Iterator[tuple[str, str, int]]:
    """Each token's kind (string, number, mark or name), its text and its offset."""
    start = 0
    while start < len(source):
        match = _TOKEN.match(source, start)
        kind, end = (str(match.lastgroup), match.end()) if match else ("name", start)
        if kind == "comment":
            end = _comment_end(source, start)
        elif kind in ("name", "braced"):
            kind, end = "name", _name_end(source, end, may_have_prefix=kind == "name")
        elif kind == "number" and NCNAME.match(source, end):
            raise ExpressionError("a number needs a space before the word after it.", source, end)
        if kind not in ("space", "comment"):
            yield kind, source[start:end], start
        start = end


def literal_value(text: str) -> Atomic:
    if text[0] in "'\"":
        return Written(text[1:-1].replace(text[0] * 2, text[0]))
    if "e" in text.lower():
        return float(text)
    number = within_digits(Decimal(text))
    return number if "." in text else int(number)


def _name_end(source: str, start: int, *, may_have_prefix: bool) -> int:
    end = _part_end(source, start)
    if end is None:
        found = source[start : start + 1]
        cause = "this string is never closed." if found in ("'", '"') else None
        raise ExpressionError(cause or f"`{truncate(found)}` cannot stand here.", source, start)
    if may_have_prefix and source.startswith(":", end) and not source.startswith("*:*", start):
        return _part_end(source, end + 1) or end
    return end


def _part_end(source: str, start: int) -> int | None:
    if source.startswith("*", start):
        return start + 1
    match = NCNAME.match(source, start)
    return match.end() if match else None


def _comment_end(source: str, start: int) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(source, start):
        depth += 1 if mark[0] == "(:" else -1
        if not depth:
            return mark.end()
    raise ExpressionError("this comment is never closed with `:)`.", source, start)
