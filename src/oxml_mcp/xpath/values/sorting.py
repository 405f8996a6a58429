"""Sort keys and groups of atomic values, for sort(), min(), max(), `order by` and `group by`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from oxml_mcp.xpath.notes import Notes, Span
from oxml_mcp.xpath.values.atomic import (
    NUMBERS,
    PRIMITIVES,
    Atomic,
    Single,
    is_nan,
    spell,
    to_double,
    to_single,
)
from oxml_mcp.xpath.values.casting import cast
from oxml_mcp.xpath.values.collations import folded
from oxml_mcp.xpath.values.comparing import comparable, compare
from oxml_mcp.xpath.values.ordering import automatic_keys

_AUTOMATIC = ("string", "untypedAtomic", "anyURI", "decimal", "float", "double", "date", "dateTime")


def sort_keys(
    values: Sequence[Atomic], collation: str | None, notes: Notes | None, place: Span
) -> Sequence[Any]:
    """Keys that Python can order. None for NaN and whatever else has no place.

    With `notes` and no collation, texts have the order of "auto".
    """
    samples = dict(zip(map(type, values), values, strict=True))
    values = folded(values, collation)
    has_texts = any(issubclass(cls, str) for cls in samples)
    fit = all(PRIMITIVES[cls] in _AUTOMATIC for cls in samples)
    are_plain = all(issubclass(cls, str) or cls in NUMBERS for cls in samples)
    if notes and collation is None and has_texts and fit:
        if not are_plain:
            values = [value if type(value) in NUMBERS else spell(value) for value in values]
        return automatic_keys(values, notes, place)
    for sample in samples.values():
        compare("<", values[0], sample)  # refuses types that have no order
    if float in samples or Single in samples:
        widest = "double" if float in samples else "float"
        return [None if is_nan(value) else cast(value, widest) for value in values]
    if are_plain:
        return values
    return [comparable(value)[1] for value in values]


def group_numbers(values: Iterable[Atomic]) -> Iterator[int]:
    """For each value, the index of the first one that is equal to it."""
    first: dict[Any, int] = {}
    for index, value in enumerate(values):
        if value is None or isinstance(value, str):
            yield first.setdefault(value, index)
            continue
        sought, kept = _identities(value)
        found = [first[key] for key in sought if key in first]
        if not found:
            first.update(dict.fromkeys(kept, index))
        yield found[0] if found else index


def _identities(value: Atomic) -> tuple[list[Any], list[Any]]:
    """The keys that an equal value would have left, and those that this one leaves."""
    if type(value) not in NUMBERS or is_nan(value):
        own = [("NaN",) if is_nan(value) else comparable(value)]
        return own, own
    # A decimal equals the double and the float that it rounds to, but only the very same decimal.
    if isinstance(value, float):
        cls = Single if type(value) is Single else float
        return [(Single, value), (float, value), ("rounds to", cls, value)], [(cls, value)]
    roundings = [(float, to_double(value)), (Single, to_single(value))]
    return [value, *roundings], [value, *(("rounds to", *key) for key in roundings)]
