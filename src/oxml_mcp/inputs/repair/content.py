"""Follows a root element to its end, through text that comes in pieces."""

from __future__ import annotations

import re
from typing import NamedTuple

from oxml_mcp.document.tokens import TAG_PATTERN, S
from oxml_mcp.inputs.repair.fixes import Fix

# What follows the "<" of a comment, a CDATA section or an instruction. It is `unfinished` if the
# text ends first. Each loop takes a run of characters at a time, since these can be long.
UNPARSED = (
    r"(?P<unparsed>!--(?:[^-]++|-(?!->))*+-->|!\[CDATA\[(?:[^\]]++|\](?!\]>))*+\]\]>"
    r"|\?(?:[^?]++|\?(?!>))*+\?>)|(?P<unfinished>!--|!\[CDATA\[|\?)"
)


class Scanned(NamedTuple):
    #: After the root element, at the limit, or where something unfinished begins.
    end: int
    #: The start and end of each comment, instruction and CDATA section.
    unparsed: list[int]
    fixes: list[Fix]


class Content:
    """Looks only at the tags that have the root's name, and trusts the rest."""

    def __init__(self, root: str) -> None:
        self._token = re.compile(f"<(?:{UNPARSED}|(?P<tag>/?){re.escape(root)}(?={S}|/|>))")
        self._depth = 0
        self.has_ended = False

    def scan(self, text: str, start: int, limit: int, *, is_last: bool) -> Scanned:
        unparsed: list[int] = []
        for token in self._token.finditer(text, start, limit):
            if token.lastgroup == "unparsed":
                unparsed += token.span()
            elif token.lastgroup == "unfinished":
                return Scanned(token.start(), unparsed, [])
            elif tag := TAG_PATTERN.match(text, token.start(), limit):
                self._depth += -1 if token["tag"] else not tag[0].endswith("/>")
                if not self._depth:
                    self.has_ended = True
                    return Scanned(tag.end(), unparsed, [])
        return Scanned(limit, unparsed, [])
