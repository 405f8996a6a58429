"""Sorts many elements into groups, in a loop that runs in C."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable
from operator import attrgetter
from typing import TypeVar
from xml.etree.ElementTree import Element

K = TypeVar("K")

tag_of = attrgetter("tag")


def grouped(elements: Iterable[Element], keys: Iterable[K]) -> dict[K, list[Element]]:
    """`keys` has the key of each element, in the same order."""
    groups: dict[K, list[Element]] = defaultdict(list)
    deque(map(list.append, map(groups.__getitem__, keys), elements), maxlen=0)
    return groups
