"""The derivative of a pattern: what remains to be matched after an attribute, a text or a child.

The caller has already found which leaves match that node, so one function serves all three.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import reduce
from operator import or_

from oxml_mcp.errors import LimitError
from oxml_mcp.validation.relaxng.patterns import EMPTY, NOT_ALLOWED, Leaf, Pattern, Patterns

#: Real schemas take a few hundred steps for a node, and none when the result is memoised.
_STEPS_PER_NODE = 2_000
_SPARE_STEPS = 100_000


class Derivatives:
    def __init__(self, patterns: Patterns) -> None:
        self._make = patterns
        self.known: dict[Hashable, Pattern] = {}
        self._steps = 0

    def after(self, pattern: Pattern, matched: int, *, skipping: bool = False) -> Pattern:
        """`skipping` lets required content before the node be missing, to go on after an error."""
        self._steps = max(self._steps - _STEPS_PER_NODE, 0)
        return self._after(pattern, matched, skipping)

    def _after(self, pattern: Pattern, matched: int, skipping: bool) -> Pattern:
        if isinstance(pattern, Leaf):
            is_text = pattern.kind == "text"
            return (pattern if is_text else EMPTY) if pattern.bit & matched else NOT_ALLOWED
        if not (pattern.first & matched or pattern.attributes & matched or skipping):
            return NOT_ALLOWED
        key = pattern, matched, skipping
        if key not in self.known:
            self.known[key] = found = self._derive(pattern, matched, skipping)
            self._steps += 1 + len(found.parts)
            if self._steps > _SPARE_STEPS:
                self._steps = 0
                raise LimitError(
                    "The RELAX NG schema is too ambiguous: following all the ways in which it "
                    f"could match takes more than {_STEPS_PER_NODE:,} steps for each node, and "
                    f"{_SPARE_STEPS:,} besides, the limit."
                )
        return self.known[key]

    def _derive(self, pattern: Pattern, matched: int, skipping: bool) -> Pattern:
        make, kind = self._make, pattern.kind
        if kind == "oneOrMore":
            rest = make.optional(pattern)
            return make.pair("group", self._after(pattern.parts[0], matched, skipping), rest)
        if kind not in ("group", "interleave"):
            return make.choice([self._after(part, matched, skipping) for part in pattern.parts])
        left, right = pattern.parts
        ways = [make.pair(kind, self._after(left, matched, skipping), right)]
        if kind == "interleave" or right.attributes & matched:
            ways.append(make.pair(kind, left, self._after(right, matched, skipping)))
        elif left.is_nullable or skipping:
            ways.append(self._after(right, matched, skipping))
        return make.choice(ways)

    def without_attributes(self, pattern: Pattern, absent: Pattern = NOT_ALLOWED) -> Pattern:
        """At the end of the start tag. `absent` takes the place of each attribute that is left."""
        if not pattern.attributes or pattern.kind == "attribute":
            return absent if pattern.attributes else pattern
        if (key := (pattern, absent)) not in self.known:
            parts = [self.without_attributes(part, absent) for part in pattern.parts]
            self.known[key] = (
                self._make.one_or_more(parts[0])
                if pattern.kind == "oneOrMore"
                else self._make.joined(pattern.kind, parts)
            )
        return self.known[key]

    def required_attributes(self, pattern: Pattern) -> tuple[int, int]:
        """Two sets of attributes: all of the first are required, and some of the second."""
        if self.without_attributes(pattern) is not NOT_ALLOWED:
            return 0, 0
        if not pattern.parts:
            return pattern.attributes, pattern.attributes
        every, some = zip(*map(self.required_attributes, pattern.parts), strict=True)
        combine = int.__and__ if pattern.kind == "choice" else or_
        return reduce(combine, every), reduce(or_, some)


def required_next(pattern: Pattern) -> int:
    """The leaves of which one must come, before the content can end."""
    found, pending, seen = 0, [pattern], set()
    while pending:
        if not (each := pending.pop()).is_nullable and each not in seen:
            seen.add(each)
            is_blocked = each.kind == "group" and not each.parts[0].is_nullable
            pending += each.parts[:1] if is_blocked else each.parts
            found |= 0 if each.parts else each.first
    return found
