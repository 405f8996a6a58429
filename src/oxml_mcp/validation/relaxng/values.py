"""Finds the value, data and list patterns that a text matches, and says why it matches none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import NamedTuple

from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.errors import format_list, truncate
from oxml_mcp.validation.relaxng.datatypes import Datatype
from oxml_mcp.validation.relaxng.derivatives import Derivatives
from oxml_mcp.validation.relaxng.patterns import NOT_ALLOWED, Leaf, Pattern, Patterns
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError


class _Candidates(NamedTuple):
    #: An enumeration may be long, so its values are looked up.
    values: Mapping[Datatype, Mapping[Hashable, int]]
    others: list[Leaf]


class Values:
    def __init__(self, patterns: Patterns, derivatives: Derivatives) -> None:
        self._patterns, self._derivatives = patterns, derivatives
        self.leaves = patterns.select(lambda leaf: leaf.kind in ("value", "data", "list"))
        #: Those whose values name something else in the document.
        self.reference_leaves = patterns.select(
            lambda leaf: leaf.kind != "list" and leaf.datatype.is_reference, self.leaves
        )
        #: Those that may read the prefixes in scope, themselves or in their content.
        self.scoped_leaves = patterns.select(
            lambda leaf: (
                leaf.kind == "list"
                or leaf.datatype.needs_scope
                or (leaf.kind == "data" and leaf.content is not NOT_ALLOWED)
            ),
            self.leaves,
        )
        self._text = patterns.text.bit
        self._candidates: dict[int, _Candidates] = {}

    def matched(self, leaves: int, text: str, scope: Mapping[str, str]) -> int:
        """Those of `leaves` that match."""
        found, leaves = leaves & self._text, leaves & self.leaves
        values, others = self._candidates.get(leaves) or self._index(leaves)
        for datatype, bits in values.items():
            with suppress(InvalidValueError):
                found |= bits.get(datatype.value(text, scope), 0)
        for leaf in others:
            if self._fault(leaf, text, scope) is None:
                found |= leaf.bit
        return found

    def accepts(self, pattern: Pattern, text: str, scope: Mapping[str, str]) -> bool:
        """Whether the text can be all of the content."""
        if pattern.kind == "text" or (pattern.is_nullable and not text.strip(SPACE)):
            return True
        return self._after(pattern, text, scope).is_nullable

    def explain(self, leaves: int, text: str, scope: Mapping[str, str]) -> str:
        """Why the text matches none of them."""
        members = list(self._patterns.members(leaves & self.leaves))
        if len(members) == 1 and members[0].kind != "value":
            return self._fault(members[0], text, scope) or ""
        allowed = format_list(map(_describe, members), "or") or "empty"
        return f'"{truncate(text)}" is not allowed: it must be {allowed}.'

    def _after(self, pattern: Pattern, text: str, scope: Mapping[str, str]) -> Pattern:
        return self._derivatives.after(pattern, self.matched(pattern.first, text, scope))

    def _fault(self, leaf: Leaf, text: str, scope: Mapping[str, str]) -> str | None:
        rest = leaf.content
        if leaf.kind == "data":
            is_excepted = rest is not NOT_ALLOWED and self.accepts(rest, text, scope)
            excepted = (
                f'"{truncate(text)}" is a value that the schema excepts.' if is_excepted else None
            )
            return leaf.datatype.fault(text, scope) or excepted
        for word in words(text):
            before, rest = rest, self._after(rest, word, scope)
            if rest is NOT_ALLOWED:
                why = (
                    self.explain(before.first, word, scope)
                    if before.first
                    else "it is one too many."
                )
                return f'The list has the item "{truncate(word)}": {why}'
        return None if rest.is_nullable else f'The list "{truncate(text)}" has too few items.'

    def _index(self, leaves: int) -> _Candidates:
        values: dict[Datatype, dict[Hashable, int]] = defaultdict(dict)
        others = []
        for leaf in self._patterns.members(leaves):
            if leaf.kind == "value":
                values[leaf.datatype][leaf.value] = leaf.bit
            else:
                others.append(leaf)
        return self._candidates.setdefault(leaves, _Candidates(values, others))


def _describe(leaf: Leaf) -> str:
    if leaf.kind == "value":
        return f'"{truncate(leaf.written)}"'
    return "a list that the schema allows" if leaf.kind == "list" else leaf.datatype.description
