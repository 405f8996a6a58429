"""A content model from the pairs of children that were seen side by side.

Each name has one place in the model, so it is deterministic. Names that follow one another in a
circle (a strongly connected component) share a repeated group. A place is optional if some pair
skips it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeAlias

#: No element has these names.
START, END = "^", "$"

Pair: TypeAlias = tuple[str, str]


class Item(NamedTuple):
    #: An element's name, or "sequence", "choice" or "all" for a group.
    name: str
    is_optional: bool = False
    repeats: bool = False
    items: Sequence[Item] = ()


def sequence_of(pairs: Collection[Pair]) -> list[Item]:
    components = _components(pairs)
    places = {name: index for index, names in enumerate(components) for name in names}
    skips = [0] * len(components)
    touching: dict[int, list[Pair]] = defaultdict(list)
    for before, after in pairs:
        start, stop = places[before], places[after]
        if stop > start + 1:
            skips[start + 1] += 1
            skips[stop] -= 1
        for index in {start, stop}:
            touching[index].append((before, after))
    return [
        _item(names, touching[index])._replace(is_optional=skipped > 0)
        for index, (names, skipped) in enumerate(zip(components, accumulate(skips), strict=True))
        if names[0] not in (START, END)
    ]


def _item(names: list[str], pairs: list[Pair]) -> Item:
    if len(names) == 1:
        return Item(names[0], repeats=(names[0], names[0]) in pairs)
    inside = set(names)
    head, *other_heads = {after for before, after in pairs if before not in inside}
    # One name may begin each round, as a key does before its value.
    in_round = dict.fromkeys(
        (before, after if after in inside and after != head else END)
        for before, after in pairs
        if before in inside
    )
    if not other_heads and (head, END) not in in_round:
        rounds = [(START, head), *in_round]
        if all(len(each) == 1 for each in _components(rounds)):
            return Item("sequence", repeats=True, items=sequence_of(rounds))
    return Item("choice", repeats=True, items=list(map(Item, names)))


def _components(pairs: Collection[Pair]) -> list[list[str]]:
    """In topological order, by Kosaraju's algorithm. Ties keep the order of `pairs`."""
    following, preceding = defaultdict(list), defaultdict(list)
    for before, after in pairs:
        following[before].append(after)
        preceding[after].append(before)
    ranks = {name: rank for rank, name in enumerate(preceding)}
    seen: set[str] = set()
    components = (
        _postorder(it, preceding, seen) for it in _postorder(START, following, set())[::-1]
    )
    return [sorted(names, key=lambda it: ranks.get(it, 0)) for names in components if names]


def _postorder(start: str, edges: Mapping[str, list[str]], seen: set[str]) -> list[str]:
    finished = []
    stack: list[tuple[str, Iterable[str]]] = [("", iter([start]))]
    while stack:
        if (name := next((it for it in stack[-1][1] if it not in seen), None)) is None:
            finished.append(stack.pop()[0])
        else:
            seen.add(name)
            stack.append((name, reversed(edges.get(name, []))))
    return finished[:-1]
