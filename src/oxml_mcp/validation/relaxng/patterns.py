"""Simplified patterns. Equal ones are one object, so a derivative can be looked up by identity.

Each leaf (an element, attribute, text, value, datatype or list) has one bit, and a set of leaves
is an integer.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from oxml_mcp.errors import LimitError
from oxml_mcp.validation.relaxng.name_classes import NameClass

if TYPE_CHECKING:
    from oxml_mcp.validation.relaxng.datatypes import Datatype

Kind: TypeAlias = Literal[
    "empty", "notAllowed", "text", "choice", "group", "interleave", "oneOrMore",
    "element", "attribute", "list", "data", "value",
]  # fmt: skip

MOST_LEAVES = 30_000  # the sets take memory by the square of this


class Pattern:
    __slots__ = ("attributes", "first", "is_nullable", "kind", "parts")

    def __init__(self, kind: Kind, parts: Sequence[Pattern] = ()) -> None:
        self.kind, self.parts = kind, parts
        first = attributes = 0
        for part in parts:
            first |= part.first
            attributes |= part.attributes
        if kind == "group" and not parts[0].is_nullable:
            first = parts[0].first
        #: The leaves that the next child or text can match.
        self.first: int = first
        self.attributes: int = attributes
        nullable = (part.is_nullable for part in parts)
        #: Whether it matches no content at all.
        self.is_nullable: bool = (
            any(nullable) if kind in ("choice", "notAllowed") else all(nullable)
        )


EMPTY, NOT_ALLOWED = Pattern("empty"), Pattern("notAllowed")


class Leaf(Pattern):
    __slots__ = ("bit", "content", "datatype", "name_class", "value", "written")

    datatype: Datatype
    #: A value as its datatype compares it, and as it is written.
    value: Hashable
    written: str

    def __init__(self, kind: Kind, index: int, content: Pattern, name_class: NameClass) -> None:
        super().__init__(kind)
        self.bit = 1 << index
        #: For `data`, what it excepts.
        self.content, self.name_class = content, name_class
        self.is_nullable = kind == "text"
        self.first, self.attributes = (0, self.bit) if kind == "attribute" else (self.bit, 0)


class Patterns:
    """Makes patterns, and takes `empty` and `notAllowed` out as sections 4.20 and 4.21 say."""

    def __init__(self) -> None:
        self.leaves: list[Leaf] = []
        self.interned: dict[Hashable, Any] = {}
        self.text = self.leaf("text")

    def leaf(
        self,
        kind: Kind,
        content: Pattern = NOT_ALLOWED,
        name_class: NameClass = NameClass(),  # noqa: B008
        key: Hashable = None,
    ) -> Leaf:
        """Leaves that are alike in all of these are one."""
        key = kind, content, name_class, key
        if key not in self.interned:
            if len(self.leaves) >= MOST_LEAVES:
                raise LimitError(
                    f"The RELAX NG schema has more than {MOST_LEAVES:,} elements, attributes and "
                    "values, the limit."
                )
            self.interned[key] = Leaf(kind, len(self.leaves), content, name_class)
            self.leaves.append(self.interned[key])
        leaf: Leaf = self.interned[key]
        return leaf

    def members(self, leaves: int) -> Iterator[Leaf]:
        while leaves:
            lowest = leaves & -leaves
            yield self.leaves[lowest.bit_length() - 1]
            leaves ^= lowest

    def choice(self, alternatives: Iterable[Pattern]) -> Pattern:
        distinct: dict[Pattern, None] = {}
        for each in alternatives:
            if each.kind == "choice":
                distinct.update(dict.fromkeys(each.parts))
            elif each is not NOT_ALLOWED:
                distinct[each] = None
        if len(distinct) < 2:
            return next(iter(distinct), NOT_ALLOWED)
        return self._intern(frozenset(distinct), "choice", tuple(distinct))

    def pair(self, kind: Kind, left: Pattern, right: Pattern) -> Pattern:
        """A group or an interleave."""
        if left is NOT_ALLOWED or right is EMPTY:
            return left
        if right is NOT_ALLOWED or left is EMPTY:
            return right
        return self._intern((kind, left, right), kind, (left, right))

    def joined(self, kind: Kind, parts: Sequence[Pattern]) -> Pattern:
        """A long group or interleave is balanced, so that it is not deep."""
        if kind == "choice" or len(parts) == 1:
            return self.choice(parts)
        middle = len(parts) // 2
        return self.pair(kind, self.joined(kind, parts[:middle]), self.joined(kind, parts[middle:]))

    def one_or_more(self, repeated: Pattern) -> Pattern:
        if repeated in (EMPTY, NOT_ALLOWED):
            return repeated
        return self._intern(("oneOrMore", repeated), "oneOrMore", (repeated,))

    def optional(self, pattern: Pattern) -> Pattern:
        return self.choice((pattern, EMPTY))

    def select(self, test: Callable[[Leaf], object], leaves: int | None = None) -> int:
        """The set of those leaves that pass the test."""
        members = self.leaves if leaves is None else self.members(leaves)
        return sum(leaf.bit for leaf in members if test(leaf))

    def _intern(self, key: Hashable, kind: Kind, parts: tuple[Pattern, ...]) -> Pattern:
        pattern: Pattern | None = self.interned.get(key)
        if pattern is None:
            pattern = self.interned[key] = Pattern(kind, parts)
        return pattern


class NameIndex:
    """Finds the element patterns, or the attribute patterns, that accept a name."""

    def __init__(self, patterns: Patterns, kind: Kind) -> None:
        self.by_name: dict[str, int] = {}
        self.with_wildcards: list[Leaf] = []
        for leaf in patterns.leaves:
            if leaf.kind == kind:
                for name in leaf.name_class.names:
                    self.by_name[name] = self.by_name.get(name, 0) | leaf.bit
                self.with_wildcards += [leaf] * bool(leaf.name_class.wildcards)

    def __getitem__(self, name: str) -> int:
        wild = sum(leaf.bit for leaf in self.with_wildcards if leaf.name_class.has(name))
        return self.by_name.get(name, 0) | wild
