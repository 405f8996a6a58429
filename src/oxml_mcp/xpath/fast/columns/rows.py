"""The rows that an expression is evaluated for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NamedTuple, TypeAlias, TypeVar

from oxml_mcp.errors import OxmlError
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import FAILURES
from oxml_mcp.xpath.values.atomic import PRIMITIVES
from oxml_mcp.xpath.values.items import Item, Items

T = TypeVar("T")

CHUNK = 1024  # bounds the memory of intermediate columns
LONGEST_SHARED = 10_000  # characters. A longer text is not copied for a whole column at once.


class Rows(NamedTuple):
    """Never empty when an expression is evaluated for them."""

    #: The context item of all the rows, unless it has a column.
    item: Item
    size: int
    #: By a variable's slot, or by `syntax.ITEM`. A cell is a sequence, or else an item or None.
    columns: dict[Any, Sequence[Any]]

    def where(self, mask: Sequence[bool]) -> Rows:
        if (size := sum(mask)) == self.size:
            return self
        kept = {slot: list(compress(cells, mask)) for slot, cells in self.columns.items()}
        return Rows(self.item, size, kept)  # type: ignore[arg-type]

    def at(self, places: Sequence[int]) -> Rows:
        taken = {slot: list(map(cells.__getitem__, places)) for slot, cells in self.columns.items()}
        return Rows(self.item, len(places), taken)  # type: ignore[arg-type]

    def having(self, slot: object, cells: Sequence[Any]) -> Rows:
        return Rows(self.item, self.size, self.columns | {slot: cells})

    def chunks(self) -> list[Rows]:
        if self.size <= CHUNK:
            return [self] if self.size else []
        return [
            Rows(
                self.item,
                min(CHUNK, self.size - start),
                {slot: cells[start : start + CHUNK] for slot, cells in self.columns.items()},
            )
            for start in range(0, self.size, CHUNK)
        ]


#: A compiled expression. It gives a list with a cell for each row, or a `Ragged`.
ForRows: TypeAlias = Callable[[Rows, Frame], T]


class Irregular(Exception):
    """These rows need the closure after all, as when a path starts from a text node."""


def speculatively(evaluate: ForRows[T], rows: Rows, frame: Frame) -> T:
    """For rows that the closure might skip. Raises Irregular in place of an error or a hint."""
    context = frame.context
    before = context.taken_notes, context.is_speculating
    context.taken_notes, context.is_speculating = None, True
    try:
        found = evaluate(rows, frame)
        if not context.has_notes:
            return found
    except (*FAILURES, OxmlError):
        pass
    finally:
        context.taken_notes, context.is_speculating = before
    raise Irregular


def for_each_pair(work: Callable[[Any, Any], T], lefts: Items, rights: Items) -> list[T]:
    """Dates are slow to work on, and equal texts are cast to one object. So each is done once."""
    classes = {*map(type, lefts), *map(type, rights)}
    if not all(PRIMITIVES.get(cls) in ("date", "duration") for cls in classes):
        return list(map(work, lefts, rights))
    keys = list(zip(map(id, lefts), map(id, rights), strict=True))
    pairs = dict(zip(keys, zip(lefts, rights, strict=True), strict=True))
    results = {key: work(*pair) for key, pair in pairs.items()}
    return list(map(results.__getitem__, keys))
