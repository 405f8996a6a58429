"""XQuery's literal text, in which references stand for characters as they do in XML."""

from __future__ import annotations

import re
import sys

from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.lazy import regex

_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_REFERENCE = regex(r"&(?:(lt|gt|amp|quot|apos);|#0*([0-9]{1,99});|#x([0-9a-fA-F]+);)?")


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def unescaped(text: str, source: str, start: int, *, allows_ampersands: bool = False) -> str:
    """`text` is at `start` in `source`."""

    def character(match: re.Match[str]) -> str:
        name, decimal, hexadecimal = match.groups()
        if name or (match[0] == "&" and allows_ampersands):
            return _ENTITIES.get(name, "&")
        cause = "`&` starts a reference. Write `&amp;` for itself, and `&#160;` for `&nbsp;`."
        if decimal or hexadecimal:
            code = int(decimal) if decimal else int(hexadecimal, 16)
            if code <= sys.maxunicode and not FORBIDDEN.match(chr(code)):
                return chr(code)
            cause = f"`{truncate(match[0])}` is not an XML character."
        raise ExpressionError(cause, source, start + match.start())

    return _REFERENCE.sub(character, with_line_feeds(text))
