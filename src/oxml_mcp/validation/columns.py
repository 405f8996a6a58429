"""Reads one property of many elements at once, in loops that run in C."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import islice, repeat
from operator import attrgetter, iadd
from typing import Any, TypeVar
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import below

K = TypeVar("K")

tag_of, text_of, _tail_of = attrgetter("tag"), attrgetter("text"), attrgetter("tail")


def grouped(elements: Iterable[Element], keys: Iterable[K]) -> dict[K, list[Element]]:
    """`keys` has the key of each element, in the same order."""
    groups: dict[K, list[Element]] = defaultdict(list)
    deque(map(list.append, map(groups.__getitem__, keys), elements), maxlen=0)
    return groups


def attribute_names(elements: Iterable[Element]) -> list[str]:
    """Each as often as it occurs."""
    return reduce(iadd, map(Element.keys, elements), [])


def attribute_values(elements: Iterable[Element], name: str) -> Iterator[Any]:
    """None for an element that lacks it."""
    return map(Element.get, elements, repeat(name))


class Children:
    """Those of many elements. The tag of a comment or an instruction is no string."""

    def __init__(self, elements: list[Element]) -> None:
        self._elements = elements
        self.parents = list(filter(len, elements))
        self.nodes: list[Element] = below(self.parents)
        self.tags = list(map(tag_of, self.nodes))

    def texts(self) -> list[str | None]:
        """Before, between and after them."""
        return [*map(text_of, self._elements), *map(_tail_of, self.nodes)]

    def sequences(self) -> Iterable[tuple[Any, ...]]:
        """The distinct sequences of tags, in the order in which they first occur."""
        tags, lengths = iter(self.tags), list(map(len, self.parents))
        if len(set(lengths)) == 1:  # as records often are
            found = dict.fromkeys(zip(*[tags] * lengths[0], strict=True))
        else:
            found = dict.fromkeys(map(tuple, map(islice, repeat(tags), lengths)))
        return [*found, ()] if len(self.parents) < len(self._elements) else found

    def by_tag(self) -> dict[str, list[Element]]:
        return elements_by_tag(self.nodes, self.tags)


def elements_by_tag(nodes: list[Element], tags: Iterable[Any]) -> dict[str, list[Element]]:
    return {tag: group for tag, group in grouped(nodes, tags).items() if isinstance(tag, str)}


def are_blank(texts: Iterable[str | None]) -> bool:
    text = "".join(filter(None, texts))
    return text.isascii() and not text.encode().translate(None, SPACE.encode())
