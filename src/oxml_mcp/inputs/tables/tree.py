"""A table as `<sheet><row n="6"><Name>…</Name></row>…</sheet>`. An empty cell has no element."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from oxml_mcp.document.builder import Builder, ElementName
from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.inputs.tables.delimited import Row
from oxml_mcp.inputs.tables.headings import Headings, column_names, find_headings

MOST_COLUMNS = 16_384  # as in Excel
_NAMES_IN_HINT = 30
_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?(?:totals?|totale|totaal|sum|summe|summa|gesamt|gesamtsumme|合计|合計):?",
    re.IGNORECASE,
)


def build_table(rows: Sequence[Row], builder: Builder) -> list[str]:
    """Sends the table's nodes to the builder, and gives the hints."""
    headings = find_headings(rows)
    width = max((len(row.cells) for row in rows), default=0)
    if width > MOST_COLUMNS:
        raise LimitError(f"The table has {width:,} columns, over the limit of {MOST_COLUMNS:,}.")
    names = column_names(headings.texts, width)
    elements, row_name = list(map(ElementName, names)), ElementName("row")
    # Joined files and printed reports have their headings again. One word may just be a value.
    repeated = [row.cells for row in rows[headings.start : headings.end] if width > 1]
    data = [row for row in rows[headings.end :] if row.cells not in repeated]

    start, text, end = builder.open, builder.text, builder.end
    builder.start("sheet")
    builder.place(1)
    for number, line, cells in data:
        start(row_name)
        builder.place(line)
        builder.attribute("n", str(number))
        for name, cell in zip(elements, cells, strict=False):
            if cell:
                start(name)
                text(cell if cell.isprintable() else FORBIDDEN.sub("\ufffd", cell))
                end()
        end()
    end()
    return list(_hints(rows, headings, data, names)) if rows else []


def _hints(
    rows: Sequence[Row], headings: Headings, data: Sequence[Row], names: Sequence[str]
) -> Iterator[str]:
    titles, own = rows[: headings.start], rows[headings.start : headings.end]
    named = [name for name, text in zip(names, headings.texts, strict=False) if text] or names
    listed = ", ".join(named[:_NAMES_IN_HINT]) + (", …" if named[_NAMES_IN_HINT:] else "")
    if own:
        numbers = " and ".join(str(row.number) for row in own)
        hint = f"The header is in row{'s' * (len(own) > 1)} {numbers}, so each <row> has {listed}."
    else:
        hint = f"No row looks like a header, so each <row> has {listed}."
    if titles:
        title = truncate(" ".join(filter(None, titles[0].cells)), 60)
        hint += f' {len(titles)} title row(s) above are left out, beginning "{title}".'
    if again := len(rows) - headings.end - len(data):
        hint += f" {again:,} row(s) that repeat the header are left out."
    yield hint
    totals = [row.number for row in data if _TOTAL.fullmatch(next(filter(None, row.cells)))]
    if totals:
        listed = ", ".join(map(str, totals[:_NAMES_IN_HINT]))
        yield (
            f"{len(totals):,} row(s) are labelled as totals, and a sum would count those twice. "
            f"To leave them out: //row[not(@n = ({listed}))]"
        )
    if own and (wide := next((row for row in data if any(row.cells[len(headings.texts) :])), None)):
        yield (
            f"Row {wide.number:,} has more cells than the header. If a delimiter in a value "
            "lacks its quotes, the cells after it are under the wrong names."
        )
