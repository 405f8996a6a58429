"""Splits an expression into tokens. No word is reserved: the parser decides what a name is.

elementpath's tokenizer splits a name at its colon and guesses at functions, so `a:div` fails there.
"""

from __future__ import annotations

import re

from oxml_mcp.document.characters import LOOSE_NAME, NCNAME, SPACE

_TOKEN = re.compile(
    rf"""[{SPACE}]*+(?:(?P<comment>\(:)
    |(?P<string>"(?:[^"]|"")*+"|'(?:[^']|'')*+')
    |(?P<number>(?>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?))
    |(?P<name>\*:(?>{LOOSE_NAME})|\*|(?:Q\{{[^{{}}]*\}}|(?>{LOOSE_NAME}):)?(?:\*|(?>{LOOSE_NAME})))
    |(?P<mark>::|:=|//|\.\.|!=|<=|>=|<<|>>|\|\||=>|.))""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_MARK = re.compile(r"\(:|:\)")


def scan(source: str, end: int) -> tuple[str, str, int]:
    """The next token's kind (comment, string, number, name, mark or end), text and offset.

    A string or a comment that is never closed is a mark, since it may be a constructor's text.
    """
    if end >= len(source) or not (match := _TOKEN.match(source, end)):
        return "end", "", len(source)
    kind = str(match.lastgroup)
    start, end = match.span(kind)
    if kind == "name" and not match[kind].isascii():
        end = _name_end(source, start, end)
        kind, end = ("name", end) if end > start else ("mark", start + 1)
    elif kind == "comment":
        closed = _comment_end(source, start)
        kind, end = (kind, closed) if closed else ("mark", end)
    return kind, source[start:end], start


def _name_end(source: str, start: int, end: int) -> int:
    """Before the first character that no name has there."""
    place = max(source.rfind("}", start, end) + 1, start)
    for part in source[place:end].split(":"):
        length = 1 if part == "*" else len(found[0]) if (found := NCNAME.match(part)) else 0
        if length < len(part):
            return place + length
        place += length + 1
    return end


def _comment_end(source: str, start: int) -> int | None:
    depth = 0
    for mark in _COMMENT_MARK.finditer(source, start):
        depth += 1 if mark[0] == "(:" else -1
        if not depth:
            return mark.end()
    return None
