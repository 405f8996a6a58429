"""A table as `<sheet><row n="6"><Name>…</Name></row>…</sheet>`. An empty cell has no element.

It is written as XML text, so that the one reader builds its tree or takes it in one pass. Line ends
go inside tags, where they make no node, so that each row is on the line that it has in the file.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.inputs.formats import TRY_RECOVERY, SheetText
from oxml_mcp.inputs.tables.delimited import CsvError, Row, read_rows, sheet_rows
from oxml_mcp.inputs.tables.headings import SAMPLE_ROWS, column_names, find_headings
from oxml_mcp.lazy import regex

MOST_COLUMNS = 16_384  # as in Excel
_ROWS_PER_PIECE = 500
_LISTED_IN_HINT = 30
_MOST_NOTES = 20  # a longer run of sparse rows is data
_TOTAL_WORD = "(?:sub-? ?)?total[es]?|totaal|sum|summa|\\w*summe|gesamt|合计|总计|合計|итого"
_TOTAL = regex(f"(?:{_TOTAL_WORD})\\b.{{0,30}}|.{{1,40}} total:?", re.IGNORECASE)
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "&#10;", "\r": "&#13;"})


class Table:
    """Gives its XML in pieces, once. Its hints are known after that."""

    def __init__(self, texts: Iterable[str], format: str, name: str | None, *, recover: bool):
        """A worksheet is always one text."""
        self._is_sheet, self._recover = format == "sheet", recover
        self._subject = f' in "{truncate(name, 200)}"' if name else ""
        self._sheet_hints: Iterable[str] = ()
        if self._is_sheet:
            (text,) = texts
            rows = sheet_rows(text)
            self._sheet_hints = text.hints if isinstance(text, SheetText) else ()
        else:
            rows = read_rows(texts, is_tsv=format == "tsv")
        sample = list(islice(rows, SAMPLE_ROWS))
        start, end, self._headings = find_headings(sample)
        self._titles, self._header = sample[:start], sample[start:end]
        self._rows = chain(sample[end:], rows)
        self._names: list[str] = []
        self._width = self._repeats = self._full = 0
        self._totals: list[int] = []
        #: The rows that have less than half the header's cells: how many, and the closing run.
        self._sparse = 0
        self._last_sparse: list[int] = []
        #: The first row with more cells than the header, which only `recover` lets through.
        self.too_wide: Row | None = None

    def __iter__(self) -> Iterator[str]:
        # Joined files and printed reports have their headings again. One word may just be a value.
        repeated = [row.cells for row in self._header if len(row.cells) > 1]
        half = sum(map(bool, self._headings)) / 2
        tags = self._tags(len(self._headings))
        pieces, previous_line = ["<sheet"], 1
        for row in self._rows:
            number, line, cells = row
            if cells in repeated:
                self._repeats += 1
                continue
            if len(cells) > len(self._headings):
                self._check_width(row)
                self._width = max(self._width, len(cells))
                tags = self._tags(len(cells)) if len(cells) > len(tags) else tags
            whole = "".join(cells)
            if "&" in whole or "<" in whole or ">" in whole or not whole.isprintable():
                cells = list(map(_escaped, cells))
            elements = [f"{a}{cell}{b}" for cell, (a, b) in zip(cells, tags, strict=False) if cell]
            if _TOTAL.fullmatch(cells[0] or next(filter(None, cells))):
                self._totals.append(number)
            elif len(elements) < half:
                self._sparse += 1
                self._last_sparse.append(number)
            else:
                self._full += 1
                self._last_sparse.clear()
            line_ends, previous_line = "\n" * (line - previous_line), line
            pieces.append(f'{line_ends}><row n="{number}">{"".join(elements)}</row')
            if len(pieces) == _ROWS_PER_PIECE:
                yield "".join(pieces)
                pieces = []
        yield "".join(pieces) + "></sheet>"

    def _tags(self, width: int) -> list[tuple[str, str]]:
        if width > MOST_COLUMNS:
            raise LimitError(
                f"The table has {width:,} columns, over the limit of {MOST_COLUMNS:,}."
            )
        # Twice as many as needed, or rows that each add one cell would take quadratic time.
        self._names = column_names(self._headings, min(2 * width, MOST_COLUMNS))
        return [(f"<{name}>", f"</{name}>") for name in self._names]

    def _check_width(self, row: Row) -> None:
        """A spreadsheet pads its header to the widest row, so in CSV this is a fault."""
        width = len(self._headings)
        if self._is_sheet or self.too_wide or not (width and any(row.cells[width:])):
            return
        if not self._recover:
            raise CsvError(
                f"The row at line {row.line:,}{self._subject} has {len(row.cells):,} cells, and "
                f"the header at line {self._header[-1].line:,} has {width:,}, so its values may be "
                "under the wrong names. Put quotes around a value that holds the delimiter, or "
                "add the missing heading.",
                TRY_RECOVERY,
            )
        self.too_wide = row

    def hints(self) -> Iterator[str]:
        if self._names:
            yield self._layout()
        if totals := self._totals:
            yield (
                f"Some rows are labelled as totals ({len(totals):,}{self._subject}), which a sum "
                f"would count twice. To leave them out: //row[not(@n = {_sequence(totals)})]"
            )
        if 0 < len(notes := self._last_sparse) == self._sparse < min(self._full, _MOST_NOTES):
            yield (
                f"The last rows are nearly empty ({len(notes)}{self._subject}), as notes below a "
                f"table are. To leave them out: //row[@n < {notes[0]}]"
            )
        if self.too_wide:
            yield (
                f"A row has more cells than the header (row {self.too_wide.number:,}"
                f"{self._subject}), so its values may be under the wrong names."
            )
        yield from self._sheet_hints

    def _layout(self) -> str:
        headed = zip(self._names, self._headings, strict=False)
        named = [name for name, heading in headed if heading] or self._names[: self._width]
        listed = ", ".join(named[:_LISTED_IN_HINT]) + (", …" if named[_LISTED_IN_HINT:] else "")
        numbers = " and ".join(str(row.number) for row in self._header)
        if numbers:
            hint = f"The header is in row{'s' * (len(self._header) > 1)} {numbers}"
        else:
            hint = "No row looks like a header"
        hint += f", so each <row> has {listed}."
        if titles := self._titles:
            text = " / ".join(" ".join(filter(None, row.cells)) for row in titles)
            hint += f' {len(titles)} title row(s) above are left out: "{truncate(text, 160)}".'
        if self._repeats:
            hint += f" {self._repeats:,} row(s) that repeat the header are left out."
        return hint


def _escaped(cell: str) -> str:
    return FORBIDDEN.sub("\ufffd", cell.replace("\r\n", "\n")).translate(_ESCAPES)


def _sequence(numbers: list[int]) -> str:
    more = ", …" if numbers[_LISTED_IN_HINT:] else ""
    return f"({', '.join(map(str, numbers[:_LISTED_IN_HINT]))}{more})"
