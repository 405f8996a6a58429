"""The one least-recently-used cache. Whoever makes one owns it: a host, a run or a document."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Lru(Generic[K, V]):
    """Holds the most recently used values whose sizes fit in `budget`, and always the latest."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._used = 0
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: K) -> V | None:
        if key not in self._entries:
            return None
        self._entries.move_to_end(key)
        return self._entries[key][0]

    def put(self, key: K, value: V, size: int = 1) -> V:
        self.discard(key)
        self.make_room(size)
        self._entries[key] = value, size
        self._used += size
        return value

    def get_or_make(self, key: K, make: Callable[[], V], size: int = 1) -> V:
        value = self.get(key)
        return self.put(key, make(), size) if value is None else value

    def make_room(self, size: int) -> None:
        """Call it before making a large value, so that the old ones and it never add up."""
        while self._entries and self._used + size > self._budget:
            self._used -= self._entries.popitem(last=False)[1][1]

    def trim(self, budget: int) -> None:
        """Keeps no more than that, apart from the latest value."""
        while len(self._entries) > 1 and self._used > budget:
            self.discard(next(iter(self._entries)))

    def discard(self, key: K) -> None:
        if key in self._entries:
            self._used -= self._entries.pop(key)[1]

    def clear(self) -> None:
        self._entries.clear()
        self._used = 0
