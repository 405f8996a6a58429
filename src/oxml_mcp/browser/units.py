"""Python counts code points. The editor counts UTF-16 units, and one for any line end."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property

from oxml_mcp.lazy import regex
from oxml_mcp.operations import Json

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_CR_LF = re.compile("\r\n")
_LINE_END = re.compile("\r\n?|\n")
_START_TAG = regex(r"""<(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>""")
_ROW = regex(r"[^\r\n]*+")
_WORD = re.compile(r"[</&@$]{0,2}[\w.:-]{1,80};?|[^\r\n]")


class Units:
    """Converts the offsets of one text. `line_end` is what the editor shows as a line break."""

    def __init__(self, text: str, line_end: str = "\n") -> None:
        self._text = text
        self._line_end = line_end

    def unit(self, offset: int) -> int:
        return (
            offset + bisect_left(self._wide, offset) - bisect_left(self._carriage_returns, offset)
        )

    def code_point(self, unit: int) -> int:
        """The character that holds this unit, which may be the second of a pair."""
        offset = bisect_left(range(len(self._text)), unit, key=self.unit)
        return offset - (self.unit(offset) > unit)

    def span(self, start: int, end: int) -> Json:
        return {"from": self.unit(start), "to": self.unit(end)}

    def word(self, offset: int) -> Json:
        """The span to underline. At the end of a line there is no word, only a point."""
        word = _WORD.match(self._text, offset)
        return self.span(offset, word.end() if word else offset)

    def offset_of(self, line: int, column: int) -> int:
        """Both count from 1."""
        starts = self._line_starts
        start = starts[max(line - 1, 0)] if line <= len(starts) else len(self._text)
        return min(start + max(column - 1, 0), len(self._text))

    def end_of_tag_or_row(self, start: int, format: str) -> int:
        """Its start tag or its line stands for a node of HTML or of a table."""
        found = (_START_TAG if format == "html" else _ROW).match(self._text, start)
        return found.end() if found else start

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *map(re.Match.end, _LINE_END.finditer(self._text))]

    @cached_property
    def _wide(self) -> list[int]:
        return [] if self._text.isascii() else self._starts(_TWO_UNITS)

    @cached_property
    def _carriage_returns(self) -> list[int]:
        return self._starts(_CR_LF) if self._line_end == "\r\n" else []

    def _starts(self, pattern: re.Pattern[str]) -> list[int]:
        return list(map(re.Match.start, pattern.finditer(self._text)))
