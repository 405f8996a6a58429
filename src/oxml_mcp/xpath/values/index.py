"""Finds equal values by hashing, in place of comparing every pair."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import repeat

from oxml_mcp.xpath.faults import FAILURES, Fault
from oxml_mcp.xpath.values.atomic import NUMBERS, TYPE_NAMES, Atomic, Number, Single, to_double
from oxml_mcp.xpath.values.casting import cast
from oxml_mcp.xpath.values.comparing import comparable
from oxml_mcp.xpath.values.items import Items
from oxml_mcp.xpath.values.versions import Version

#: An index does not pay for so few values.
FEW = 8


class ValueIndex:
    """Gives candidates: it may give a place that is unequal, but misses none that is equal."""

    def __init__(self, values_by_place: Iterable[Items], read_number: Callable[[str], Number]):
        self._read_number = read_number
        self._entries = [
            (at, value) for at, values in enumerate(values_by_place) for value in values
        ]
        self._samples = list({type(value): value for _, value in self._entries}.values())
        self._are_texts = all(isinstance(value, str) for value in self._samples)
        self._tables: dict[str, dict[Hashable, list[int]] | None] = {}

    def candidates(self, sought: Items) -> list[int] | None:
        """Places in ascending order. None where the values must be compared one by one."""
        if len(sought) == 1 and self._are_texts and isinstance(sought[0], str):
            return self._table("string").get(sought[0], [])  # type: ignore[union-attr]
        found: list[list[int]] = []
        for value in sought:
            if type(value) is bool:
                return None  # XPath 1.0 compares it with whether there is a key at all
            kinds = {_common_type(value, sample) for sample in self._samples}
            if len(kinds) > 1 or None in kinds:
                return None
            for kind in kinds:
                table = self._table(str(kind))
                try:
                    if table is None:
                        return None
                    found.append(table.get(self._key(value, str(kind)), []))
                except FAILURES:
                    return None
        return found[0] if len(found) == 1 else sorted(set().union(*found))

    def is_exact_for(self, sought: Items) -> bool:
        """Whether each candidate is equal."""
        return self._are_texts and all(map(isinstance, sought, repeat(str)))

    def _table(self, kind: str) -> dict[Hashable, list[int]] | None:
        if kind not in self._tables:
            table = self._tables[kind] = defaultdict(list)
            try:
                for place, value in self._entries:
                    places = table[self._key(value, kind)]
                    if not places or places[-1] != place:
                        places.append(place)
            except FAILURES:
                self._tables[kind] = None
        return self._tables[kind]

    def _key(self, value: Atomic, kind: str) -> Hashable:
        if kind == "string":
            return value  # type: ignore[no-any-return]
        if kind != "double":
            typed = cast(value, kind)
            if kind == "date" and typed.tzinfo:
                raise Fault("FODT0003", '"auto" compares the day as written, and 3.1 its moment')
            return comparable(typed)
        number = self._read_number(value) if isinstance(value, str) else value
        if number != number and isinstance(value, str) and self._read_number("INF") == float("inf"):
            raise Fault("FORG0001", "XPath 3.1 refuses to compare this")
        return to_double(number)


def _common_type(one: Atomic, other: Atomic) -> str | None:
    """The type in which the two are compared, if equal values have equal keys in it."""
    classes = {type(value) for value in (one, other) if not isinstance(value, str)}
    if not classes:
        return "string"
    if classes <= NUMBERS:
        return None if Single in classes else "double"
    has_keys = len(classes) == 1 and classes.isdisjoint((bool, Version))
    return TYPE_NAMES[classes.pop()] if has_keys else None
