"""Refuses the simplified patterns that section 7 prohibits."""

from __future__ import annotations

from enum import IntEnum
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from oxml_mcp.validation.relaxng.patterns import Leaf, NameIndex, Pattern, Patterns

_REPEATED, _REPEATED_GROUP = "<oneOrMore>", "a repeated <group> or <interleave>"
_STRUCTURE = ("attribute", "text", "list", "group", "interleave", "oneOrMore", "empty")
#: Section 7.1: what may not be inside each place.
_PROHIBITED = {
    "<attribute>": ("element", "attribute"),
    _REPEATED: (),
    _REPEATED_GROUP: ("attribute",),
    "<list>": ("list", "element", "attribute", "text", "interleave"),
    "the <except> of <data>": ("element", *_STRUCTURE),
    "<start>": ("data", "value", *_STRUCTURE),
}
_INSIDE = {"attribute": "<attribute>", "list": "<list>", "data": "the <except> of <data>"}


class RestrictionError(Exception):
    #: The element in whose content it is. None for the start.
    element: Leaf | None = None


class _ContentType(IntEnum):
    EMPTY, COMPLEX, SIMPLE = range(3)


class _Summary(NamedTuple):
    content_type: _ContentType
    leaves: int
    #: The leaves that could match something that one of `leaves` matches.
    rivals: int


class Restrictions:
    def __init__(self, patterns: Patterns) -> None:
        self._patterns = patterns
        self._names = {kind: NameIndex(patterns, kind) for kind in ("element", "attribute")}
        self._elements: list[Leaf] = []
        self._check_place = cache(self._check_place_once)
        self._summary = cache(self._summarize)
        self._note_element = cache(self._elements.append)

    def check(self, start: Pattern) -> None:
        self._check_place(start, frozenset(["<start>"]))
        for element in self._elements:  # the list grows meanwhile
            try:
                self._check_place(element.content, frozenset())
                self._summary(element.content)
            except RestrictionError as error:
                error.element = element
                raise

    def _check_place_once(self, pattern: Pattern, places: frozenset[str]) -> None:
        kind = pattern.kind
        for place in sorted(places):
            if kind in _PROHIBITED[place]:
                raise RestrictionError(f"<{kind}> is not allowed in {place}.")
        if kind == "oneOrMore":
            places |= {_REPEATED}
        elif kind in ("group", "interleave") and _REPEATED in places:
            places |= {_REPEATED_GROUP}
        for part in pattern.parts:
            self._check_place(part, places)
        if not isinstance(pattern, Leaf):
            return
        if kind == "element":
            self._note_element(pattern)
        elif kind == "attribute" and pattern.name_class.wildcards and _REPEATED not in places:
            raise RestrictionError("an attribute of any name must be in <oneOrMore>.")
        elif kind in _INSIDE:
            self._check_place(pattern.content, places | {_INSIDE[kind]})

    def _summarize(self, pattern: Pattern) -> _Summary:
        """Checks sections 7.2 to 7.4 on the way."""
        if isinstance(pattern, Leaf):
            return self._summarize_leaf(pattern)
        parts = [self._summary(part) for part in pattern.parts]
        if not parts:
            return _Summary(_ContentType.EMPTY, 0, 0)
        types, leaves, rivals = zip(*parts, strict=True)
        if pattern.kind != "choice" and _ContentType.SIMPLE in types and min(types):
            raise RestrictionError(
                "a value or a datatype must be all of the content, and cannot be repeated or "
                "stand beside text or elements. For several values, use <list>."
            )
        if pattern.kind in ("group", "interleave"):
            right = leaves[1] if pattern.kind == "interleave" else pattern.parts[1].attributes
            for leaf in self._patterns.members(rivals[0] & right):
                names = leaf.name_class.describe({}, is_attribute=leaf.kind == "attribute")
                raise RestrictionError(
                    f"{next(names, 'text')} could be matched by two parts of one <{pattern.kind}>."
                )
        return _Summary(max(types), reduce(or_, leaves), reduce(or_, rivals))

    def _summarize_leaf(self, leaf: Leaf) -> _Summary:
        if leaf.kind == "text":
            return _Summary(_ContentType.COMPLEX, leaf.bit, leaf.bit)
        if leaf.kind not in self._names:
            return _Summary(_ContentType.SIMPLE, 0, 0)
        index, own = self._names[leaf.kind], leaf.name_class
        rivals = reduce(or_, (index[name] for name in own.samples() if own.has(name)), 0)
        if own.wildcards:
            theirs = (name for each in index.with_wildcards for name in each.name_class.samples())
            rivals = reduce(
                or_, map(index.__getitem__, filter(own.has, (*index.by_name, *theirs))), rivals
            )
        if leaf.kind == "element":
            return _Summary(_ContentType.COMPLEX, leaf.bit, rivals)
        self._summary(leaf.content)
        return _Summary(_ContentType.EMPTY, leaf.bit, rivals)
