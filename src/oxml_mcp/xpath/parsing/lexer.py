"""Splits an expression into tokens. No word is reserved: the parser decides what a name is.

elementpath's tokenizer splits a name at its colon and guesses at functions, so `a:div` fails there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from oxml_mcp.document.characters import NCNAME, SPACE
from oxml_mcp.errors import ExpressionError

_NAME = NCNAME.pattern
_TOKEN = re.compile(
    rf"""[{SPACE}]*+(?:(?P<comment>\(:)
    |(?P<string>"(?:[^"]|"")*+"|'(?:[^']|'')*+')
    |(?P<number>(?>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?))
    |(?P<name>\*:(?>{_NAME})|\*|(?:Q\{{[^{{}}]*\}}|(?>{_NAME}):)?(?:\*|(?>{_NAME})))
    |(?P<mark>::|:=|//|\.\.|!=|<=|>=|<<|>>|\|\||=>|.))""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_MARK = re.compile(r"\(:|:\)")


def scan(source: str) -> Iterator[tuple[str, str, int]]:
    """Each token's kind (comment, string, number, name or mark), its text and its offset."""
    end = 0
    while match := _TOKEN.match(source, end):
        kind = str(match.lastgroup)
        start, end = match.span(kind)
        if kind == "comment":
            end = _comment_end(source, start)
        elif match[kind] in ("'", '"'):
            cause = f"the string is not closed. Add its final {match[kind]}."
            raise ExpressionError(cause, source, start)
        yield kind, source[start:end], start


def _comment_end(source: str, start: int) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(source, start):
        depth += 1 if mark[0] == "(:" else -1
        if not depth:
            return mark.end()
    raise ExpressionError("this comment is never closed with `:)`.", source, start)
