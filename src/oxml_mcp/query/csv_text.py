"""A table as CSV, by RFC 4180 but with LF at the end of a line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from oxml_mcp.errors import ArgumentError
from oxml_mcp.lazy import regex

Row: TypeAlias = Sequence[str | None]

#: Where a spreadsheet may split a line. That depends on its locale, and not on the file.
_SEPARATORS = ",;\t\r\n"
_SEGMENT = regex(f"(?<=[{_SEPARATORS}])[^{_SEPARATORS}]+")
# Some spreadsheets run a formula after white space too, or with full-width signs.
_FORMULA_START = regex(r"\s*+(?:([=＝])|[+\-@＋－＠]).", re.DOTALL)
_NUMBER = regex(r"\s*[+-](?:[.,]?\d[\d.,]*+(?:[eE][+-]?\d+)?%?|Infinity|INF)\s*")
#: After a sign: a call, a link to a program or a sheet, a string, a cell's address, or a sum.
_CODE = regex(
    r"""(?:[^\W\d]|[^\W\d]\d{1,3})\s*+[(（]|[|!"\[{]|(?<![\w.])\$?[A-W]?[A-Z]{1,2}\$?\d++(?!\w)"""
    r"|\d[\s%)]*+[-+*/^&=<>][\s(+-]*+[\d.]|^\W*?[=＝]",
    re.IGNORECASE,
)
#: A quote, a line break, or a sign at the start of a cell or word. It begins with one class of
#: characters, which the regular expression engine finds quickly.
_SPECIAL = rf"""["\r\n=＝@＋－＠+-](?:(?<![+-])|(?<![^\s{_SEPARATORS}].)%s)"""
_MAY_START_FORMULA = regex(_SPECIAL % "")
#: The same but for a negative number or a lone sign, where each comma ends a cell.
_MAY_NEED_CARE = regex(_SPECIAL % r"(?![\d.]*+(?:,|\Z))")


class CsvWriter:
    """Make one for a whole table: it counts the cells that it has guarded.

    With `mark`, the header begins with a byte order mark, by which Excel knows UTF-8.
    """

    def __init__(self, delimiter: str = ",", *, mark: bool = False) -> None:
        if delimiter not in (",", ";", "\t", "|"):
            raise ArgumentError("The delimiter must be a comma, a semicolon, a tab or `|`.")
        self._delimiter, self._mark = delimiter, "\ufeff" * mark
        self._needs_quotes = re.compile(f'["\r\n{delimiter}]').search
        self.guarded = 0

    def header(self, names: Row) -> str:
        return self._mark + self.rows([names])

    def rows(self, rows: Iterable[Row]) -> str:
        delimiter, lines = self._delimiter, []
        is_comma, may_need_care = delimiter == ",", _MAY_NEED_CARE.search
        for row in rows:
            line = delimiter.join([cell or "" for cell in row] if None in row else row)  # type: ignore[arg-type]
            if is_comma and line.count(",") < len(row):
                line = self._line(row) if may_need_care(line) else line
            elif _MAY_START_FORMULA.search(line.replace(delimiter, ",")):
                line = self._line(row)
            else:
                quoted = (f'"{cell}"' if cell and delimiter in cell else cell or "" for cell in row)
                line = delimiter.join(quoted)
            lines.append(line or '""')  # readers pass over a blank line
        return "\n".join([*lines, ""])

    def hints(self) -> list[str]:
        if not self.guarded:
            return []
        return [
            f"In the CSV, {self.guarded:,} cell(s) have an added ', because a spreadsheet would "
            "run them as formulas. The document does not have it."
        ]

    def _line(self, row: Row) -> str:
        fields: list[str] = []
        quote_follows = False
        for index in reversed(range(len(row))):
            cell = safe = row[index] or ""
            hides_formula = any(map(could_run, _SEGMENT.findall(cell)))
            if hides_formula and index:
                safe = _with_guarded_segments(cell, quote_follows)
            if could_run(cell):
                safe = f"'{safe}"
            self.guarded += safe != cell
            if hides_formula or self._needs_quotes(cell):
                safe, quote_follows = '"' + safe.replace('"', '""') + '"', True
            fields.append(safe)
        return self._delimiter.join(reversed(fields))


def _with_guarded_segments(cell: str, quote_follows: bool) -> str:
    """A spreadsheet that splits elsewhere ignores quotes, except those that begin a line.

    The last segment then ends in a lone quote, and is no formula unless a later quote closes that.
    """

    def guarded(segment: re.Match[str]) -> str:
        is_complete = quote_follows or segment.end() < len(cell)
        return f"'{segment[0]}" if is_complete and could_run(segment[0]) else segment[0]

    return _SEGMENT.sub(guarded, cell)


def could_run(cell: str) -> bool:
    """Whether a spreadsheet would compute it. `+44 20 7946` and `-Xmx1g` compute nothing."""
    start = _FORMULA_START.match(cell)
    return bool(start and (start[1] or (_CODE.search(cell) and not _NUMBER.fullmatch(cell))))


def write_csv(rows: Iterable[Row]) -> str:
    return CsvWriter().rows(rows)


def labelled_table(
    columns: Sequence[str], rows: Iterable[Row], sources: Iterable[str | None] | None
) -> list[Row]:
    """The header and the rows, after a column for the `sources` if there are any."""
    if sources is None:
        return [columns, *rows]
    label = "document"
    while label in columns:
        label = f"_{label}"
    return [[label, *columns], *([name, *row] for name, row in zip(sources, rows, strict=True))]
