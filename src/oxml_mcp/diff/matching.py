"""Decides which child of one element is which child of the other.

Each step pairs some of the children that earlier steps left: the certain steps first, then the
guesses. A poor pairing can lengthen the list of changes, but never hides one.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from xml.etree.ElementTree import Element

from oxml_mcp.diff.content import Child, Content, Run, elements_of, entries, is_large, local_name
from oxml_mcp.diff.keys import KeyFinder
from oxml_mcp.diff.sequences import align, longest_increasing
from oxml_mcp.document.nodes import Attribute, string_value

#: The unpaired children of each side that lie between the same two pairs, as indexes.
Gap = tuple[list[int], list[int]]

_ALIKE = 0.5
# These two keep the search for similar children linear.
_MOST_FEATURES = 48
_MOST_HOLDERS = 8  # a feature that more children have suggests no candidates


@dataclass
class Side:
    content: Content
    finder: KeyFinder
    #: The value of the caller's `keys` at an element, which is None where it has none.
    given_key: Callable[[Element], Hashable] | None


class Siblings:
    """One side's children, and the partner that each has so far."""

    def __init__(self, side: Side, children: Sequence[Child], keeps_space: bool) -> None:
        self.children = children
        self.partners: dict[int, int] = {}
        self._side = side
        self._keeps_space = keeps_space
        self._elements = elements_of(children)
        self._features: dict[int, set[Hashable]] = {}

    def unpaired(self) -> list[int]:
        return [index for index in range(len(self.children)) if index not in self.partners]

    def name(self, index: int) -> Hashable:
        return local_name(self.children[index])

    def is_element(self, index: int) -> bool:
        return self._elements[index] is not None

    def fingerprint(self, index: int) -> int:
        return self._side.content.fingerprint(self.children[index], self._keeps_space)

    def cheap_fingerprint(self, index: int) -> int | None:
        return None if is_large(self.children[index]) else self.fingerprint(index)

    def given_key(self, index: int) -> Hashable:
        element, key = self._elements[index], self._side.given_key
        return key(element) if key and element is not None else None

    def key(self, index: int) -> Hashable:
        if (element := self._elements[index]) is None:
            return None
        if (given := self.given_key(index)) is not None:
            return self.name(index), given
        if (node := self._side.finder.find(element)) is None:
            return None
        key_name = node.name if isinstance(node, Attribute) else local_name(node)
        return self.name(index), key_name, string_value(node)

    def only_name(self, index: int) -> Hashable:
        """The name of an element that has no sibling of that name."""
        element = self._elements[index]
        if element is None or self._tag_counts[element.tag] > 1:
            return None
        return self.name(index), self.given_key(index)

    def features(self, index: int) -> set[Hashable]:
        """Attributes, words and the first values inside, to measure likeness by."""
        if index not in self._features:
            self._features[index] = set(islice(self._all_features(index), _MOST_FEATURES))
        return self._features[index]

    def _all_features(self, index: int) -> Iterable[Hashable]:
        child, content = self.children[index], self._side.content
        if isinstance(child, Run):
            yield from child.value.split(None, _MOST_FEATURES)
            return
        yield from content.attributes(child).items()
        yield from chain.from_iterable(
            run.split(None, _MOST_FEATURES) for run in content.parts(child)[1]
        )
        for inner in islice(child.iter(), 1, _MOST_FEATURES):
            if not len(inner) and inner not in content.ignored:
                yield local_name(inner), content.text(inner), *content.attributes(inner).values()
            elif inner not in content.ignored:
                yield from (
                    (local_name(inner), *item) for item in content.attributes(inner).items()
                )

    @cached_property
    def _tag_counts(self) -> Counter[str]:
        return Counter([element.tag for element in self._elements if element is not None])


class Matching:
    def __init__(self, old: Siblings, new: Siblings, ignore_order: bool) -> None:
        self.old = old
        self.new = new
        self._ignore_order = ignore_order

    def pair_unique(self, label: Callable[[Siblings, int], Hashable]) -> list[int]:
        """Pairs the children whose label occurs once on each side, and gives the new ones."""
        olds, news = (_unique(side, label) for side in (self.old, self.new))
        pairs = [(olds[key], index) for key, index in news.items() if key in olds]
        self._pair_all(pairs)
        return [new for _, new in pairs]

    def pair_entries(self) -> None:
        """Pairs equal keys, and each one's value with the other's, whatever the values are."""
        olds, news = entries(self.old.children), entries(self.new.children)
        if max(len(olds), len(news)) < 2:
            return
        waiting: dict[int, deque[tuple[int, int]]] = defaultdict(deque)
        for entry in olds:
            waiting[self.old.fingerprint(entry[0])].append(entry)
        for entry in news:
            if queue := waiting.get(self.new.fingerprint(entry[0])):
                self._pair_all(zip(queue.popleft(), entry, strict=True))

    def complete(self) -> None:
        steps: list[Callable[[], object]] = [
            lambda: self.pair_unique(Siblings.only_name),
            self._pair_equal,
            lambda: self.pair_unique(Siblings.key),
            lambda: self.pair_unique(Siblings.fingerprint),
            self._pair_repeated,
            self._pair_similar,
            self._pair_by_place,
            self._pair_renamed,
        ]
        for step in steps:
            if len(self.old.partners) < min(len(self.old.children), len(self.new.children)):
                step()

    def moved(self) -> set[int]:
        """The new children that are out of order, as few as possible."""
        if self._ignore_order:
            return set()
        return self.new.partners.keys() - {other for _, other in self._in_order()}

    def is_needless(self) -> bool:
        """Whether the children are equal in order, though equal ones were paired crosswise."""
        old, new = self.old, self.new
        places = range(len(old.children))
        if len(new.children) != len(places):
            return False
        crossed = [index for index in places if old.partners.get(index) != index]
        return bool(crossed) and all(
            old.fingerprint(index) == new.fingerprint(index) for index in chain(crossed, places)
        )

    def merged(self, skipping: set[int]) -> Iterator[tuple[int | None, int | None]]:
        """Each new child with its partner, and each unpaired old one where it was."""
        removed = self.old.unpaired()[::-1]
        end = len(self.old.children), len(self.new.children)
        upcoming = [end, *reversed(self._in_order())] if removed else [end]
        for other in sorted({*range(end[1] + 1)} - skipping):
            while upcoming[-1][1] < other:
                upcoming.pop()
            while removed and removed[-1] < upcoming[-1][0]:
                yield removed.pop(), None
            if other < end[1]:
                yield self.new.partners.get(other), other

    def _in_order(self) -> list[tuple[int, int]]:
        """The most pairs that keep their order."""
        olds = sorted(self.old.partners)
        news = [self.old.partners[old] for old in olds]
        if news == sorted(news):
            return list(zip(olds, news, strict=True))
        pairs = list(zip(olds, news, strict=True))
        # On a tie, prefer the answer that reports no child as moved whose index is unchanged.
        unmoved = [old for old, new in pairs if old == new]
        around = [
            (old, new)
            for old, new in (pairs if unmoved else ())
            if old == new or bisect_left(unmoved, old) == bisect_left(unmoved, new)
        ]
        return max(map(_longest_in_order, (around, pairs)), key=len)

    def _pair_all(self, pairs: Iterable[tuple[int, int]]) -> None:
        olds, news = self.old.partners, self.new.partners
        for old, new in pairs:
            if old not in olds and new not in news:
                olds[old], news[new] = new, old

    def _gaps(self) -> list[Gap]:
        if self._ignore_order:
            return [(self.old.unpaired(), self.new.unpaired())]
        anchors = self._in_order()
        gaps: dict[int, Gap] = defaultdict(lambda: ([], []))
        for which, side in enumerate((self.old, self.new)):
            passed = 0
            for index in side.unpaired():
                while passed < len(anchors) and anchors[passed][which] < index:
                    passed += 1
                gaps[passed][which].append(index)
        return [gaps[passed] for passed in sorted(gaps)]

    def _pair_equal(self) -> None:
        if self._ignore_order:
            self._pair_in_turn(self.old.unpaired(), self.new.unpaired(), Siblings.fingerprint)
        else:
            self.pair_unique(Siblings.cheap_fingerprint)

    def _pair_repeated(self) -> None:
        """Pairs equal children that occur more than once."""
        old, new = self.old, self.new
        if not set(map(old.fingerprint, old.unpaired())).intersection(
            map(new.fingerprint, new.unpaired())
        ):
            return
        if not self._align(range(len(old.children)), range(len(new.children))):
            for olds, news in self._gaps():
                if not self._align(olds, news) and len(olds) == len(news):
                    self._pair_all(
                        (one, other)
                        for one, other in zip(olds, news, strict=True)
                        if old.fingerprint(one) == new.fingerprint(other)
                    )
        # What stands opposite another child was changed in place. The rest may have moved.
        uneven = [gap for gap in self._gaps() if len(gap[0]) != len(gap[1])]
        self._pair_in_turn(
            [one for olds, _ in uneven for one in olds if old.is_element(one)],
            [other for _, news in uneven for other in news],
            Siblings.fingerprint,
        )

    def _align(self, olds: Sequence[int], news: Sequence[int]) -> bool:
        old, new = self.old, self.new
        # Children that are paired already share a negative label, which anchors the alignment.
        pairs = align(
            [~one if one in old.partners else old.fingerprint(one) for one in olds],
            [~new.partners[one] if one in new.partners else new.fingerprint(one) for one in news],
        )
        self._pair_all((olds[one], news[other]) for one, other in pairs or ())
        return pairs is not None

    def _pair_in_turn(
        self, olds: list[int], news: list[int], label: Callable[[Siblings, int], Hashable]
    ) -> None:
        """Pairs the first of each label with the first, the second with the second."""
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for one in olds:
            waiting[label(self.old, one)].append(one)
        for other in news:
            if queue := waiting.get(label(self.new, other)):
                self._pair_all([(queue.popleft(), other)])

    def _pair_similar(self) -> None:
        old, new = self.old, self.new
        holders: dict[Hashable, list[int]] = defaultdict(list)
        for one in old.unpaired():
            name = old.name(one)
            for feature in old.features(one):
                holders[name, feature].append(one)
        ranked = []
        for olds, news in self._gaps():
            neighbours = set(olds)
            for place, other in enumerate(news):
                name, opposite = new.name(other), olds[place : place + 1]
                lists = (holders.get((name, feature), ()) for feature in new.features(other))
                rare = (found for found in lists if len(found) <= _MOST_HOLDERS)
                for one in set(chain(opposite, *rare)):
                    if old.name(one) != name or old.given_key(one) != new.given_key(other):
                        continue
                    is_near = one in neighbours
                    score = _likeness(old.features(one), new.features(other))
                    if (
                        score == 1
                        and not is_near
                        and old.fingerprint(one) == new.fingerprint(other)
                    ):
                        continue  # a repeated value, which `_pair_repeated` took for no move
                    # Next to an insertion, even slight similarity is a better guide than position.
                    is_guide = is_near and len(olds) != len(news) and not new.key(other)
                    if score > _ALIKE or (score == _ALIKE and is_near) or (score and is_guide):
                        ranked.append((-score, not is_near, one not in opposite, one, other))
        self._pair_all((one, other) for *_, one, other in sorted(ranked))

    def _pair_by_place(self) -> None:
        for olds, news in self._gaps():
            self._pair_in_turn(olds, news, lambda side, index: (side.name(index), side.key(index)))

    def _pair_renamed(self) -> None:
        old, new = self.old, self.new
        self._pair_all(
            (one, other)
            for olds, news in self._gaps()
            for one, other in zip(olds, news, strict=False)
            if old.is_element(one)
            and new.is_element(other)
            and old.name(one) != new.name(other)
            and _likeness(old.features(one), new.features(other)) > _ALIKE
        )


def _longest_in_order(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return [pairs[index] for index in longest_increasing([new for _, new in pairs])]


def _unique(side: Siblings, label: Callable[[Siblings, int], Hashable]) -> dict[Hashable, int]:
    indexes = side.unpaired()
    labels = [label(side, index) for index in indexes]
    found = dict(zip(labels, indexes, strict=True))
    if len(found) < len(labels):
        found = {key: found[key] for key, count in Counter(labels).items() if count == 1}
    found.pop(None, None)
    return found


def _likeness(features: set[Hashable], others: set[Hashable]) -> float:
    """The Dice coefficient, from 0 to 1."""
    return 2 * len(features & others) / (len(features) + len(others) or 1)
