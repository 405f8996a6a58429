"""The values of an expression for many rows, in one list."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import chain, compress, repeat
from operator import is_not, itemgetter, ne
from typing import Any, NamedTuple

from oxml_mcp.xpath.values.items import Items


class Ragged(NamedTuple):
    """A sequence for each row, all joined."""

    values: Sequence[Any]
    #: The row of each value, in ascending order. It is a `range` only if each row has one value.
    owners: Sequence[int]
    size: int

    @classmethod
    def of_each(cls, cells: Sequence[Any]) -> Ragged:
        return cls(cells, range(len(cells)), len(cells))

    @classmethod
    def of_singles(cls, cells: Sequence[Any]) -> Ragged:
        return cls.of_each(cells).without_none()

    @classmethod
    def of_sequences(cls, cells: Sequence[Items]) -> Ragged:
        return cls.of_each(cells).flattened()

    @classmethod
    def concatenated(cls, parts: Sequence[Ragged]) -> Ragged:
        """For each row, its values from one part after another."""
        cells: list[Any] = [[] for _ in range(parts[0].size)]
        for part in parts:
            deque(map(list.append, map(cells.__getitem__, part.owners), part.values), maxlen=0)
        return cls.of_sequences(cells)

    @property
    def has_one_each(self) -> bool:
        return type(self.owners) is range

    @property
    def has_several(self) -> bool:
        """Whether some row has more than one value."""
        return not self.has_one_each and len(set(self.owners)) < len(self.owners)

    def having(self, values: Iterable[Any]) -> Ragged:
        """With another value in place of each."""
        return Ragged(values if type(values) is list else list(values), self.owners, self.size)

    def where(self, mask: Sequence[Any]) -> Ragged:
        if all(mask):
            return self
        values, owners = compress(self.values, mask), compress(self.owners, mask)
        return Ragged(list(values), list(owners), self.size)

    def without_none(self) -> Ragged:
        if type(None) not in set(map(type, self.values)):
            return self
        return self.where(list(map(is_not, self.values, repeat(None))))

    def flattened(self) -> Ragged:
        """For values that are sequences themselves."""
        values, owners = list(chain.from_iterable(self.values)), self.owners
        if len(values) != len(owners) or not all(self.values):
            owners = [owner for owner, each in zip(owners, self.values, strict=True) for _ in each]
        return Ragged(values, owners, self.size)

    def sliced(self, kept: slice) -> Ragged:
        """With that part of each row's values."""
        if kept == slice(0, 1):
            return self.where(list(map(ne, self.owners, chain([-1], self.owners))))
        return Ragged.of_sequences(list(map(itemgetter(kept), self.sequences())))

    def replaced(self, inner: Ragged) -> Ragged:
        """`inner` has a row for each of these values, which takes its place."""
        if self.has_one_each:
            return inner
        return Ragged(inner.values, list(map(self.owners.__getitem__, inner.owners)), self.size)

    def singles(self, default: Any = None) -> Sequence[Any]:
        """One cell for each row: its last value, or `default` if it has none."""
        if self.has_one_each:
            return self.values
        cells = [default] * self.size
        deque(map(cells.__setitem__, self.owners, self.values), maxlen=0)
        return cells

    def sequences(self) -> list[Items]:
        if self.has_one_each:
            return list(zip(self.values))
        cells: list[Any] = [[] for _ in range(self.size)]
        deque(map(list.append, map(cells.__getitem__, self.owners), self.values), maxlen=0)
        return cells

    def counts(self) -> list[int]:
        if self.has_one_each:
            return [1] * self.size
        return list(map(Counter(self.owners).get, range(self.size), repeat(0)))

    def are_present(self) -> Sequence[bool]:
        """Whether each row has a value."""
        return self.having([True] * len(self.values)).singles(False)

    def any_true(self, verdicts: Sequence[bool]) -> Sequence[bool]:
        """Given a verdict on each value, whether each row has a true one."""
        if self.has_one_each:
            return verdicts
        return list(map(set(compress(self.owners, verdicts)).__contains__, range(self.size)))
