"""A table as CSV, by RFC 4180 but with LF at the end of a line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

_NEEDS_QUOTES = re.compile('[",\r\n]')
# What a spreadsheet would run. Some also do after white space, or with full-width signs.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠].", re.DOTALL)
_NUMBER = re.compile(r"\s*[+-](?:[.,]?\d[\d.,]*+(?:[eE][+-]?\d+)?%?|Infinity|INF)\s*")


def labelled_table(
    columns: Sequence[str],
    rows: Iterable[Sequence[str | None]],
    sources: Iterable[str | None] | None,
) -> list[Sequence[str | None]]:
    """The header and the rows, after a column for the `sources` if there are any."""
    if sources is None:
        return [columns, *rows]
    label = "document"
    while label in columns:
        label = f"_{label}"
    return [[label, *columns], *([name, *row] for name, row in zip(sources, rows, strict=True))]


def write_csv(rows: Iterable[Sequence[str | None]]) -> str:
    # A row of one empty cell is quoted, since readers pass over a blank line.
    return "".join((",".join(map(_field, row)) or '""') + "\n" for row in rows)


def _field(cell: str | None) -> str:
    if not cell:
        return ""
    if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        cell = f"'{cell}"
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
