"""Python counts code points. JavaScript, and so the editor, counts UTF-16 units."""

from __future__ import annotations

import re
from bisect import bisect_left

from oxml_mcp.errors import LocatedError
from oxml_mcp.tools.declaration import Json

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_WORD = re.compile(r"[</&@$]{0,2}[\w.:-]{1,80};?|.")


class Units:
    """Converts the offsets of one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._wide = [] if text.isascii() else [wide.start() for wide in _TWO_UNITS.finditer(text)]

    def span(self, start: int, end: int) -> Json:
        wide = self._wide
        return {"from": start + bisect_left(wide, start), "to": end + bisect_left(wide, end)}

    def code_point(self, unit: int) -> int:
        wide = self._wide
        return unit - bisect_left(range(len(wide)), unit, key=lambda index: wide[index] + index)

    def word(self, offset: int) -> Json:
        """The span to underline. At the end of a line there is no word, only a point."""
        word = _WORD.match(self._text, offset)
        return self.span(offset, word.end() if word else offset)

    def problem(self, error: LocatedError) -> Json:
        return {**self.word(error.offset), "message": error.cause}
