"""All that lies before or after a node, as a range of one list that all such nodes share.

So `count(preceding::a)` and `following-sibling::*[last()]` need not visit it.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import filterfalse, islice
from typing import Any

from oxml_mcp.document.nodes import Node


class AxisRange:
    """The nodes of `pool` at `places`, ascending or descending, except those in `left_out`."""

    __slots__ = ("left_out", "places", "pool")

    def __init__(self, pool: Sequence[Any], places: range, left_out: Collection[Node] = ()) -> None:
        self.pool, self.places, self.left_out = pool, places, left_out

    def __len__(self) -> int:
        return len(self.places) - len(self.left_out)

    def __iter__(self) -> Iterator[Node]:
        nodes = map(self.pool.__getitem__, self.places)
        return filterfalse(self.left_out.__contains__, nodes) if self.left_out else nodes

    def __getitem__(self, index: Any) -> Any:
        """Only if nothing is left out."""
        places = self.places[index]
        return self.pool[places] if type(places) is int else AxisRange(self.pool, places)

    def last(self) -> list[Node]:
        return list(islice(AxisRange(self.pool, self.places[::-1], self.left_out), 1))

    def among(self, picks: Sequence[int], left_out: Collection[Node]) -> AxisRange:
        """Those at these places of the pool, which are in ascending order."""
        step = self.places.step
        upward = self.places[::step]
        found = range(bisect_left(picks, upward.start), bisect_left(picks, upward.stop))
        return AxisRange(_Picked(self.pool, picks), found[::step], left_out)


class _Picked(Sequence[Any]):
    def __init__(self, pool: Sequence[Any], picks: Sequence[int]) -> None:
        self._pool, self._picks = pool, picks

    def __len__(self) -> int:
        return len(self._picks)

    def __getitem__(self, index: Any) -> Any:
        return self._pool[self._picks[index]]


def whole(items: Sequence[Any]) -> AxisRange:
    return AxisRange(items, range(len(items)))


def size_of(nodes: Iterable[Node]) -> int:
    return len(nodes if isinstance(nodes, AxisRange | list) else list(nodes))
