"""The rows of a CSV or TSV text, whichever delimiter it was saved with."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import chain, islice
from typing import NamedTuple

from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import FILE_BYTES, KIB, MIB

# Where two fit equally well, the earlier is the less likely to be part of a value.
_DELIMITERS = "\t;,|"
_EXCEL_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 256 * KIB
_QUOTING_SAMPLE = 16 * MIB

# The module's one setting is for the whole process, so it is only ever raised.
csv.field_size_limit(max(csv.field_size_limit(), FILE_BYTES))


class CsvError(OxmlError):
    """The rows or the cells of a CSV text cannot be told apart."""


class Row(NamedTuple):
    #: As a spreadsheet shows it. A cell may hold line ends, so `line` can be greater.
    number: int
    line: int
    cells: list[str]


def read_rows(texts: Iterable[str], *, is_tsv: bool) -> Iterator[Row]:
    """The rows that hold anything. A cell loses the white space around it."""
    texts, head = iter(texts), ""
    while len(head) < _QUOTING_SAMPLE and (text := next(texts, None)) is not None:
        head += text
    head, delimiter, skipped = head.removeprefix("\ufeff"), "\t" * is_tsv, 0
    if declared := _EXCEL_DELIMITER.match(head):
        head, delimiter, skipped = head[declared.end() :], declared[1], 1
    delimiter = delimiter or _likeliest_delimiter(head[:_SAMPLE_CHARACTERS])
    # Databases write TSV with no quoting, so there a quote may be an ordinary character.
    is_quoted = delimiter != "\t" or _quotes_pair_up(head[:_QUOTING_SAMPLE])
    reader = csv.reader(
        _lines(chain([head], texts)),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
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


def sheet_rows(text: str) -> Iterator[Row]:
    """The rows of a worksheet's text, whose cells are exact and whose lines are its rows."""
    rows = enumerate(csv.reader(_lines([text])), 1)
    return (Row(number, number, cells) for number, cells in rows if any(map(str.strip, cells)))


def _lines(texts: Iterable[str]) -> Iterator[str]:
    """Splits into lines a piece at a time, since a StringIO takes four bytes for each character."""
    held: list[str] = []
    for text in texts:
        for start in range(0, len(text), MIB):
            piece = text[start : start + MIB]
            # A carriage return at the very end may be half of a line end.
            if end := max(piece.rfind("\n"), piece.rfind("\r", 0, -1)) + 1:
                yield from StringIO("".join([*held, piece[:end]]), newline="")
                held = []
            held.append(piece[end:])
    yield from StringIO("".join(held), newline="")


def _quotes_pair_up(sample: str) -> bool:
    """Whether tab-separated text is valid under CSV's quoting rules."""
    reader = csv.reader(lines := _lines([sample]), delimiter="\t", strict=True)
    try:
        deque(reader if '"' in sample else (), 0)
    except csv.Error:  # which may be only because the sample ends inside a cell
        return len(sample) == _QUOTING_SAMPLE and not any(lines)
    return True


def _likeliest_delimiter(sample: str) -> str:
    """The delimiter that gives the most rows of one width."""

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
