"""Sorts a finished table by one column, as `order by` would."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from oxml_mcp.errors import ArgumentError
from oxml_mcp.xpath import Fault, Untyped
from oxml_mcp.xpath.values.notes import Notes
from oxml_mcp.xpath.values.readings import as_named_version
from oxml_mcp.xpath.values.sorting import ranks
from oxml_mcp.xpath.values.versions import is_version_name


def cell_order(
    cells: Sequence[str | None], labels: Iterable[str], *, is_descending: bool
) -> tuple[list[int], list[str]]:
    """The cells' indexes with the empty ones last, and hints. Raises if the order is not certain.

    `labels` are the column's name and its path, either of which may say that these are versions.
    """
    filled = [index for index, cell in enumerate(cells) if cell]
    values, notes = [Untyped(cell) for cell in cells if cell], Notes()
    if any(is_version_name(re.split("[/@:]", label)[-1]) for label in labels):
        values = list(map(as_named_version, values))
    try:
        keys = ranks(values, None, notes)
    except Fault as fault:
        raise ArgumentError(f"{fault.cause}.") from None
    order = sorted(range(len(filled)), key=keys.__getitem__, reverse=is_descending)
    empty = [index for index, cell in enumerate(cells) if not cell]
    return [*map(filled.__getitem__, order), *empty], [hint for _, hint in notes.hints()]
