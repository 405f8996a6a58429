"""The rows of a CSV or TSV text, whichever delimiter it was saved with."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import StringIO
from itertools import islice
from typing import Literal, NamedTuple

from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import KIB

# Where two fit equally well, the earlier is the less likely to be part of a value.
_DELIMITERS = "\t;,|"
_EXCEL_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 256 * KIB
_LONGEST_CELL = 2**31 - 1


class CsvError(OxmlError):
    """The quotes of a CSV text do not pair up, so its rows cannot be told apart."""


class Row(NamedTuple):
    #: As a spreadsheet shows it. A cell may hold line ends, so `line` can be greater.
    number: int
    line: int
    cells: list[str]


def read_rows(text: str, *, is_tsv: bool) -> list[Row]:
    """The rows that hold anything. A cell loses the white space around it."""
    text, delimiter, skipped = text.removeprefix("\ufeff"), "\t" * is_tsv, 0
    if declared := _EXCEL_DELIMITER.match(text):
        text, delimiter, skipped = text[declared.end() :], declared[1], 1
    with _cells_of_any_size():
        delimiter = delimiter or _likeliest_delimiter(text[:_SAMPLE_CHARACTERS])
        try:
            return list(_rows(text, delimiter, skipped, csv.QUOTE_MINIMAL))
        except CsvError:
            if delimiter != "\t":
                raise
        # Databases write TSV with no quoting, so there a quote is an ordinary character.
        return list(_rows(text, delimiter, skipped, csv.QUOTE_NONE))


def sheet_rows(text: str) -> list[Row]:
    """Of a worksheet's text, whose cells are exact and whose lines are its rows."""
    with _cells_of_any_size():
        rows = enumerate(csv.reader(StringIO(text, newline="")), 1)
        return [Row(number, number, cells) for number, cells in rows if any(map(str.strip, cells))]


@contextmanager
def _cells_of_any_size() -> Iterator[None]:
    previous = csv.field_size_limit(_LONGEST_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(previous)


def _rows(text: str, delimiter: str, skipped: int, quoting: Literal[0, 3]) -> Iterator[Row]:
    reader = csv.reader(
        StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=quoting,
        skipinitialspace=delimiter != " ",
        strict=True,
    )
    line = 1 + skipped
    try:
        for number, cells in enumerate(reader, 1):
            if any(cells := list(map(str.strip, cells))):
                yield Row(number, line, cells)
            line = 1 + skipped + reader.line_num
    except csv.Error:
        raise CsvError(
            f"The CSV row that begins at line {line:,} has a quoted cell that does not end "
            'properly. Close it with ", and write "" for each quote inside it.'
        ) from None


def _likeliest_delimiter(sample: str) -> str:
    """The one that gives the most rows of one width."""

    def agreeing_rows(delimiter: str) -> int:
        widths: Counter[int] = Counter()
        reader = csv.reader(
            StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        with suppress(csv.Error):
            widths.update(len(row) for row in islice(filter(None, reader), _SAMPLE_ROWS))
        alone = widths.pop(1, 0)
        agreeing = max(widths.values(), default=0)
        return 0 if agreeing == 1 and alone else agreeing  # one value may hold a ";"

    scores = {delimiter: agreeing_rows(delimiter) for delimiter in _DELIMITERS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","
