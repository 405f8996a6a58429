"""Keeps the best of values or rows that come in batches, in the order that all together have."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.notes import Notes, Span
from oxml_mcp.xpath.values.atomic import NUMBERS, Atomic, spell
from oxml_mcp.xpath.values.sorting import sort_keys

_SAMPLES = 32


class BatchOrder:
    """Under "auto", the commonest kind of value decides the order, and the others have no place.

    So samples of earlier batches take part in each one. If a batch changes how they are read after
    values were dropped, the answer could be wrong, and is refused.
    """

    __slots__ = ("_collation", "_place", "has_dropped", "samples")

    def __init__(self, place: Span, collation: str | None = None) -> None:
        self._place, self._collation = place, collation
        #: Each with the kind of its sort key.
        self.samples: dict[Atomic, type] = {}
        self.has_dropped = False

    def keys(self, values: Sequence[Atomic], frame: Frame) -> Sequence[Any]:
        """As `sort_keys` gives them."""
        if not frame.environment.dialect.is_auto:
            return sort_keys(values, self._collation, None, self._place)
        notes, earlier = Notes(), list(self.samples)
        keys = sort_keys([*earlier, *values], self._collation, notes, self._place)
        frame.context.notes.given = notes.given | frame.context.notes.given
        known = dict(zip(earlier, map(_kind, keys), strict=False))
        if self.has_dropped and known != self.samples:
            raise LimitError(
                "The values to order change in kind along the way, as from numbers to versions or "
                f'to text. An earlier one is "{truncate(spell(earlier[0]))}". In one pass, '
                "convert them first with number() or xs:date(), or filter out the others."
            )
        keys = keys[len(earlier) :]
        for is_placed in (True, False):
            room = _SAMPLES - sum((kind is not type(None)) == is_placed for kind in known.values())
            if room > 0 and (is_placed or None in keys):
                new = {
                    value: _kind(key)
                    for value, key in zip(values, keys, strict=True)
                    if (key is not None) == is_placed and value == value and value not in known
                }
                known.update(islice(new.items(), room))
        self.samples = known
        return keys

    def pass_over(self, values: Iterable[Atomic], frame: Frame) -> None:
        """Counts values that have no place, for the hint about them."""
        other = next((each for each, kind in self.samples.items() if kind is not type(None)), "")
        for value in values if frame.environment.dialect.is_auto else ():
            if value == value:
                frame.context.notes.saw_incomparable(self._place, spell(value), spell(other))


def _kind(key: object) -> type:
    return float if type(key) in NUMBERS else str if isinstance(key, str) else type(key)


class RowOrder:
    """Sorts rows by the keys of an `order by`. A row begins with them, each as a sequence."""

    def __init__(self, clause: syntax.OrderBy) -> None:
        self._keys = [(key, BatchOrder(key.span, key.collation)) for key in clause.keys]

    def sorted(self, rows: Sequence[Sequence[Any]], first_new: int, frame: Frame) -> list[int]:
        """The indexes of the rows. Those from `first_new` on have not been here before."""
        order = list(range(len(rows)))
        # Each sort is stable, so the first key goes last.
        for column, (key, batches) in reversed(list(enumerate(self._keys))):
            present = [index for index, row in enumerate(rows) if row[column]]
            keys = batches.keys([rows[index][column][0] for index in present], frame)
            side = 1 if key.empty_is_greatest else -1
            ranks: list[tuple[Any, ...]] = [(2 * side,)] * len(rows)
            for index, each in zip(present, keys, strict=True):
                ranks[index] = (side,) if each is None else (0, each)
            if None in keys:
                unplaced = (i for i in present if i >= first_new and ranks[i] == (side,))
                batches.pass_over((rows[index][column][0] for index in unplaced), frame)
            order.sort(key=ranks.__getitem__, reverse=key.is_descending)
        return order

    def note_dropped(self) -> None:
        for _, batches in self._keys:
            batches.has_dropped = True
