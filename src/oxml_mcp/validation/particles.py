"""A content model as a regular expression with counters, and its derivatives. For XSD and DTDs.

Nothing is unrolled or copied: what remains to be matched has one or two entries for each group
that is open. So `maxOccurs="1000000000"` costs nothing, and a step costs the same in a group of
any length. A model need not be deterministic.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

OCCURRENCES = {"": (1, 1), "?": (0, 1), "*": (0, math.inf), "+": (1, math.inf)}
_WILDCARD = "*"


@dataclass(eq=False)
class Term:
    """An element, a wildcard, or a group of particles."""

    kind: str  # "leaf", "sequence", "choice" or "all"
    items: Sequence[Particle] = ()
    #: An element and those that may substitute for it, by name.
    declarations: Mapping[str, Any] = field(default_factory=dict)
    wildcard: Any = None
    #: The reference to a global element, which may have documentation of its own.
    reference: Any = None

    @cached_property
    def required(self) -> list[int]:
        """The indexes of the items that cannot be left out, and then the number of items."""
        return [*(index for index, item in enumerate(self.items) if item.low), len(self.items)]

    @cached_property
    def emptiable(self) -> bool:
        if self.kind == "choice":
            return any(not item.low for item in self.items)
        return self.kind != "leaf" and len(self.required) == 1

    @cached_property
    def starts(self) -> Mapping[str, list[int]]:
        """By name, the indexes of the items that may begin with it."""
        starts = defaultdict(list)
        for index, item in enumerate(self.items):
            for name in item.term.first_names():
                starts[name].append(index)
        return starts

    def first_names(self) -> Iterable[str]:
        if self.kind == "leaf":
            return self.declarations if self.wildcard is None else [_WILDCARD]
        last = self.required[0] if self.kind == "sequence" else len(self.items)
        return [name for name, indexes in self.starts.items() if indexes[0] <= last]

    def indexes(self, name: str | None, start: int, stop: int) -> Iterable[int]:
        """Those in the range whose item may begin with `name`. None stands for any name."""
        if name is None:
            return range(start, min(stop, len(self.items)))
        lists = self.starts.get(name, []), self.starts.get(_WILDCARD, [])
        return sorted(
            {i for it in lists for i in it[bisect_left(it, start) : bisect_left(it, stop)]}
        )

    @cached_property
    def count_bits(self) -> int:
        """How many bits hold the count of any one item."""
        return max(
            int(it.low if it.high == math.inf else it.high) for it in self.items
        ).bit_length()


class Particle(NamedTuple):
    term: Term
    low: int
    high: float


class Tail(NamedTuple):
    """A sequence's items from `start` on. `required` is the index of the first that must occur."""

    group: Term
    start: int
    required: int
    kind: str = "tail"  # as a tuple of three, it could equal a Particle


class Unordered(NamedTuple):
    """An xs:all that has begun. `counts` packs how often each item has occurred."""

    group: Term
    counts: int
    missing: int
    kind: str = "unordered"

    def occurred(self, index: int) -> int:
        bits = self.group.count_bits
        return (self.counts >> index * bits) & ((1 << bits) - 1)


Part: TypeAlias = Particle | Tail | Unordered
Rest: TypeAlias = tuple[Part, ...]
Move: TypeAlias = tuple[Term, Rest]
Fits: TypeAlias = Callable[[Term], object]
#: The alternatives for what remains to be matched.
State: TypeAlias = tuple[Rest, ...]


def counted(term: Term, low: int, high: float) -> Particle:
    return Particle(term, 0 if term.emptiable else low, high)


def may_end(rest: Iterable[Part]) -> bool:
    return all(map(_is_optional, rest))


def _is_optional(part: Part) -> bool:
    if isinstance(part, Particle):
        return not part.low
    return part.required == len(part.group.items) if isinstance(part, Tail) else not part.missing


def moves(
    rest: Rest, fits: Fits, name: str | None = None, *, skipping: bool = False
) -> Iterator[Move]:
    """Each leaf that fits and may come next, with what would remain after it.

    `name` saves trying the leaves that cannot have it. With `skipping`, required particles may be
    passed over too.
    """
    for index, part in enumerate(rest):
        for leaf, remains in _part_moves(part, fits, None if skipping else name, skipping):
            yield leaf, remains + rest[index + 1 :]
        if not (skipping or _is_optional(part)):
            return


def _part_moves(part: Part, fits: Fits, name: str | None, skipping: bool) -> Iterator[Move]:
    group, size = part[0], len(part[0].items)
    if isinstance(part, Unordered):
        yield from _unordered_moves(part, fits, name)
    elif isinstance(part, Tail):
        for index in group.indexes(name, part.start, size if skipping else part.required + 1):
            for leaf, remains in _part_moves(group.items[index], fits, name, skipping):
                yield leaf, (*remains, _tail(group, index + 1)) if index + 1 < size else remains
    else:
        again = (Particle(group, max(part.low - 1, 0), part.high - 1),) if part.high > 1 else ()
        if group.kind != "leaf":
            for option in _options(group, name):
                for leaf, remains in _part_moves(option, fits, name, skipping):
                    yield leaf, remains + again
        elif fits(group):
            yield group, again


def _unordered_moves(part: Unordered, fits: Fits, name: str | None) -> Iterator[Move]:
    group = part.group
    for index in group.indexes(name, 0, len(group.items)):
        (leaf, low, high), count = group.items[index], part.occurred(index)
        if count < high and fits(leaf):
            is_counted = count < low or high < math.inf
            counts = part.counts + (is_counted << index * group.count_bits)
            yield leaf, (Unordered(group, counts, part.missing - (count + 1 == low)),)


def _options(group: Term, name: str | None = None) -> list[Part]:
    """The ways to begin a group."""
    if group.kind == "choice":
        return [group.items[index] for index in group.indexes(name, 0, len(group.items))]
    return [
        _tail(group, 0) if group.kind != "all" else Unordered(group, 0, len(group.required) - 1)
    ]


def _tail(group: Term, start: int) -> Tail:
    return Tail(group, start, group.required[bisect_left(group.required, start)])


def required_leaves(rest: Iterable[Part]) -> Iterator[Term]:
    """The leaves that could meet the first requirement that is still open."""
    part = next((part for part in rest if not _is_optional(part)), None)
    if isinstance(part, Unordered):
        items = enumerate(part.group.items)
        yield from (item.term for index, item in items if part.occurred(index) < item.low)
    elif isinstance(part, Tail):
        yield from required_leaves([part.group.items[part.required]])
    elif part is not None and part.term.kind == "leaf":
        yield part.term
    elif part is not None:
        for option in _options(part.term):
            yield from required_leaves([option])


def required_before(rest: Sequence[Part], fits: Fits) -> Iterator[Term]:
    """The first required leaves on the way to one that fits, even inside an optional group."""
    for index, part in enumerate(rest):
        if any(moves((part,), fits, skipping=True)):
            if not may_end(rest[:index]):
                yield from required_leaves(rest)
            elif isinstance(part, Tail):
                yield from required_before(part.group.items[part.start :], fits)
            elif isinstance(part, Particle):
                for option in _options(part.term):
                    yield from required_before([option], fits)
            return


def without_subsumed(rests: Iterable[Rest]) -> State:
    """Drops each alternative that another subsumes, so that nested counters do not multiply."""
    if len(rests := tuple(dict.fromkeys(rests))) < 2:
        return rests
    alike: dict[Hashable, list[Rest]] = defaultdict(list)
    for rest in rests:
        kept = alike[tuple(map(_without_counters, rest))]
        if not any(_subsumes(other, rest) for other in kept):
            kept[:] = [other for other in kept if not _subsumes(rest, other)] + [rest]
    return tuple(rest for kept in alike.values() for rest in kept)


def _without_counters(part: Part) -> Hashable:
    if isinstance(part, Tail):
        return part.group, part.required
    return part.term if isinstance(part, Particle) else part


def _subsumes(wider: Rest, narrower: Rest) -> bool:
    # For a tail, these fields are its start, and its first required item, which the two share.
    return all(a[1] <= b[1] and a[2] >= b[2] for a, b in zip(wider, narrower, strict=True))
