"""What evaluation notices that may mislead a reader of the result, and the hints for it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TypeAlias

from oxml_mcp.document.nodes import string_value
from oxml_mcp.errors import truncate
from oxml_mcp.xpath.values.items import Item
from oxml_mcp.xpath.values.readings import conversion_for

#: The span of a part of the expression.
Span: TypeAlias = tuple[int, int]

_STRAYS = "strays"
_LATER_NODES = 1_000  # bounds the search for a node that differs, which may be inside a loop


def conversion_advice(value: str, other: str) -> str:
    if other in ("true", "false"):
        return "Only true, false, 1 and 0 are booleans. Compare the text instead."
    if conversion := conversion_for([value, other]):
        return f"{conversion}."
    if re.match(r"\d{4}\D\d", value) or re.match(r"\d{4}\D\d\d?\D", other):
        return "Dates are ordered when both are written as 2026-03-01, or as in a feed."
    return ""


class Notes:
    def __init__(self) -> None:
        #: The first text that became NaN, or "" for an empty match.
        self.non_number: str | None = None
        #: Operands that had several nodes, of which the first was taken.
        self.several: dict[Span, None] = {}
        #: The operand at which a later node is taken instead, to see whether that matters.
        self.trial: Span | None = None
        #: Paths that put sorted nodes back into document order, with the offset of their `/`.
        self.unsorted: dict[int, None] = {}
        #: Finished hints, by what they are about, so that each is given once.
        self.given: dict[object, str] = {}
        #: Two numerals whose order as versions is another, which matters among longer versions.
        self.short_versions: tuple[str, str] | None = None
        self.saw_versions = False
        self._sources: dict[object, str] = {}
        self._strays: set[str] = set()
        self._stray_example = "", ""
        self._incomparable: Counter[Span] = Counter()
        self._examples: dict[Span, tuple[str, str]] = {}

    @property
    def is_blank(self) -> bool:
        return vars(self) == vars(Notes())

    def saw_non_number(self, text: str) -> None:
        if self.non_number is None:
            self.non_number = str(text)

    def saw_incomparable(self, place: Span, value: str, other: str) -> None:
        self._incomparable[place] += 1
        if not self._examples.get(place, ("",))[0]:
            self._examples[place] = value, other

    def saw_strays(self, values: Sequence[str], other: str) -> None:
        """These were unlike the values that they were to be ordered with, such as `other`."""
        self._strays.update(values)
        if not self._stray_example[0]:
            self._stray_example = next(filter(None, values), ""), other

    def saw_chain(self) -> bool:
        self.given["chain"] = "`a < b < c` compares true or false with c. Write a < b and b < c."
        return False

    def first_of(self, nodes: Iterable[Item], place: Span) -> Item:
        """XPath 1.0 takes the first of several nodes where one is wanted."""
        first = chosen = next(nodes := iter(nodes))
        if place != self.trial:
            self.several[place] = None
            return first
        for chosen in islice(nodes, _LATER_NODES):
            if string_value(chosen) != string_value(first):
                break
        return chosen

    def attribute_to(self, source: str) -> None:
        """Whatever is new was noticed in this expression."""
        for key in (*self.given, *self._incomparable):
            self._sources.setdefault(key, source)

    def hints(self) -> list[tuple[str, str]]:
        """Each with the expression that it is about."""
        hints = dict(self.given)
        if self.short_versions and self.saw_versions:
            bound, value = (truncate(text) for text in self.short_versions)
            hints["versions"] = (
                f'"{value}" and "{bound}" have one dot each, so they were compared as numbers. '
                f"To compare all as versions, write oxml:version('{bound}')."
            )
        if self._strays:
            value, other = (truncate(text, 60) for text in self._stray_example)
            hints[_STRAYS] = (
                f'{len(self._strays):,} distinct value(s) such as "{value}" have no place in the '
                f'order of values such as "{other}". Sorting puts them with the empty keys, and '
                "min() and max() pass over them."
            )
        # Two bounds of one range meet the same values, so only the larger count is told.
        for place, count in self._incomparable.most_common(1):
            value, other = (truncate(text, 60) for text in self._examples[place])
            advice = conversion_advice(value, other) or "Convert them, or filter them out."
            hints[place] = (
                f'{count:,} value(s) could not be compared, such as "{value}" against "{other}". '
                f"They count as unequal, and have no place in the order. {advice}"
            )
        return [(self._sources.get(key, ""), hint) for key, hint in hints.items()]
