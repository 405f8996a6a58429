"""Finds a table's headings below any title rows, and turns them into element names."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count, pairwise, product, zip_longest
from string import ascii_uppercase
from typing import NamedTuple

from oxml_mcp.document.characters import NCNAME
from oxml_mcp.inputs.tables.delimited import Row

SAMPLE_ROWS = 200
_LONGEST_NAME = 100
# A number, an amount, a date or a time
_VALUE = re.compile(r"[-+(]?[$€£¥]? ?[.,]?\d[-\d.,:/' T\u00a0]*+(?:[eE][-+]?\d+)?[%)$€£¥Z]?")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:-\d\d(?:-\d\d)?)?")
_OWN_NAMES = ("sheet", "row")  # so that //row finds only rows


class Headings(NamedTuple):
    #: Indexes into the rows. They are equal if the table has no headings.
    start: int
    end: int
    texts: list[str]


def find_headings(sample: Sequence[Row]) -> Headings:
    """`sample` is the table's first SAMPLE_ROWS rows."""
    if not sample:
        return Headings(0, 0, [])
    fills = [_filled_count(row) for row in sample]
    # The upper quartile of filled cells per row: titles have fewer, and rows with notes more.
    usual = sorted(fills, reverse=True)[len(fills) // 4 if len(fills) > 4 else 0]
    full = next(index for index, fill in enumerate(fills) if fill >= usual)
    if _may_be_headings(sample, full):
        index = full - 1 if _has_gaps_above(sample, full) else full
    else:
        above = [
            index
            for index in range(full)
            if _may_be_headings(sample, index) and (fills[index] > 1 or usual == 2)
        ]
        if not above and _has_words_over_values(sample, full):
            return Headings(full, full + 1, sample[full].cells)
        if not above:
            first = next(index for index, fill in enumerate(fills) if fill > 1 or usual == 1)
            return Headings(first, first, [])
        index = max(reversed(above), key=fills.__getitem__)
    for upper in (index - 1, index):
        if upper >= 0 and _are_two_tiers(sample, upper):
            return Headings(upper, upper + 2, _joined(sample[upper], sample[upper + 1]))
    return Headings(index, index + 1, sample[index].cells)


def column_names(headings: Sequence[str], width: int) -> list[str]:
    """A distinct XML name for each column. One without a heading is named by its letter."""
    wanted = [
        _as_name(heading) or f"column_{letters}"
        for heading, letters in zip([*headings, *[""] * width][:width], _letters(), strict=False)
    ]
    reserved, taken, names = {*wanted, *_OWN_NAMES}, set(_OWN_NAMES), []
    numbers: dict[str, Iterator[int]] = {}
    for name in wanted:
        if name in taken:
            numbered = (f"{name}_{number}" for number in numbers.setdefault(name, count(2)))
            name = next(each for each in numbered if each not in reserved)
        taken.add(name)
        names.append(name)
    return names


def _filled_count(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _last_filled_column(row: Row) -> int:
    return max(index for index, cell in enumerate(row.cells, 1) if cell)


def _may_be_headings(rows: Sequence[Row], index: int) -> bool:
    """Whether the row holds only words, or also ordered years or dates above other values."""
    cells = rows[index].cells
    columns = [column for column, cell in enumerate(cells) if _VALUE.fullmatch(cell)]
    if not columns:
        return True
    if index + 1 == len(rows):
        return False
    periods, below = [cells[column] for column in columns], rows[index + 1].cells
    steps = {(first > second) - (first < second) for first, second in pairwise(periods)}
    return (
        all(map(_PERIOD.fullmatch, periods))
        and steps in (set(), {1}, {-1})
        and not any(_PERIOD.fullmatch(below[column]) for column in columns if column < len(below))
    )


def _has_words_over_values(rows: Sequence[Row], index: int) -> bool:
    """Headings such as `Name, Age, Score, 1, 2`, whose words stand over columns of numbers."""
    cells, below = rows[index].cells, [row.cells for row in rows[index + 1 : index + 6]]
    columns = zip(cells, zip_longest(*below, fillvalue=""), strict=False)
    contrasts = sum(
        bool(cell and not _VALUE.fullmatch(cell) and all(map(_VALUE.fullmatch, column)))
        for cell, column in columns
    )
    return contrasts >= min(2, sum(bool(_VALUE.fullmatch(cell)) for cell in cells))


def _has_gaps_above(rows: Sequence[Row], full: int) -> bool:
    """In a table of words, whether the row above the first full one is headings with gaps."""
    if not full or rows[full - 1].number + 1 != rows[full].number:
        return False
    above = rows[full - 1]
    return (
        all(_may_be_headings(rows, index) for index in range(full - 1, min(full + 2, len(rows))))
        and 2 * _filled_count(above) > _filled_count(rows[full])
        and (
            _filled_count(above) > 2
            or _last_filled_column(above) >= _last_filled_column(rows[full])
        )
    )


def _are_two_tiers(rows: Sequence[Row], index: int) -> bool:
    """Whether this row has merged headings, which the next row divides."""
    if index + 2 >= len(rows) or rows[index].number + 1 != rows[index + 1].number:
        return False
    upper, lower, data = (row.cells for row in rows[index : index + 3])
    columns = list(zip_longest(upper, lower, data, fillvalue=""))
    first = next(column for column, cell in enumerate(upper) if cell)
    is_title = _filled_count(rows[index]) == 1 and not any(lower[:first])
    is_lower_incomplete = len(set(filter(None, lower))) < _filled_count(rows[index + 1]) or any(
        top and not bottom for top, bottom, _ in columns
    )
    return (
        not is_title
        and is_lower_incomplete
        and _may_be_headings(rows, index + 1)
        and any(bottom and not top for top, bottom, _ in columns[first:])
        and any(bottom and _VALUE.fullmatch(value) for _, bottom, value in columns)
    )


def _joined(upper: Row, lower: Row) -> list[str]:
    texts, group = [], ""
    for top, bottom in zip_longest(upper.cells, lower.cells, fillvalue=""):
        group = (top or group) if bottom else ""
        texts.append(f"{group} {bottom}" if bottom else top)
    return texts


def _as_name(heading: str) -> str:
    composed = unicodedata.normalize("NFC", heading)[:_LONGEST_NAME]
    name = "_".join("".join(c if _is_kept(c) else " " for c in composed).split()).strip(".-")
    return name if not name or NCNAME.fullmatch(name) else f"_{name}"


def _is_kept(character: str) -> bool:
    is_word = character in "._-" or unicodedata.category(character)[0] in "LMN"
    return is_word and bool(NCNAME.fullmatch(f"_{character}"))


def _letters() -> Iterator[str]:
    for length in count(1):
        yield from map("".join, product(ascii_uppercase, repeat=length))
