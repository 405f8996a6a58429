"""The element and attribute names of a document, to find the one that a mistaken name meant."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from itertools import chain, islice
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.document.tree import Document
from oxml_mcp.lazy import get_close_matches

# Fuzzy matching is slow, and a document can have any number of names of any length.
_SEARCHES = 10
_COMPARED_NAMES = 2_000
_COMPARED_CHARACTERS = 60
_CLOSENESS = 0.75  # two letters swapped in a name of four


class Name(NamedTuple):
    uri: str
    local: str
    is_attribute: bool


def occurs(document: Document, name: Name) -> bool:
    """Stops at the first use, which makes it much cheaper than a `Vocabulary`."""
    key = join_name(name.uri, name.local)
    if name.is_attribute:
        return any(element.get(key) is not None for element in document.root.iter())
    return next(document.root.iter(key), None) is not None


class Vocabulary:
    def __init__(self, *documents: Document) -> None:
        elements = [element for document in documents for element in document.root.iter()]
        tags = Counter(element.tag for element in elements)
        keys = Counter(chain.from_iterable(map(Element.keys, elements)))
        #: By (local name in lower case, whether it is an attribute's), most frequent first.
        self._names: dict[tuple[str, bool], list[Name]] = {}
        self._distinct: set[Name] = set()
        self._namespace_counts: Counter[tuple[str, bool]] = Counter()
        for counts, is_attribute in ((tags, False), (keys, True)):
            for key, _ in counts.most_common():
                if isinstance(key, str):
                    name = Name(*split_name(key), is_attribute)
                    self._names.setdefault(_folded(name), []).append(name)
                    self._distinct.add(name)
                    self._namespace_counts[name.local, is_attribute] += 1
        self.uris = {name.uri for names in self._names.values() for name in names}
        self._searches_left = _SEARCHES

    def __contains__(self, name: Name) -> bool:
        return name in self._distinct

    def is_ambiguous(self, name: Name) -> bool:
        """Whether its local name is used in several namespaces."""
        return self._namespace_counts[name.local, name.is_attribute] > 1

    def namesakes(self, local: str) -> list[Name]:
        """The elements, then the attributes, with this local name in any namespace."""
        keys = (local.casefold(), False), (local.casefold(), True)
        return [name for key in keys for name in self._names.get(key, ()) if name.local == local]

    def meant_by(self, name: Name, likely_uris: Container[str]) -> list[Name]:
        """What a name that does not occur may stand for, the likeliest first."""
        candidates = (
            self._names.get(_folded(name))
            or self.namesakes(name.local)
            or self._similar_names(name)
        )
        return sorted(
            candidates,
            key=lambda other: (
                other.local != name.local,
                other.uri != name.uri,
                other.uri not in likely_uris,
            ),
        )

    def _similar_names(self, name: Name) -> list[Name]:
        if not self._searches_left or len(name.local) > _COMPARED_CHARACTERS:
            return []
        self._searches_left -= 1
        local_names = (local for local, kind in self._names if kind == name.is_attribute)
        compared = list(islice(local_names, _COMPARED_NAMES))
        close = get_close_matches(name.local.casefold(), compared, n=1, cutoff=_CLOSENESS)
        return self._names[close[0], name.is_attribute] if close else []


def _folded(name: Name) -> tuple[str, bool]:
    return name.local.casefold(), name.is_attribute
