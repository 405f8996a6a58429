"""The names that somebody may have meant, found without comparing all of a large folder's."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from oxml_mcp.lazy import get_close_matches
from oxml_mcp.store.errors import LONGEST_NAME
from oxml_mcp.store.globs import Glob, is_glob

MOST_NEAR_NAMES = 5
_NEIGHBOURS = 6  # on each side, in each order
_FEW_NAMES = 100  # up to here, all are compared


def _file_name(name: str) -> str:
    return name.rpartition("/")[2].casefold()


def _backwards(name: str) -> str:
    return name[::-1].casefold()


class NearNames:
    """A typo leaves a name's start or its end intact, so the right name sorts close to it."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def find(self, name: str) -> list[str]:
        wanted = name[-LONGEST_NAME:].replace("\\", "/")
        if is_glob(wanted):
            elsewhere = Glob("**/" + _file_name(wanted))
            found = (each for each in self._names if elsewhere.matches(_file_name(each)))
            return _closest(wanted, islice(found, _FEW_NAMES), 0) or self._similar(wanted, 0)
        by_name, folder = self._orders[str.casefold], f"{wanted.rstrip('/')}/"
        start = bisect_left(by_name, folder.casefold(), key=str.casefold)
        if inside := [e for e in by_name[start : start + MOST_NEAR_NAMES] if e.startswith(folder)]:
            return inside
        by_file_name = self._orders[_file_name]
        start = bisect_left(by_file_name, _file_name(wanted), key=_file_name)
        following = by_file_name[start : start + _FEW_NAMES]
        same_file = [each for each in following if _file_name(each) == _file_name(wanted)]
        if len(same_file) == _FEW_NAMES:
            return self._similar(wanted, 0)
        return _closest(wanted, same_file, 0) or self._similar(wanted, 0.6)

    def _similar(self, wanted: str, cutoff: float) -> list[str]:
        is_few = len(self._names) <= _FEW_NAMES
        return _closest(wanted, self._names if is_few else self._neighbours(wanted), cutoff)

    def _neighbours(self, wanted: str) -> Iterator[str]:
        for key, names in self._orders.items():
            place = bisect_left(names, key(wanted), key=key)
            yield from names[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]

    @cached_property
    def _orders(self) -> dict[Callable[[str], str], list[str]]:
        keys: list[Callable[[str], str]] = [str.casefold, _file_name, _backwards]
        return {key: sorted(self._names, key=key) for key in keys}


def _closest(wanted: str, names: Iterable[str], cutoff: float) -> list[str]:
    return get_close_matches(wanted, set(names), MOST_NEAR_NAMES, cutoff)
