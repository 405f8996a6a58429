"""All that lies before or after a node, as a range of one list that all such nodes share.

So `count(preceding::a)`, `following-sibling::*[last()]` and `@id = preceding::a/@id` need not
visit it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import filterfalse, islice

from oxml_mcp.document.nodes import Node
from oxml_mcp.xpath.context import Evaluate, Frame

AXES_WITH_RANGES = ("following", "following-sibling", "preceding", "preceding-sibling")


class AxisRange:
    """`places` run up to the end of `pool`, or down to its start. `left_out` are among them."""

    __slots__ = ("left_out", "places", "pool")

    def __init__(
        self, pool: Sequence[Node], places: range, left_out: Collection[Node] = ()
    ) -> None:
        self.pool, self.places, self.left_out = pool, places, left_out

    def __len__(self) -> int:
        return len(self.places) - len(self.left_out)

    def __iter__(self) -> Iterator[Node]:
        nodes = map(self.pool.__getitem__, self.places)
        return filterfalse(self.left_out.__contains__, nodes) if self.left_out else nodes

    def last(self) -> list[Node]:
        return list(islice(AxisRange(self.pool, self.places[::-1], self.left_out), 1))

    def includes_any(self, places: Sequence[int]) -> bool:
        """`places` are in ascending order."""
        for place in places if self.places.step < 0 else reversed(places):
            if place not in self.places:
                return False
            if self.pool[place] not in self.left_out:
                return True
        return False


def size_of(nodes: Iterable[Node]) -> int:
    return len(nodes if isinstance(nodes, AxisRange | list) else list(nodes))


def join(
    sought: Evaluate[Iterable[str]],
    along: Evaluate[Iterable[Node]],
    values_of: Evaluate[Iterable[str]],
) -> Evaluate[bool]:
    """Whether some node `along` the axis has one of the `sought` values."""

    def index_of(pool: Sequence[Node], frame: Frame) -> dict[str, list[int]]:
        key = values_of, id(pool)  # a pool lasts as long as its document
        if key not in frame.context.memo:
            index = frame.context.memo[key] = defaultdict(list)
            for place, node in enumerate(pool):
                for value in values_of(node, frame):
                    index[value].append(place)
        found: dict[str, list[int]] = frame.context.memo[key]
        return found

    def holds(node: Node, frame: Frame) -> bool:
        wanted, reached = set(sought(node, frame)), along(node, frame)
        if not isinstance(reached, AxisRange):
            return any(not wanted.isdisjoint(values_of(other, frame)) for other in reached)
        index = index_of(reached.pool, frame)
        return any(reached.includes_any(index.get(value, ())) for value in wanted)

    return holds
