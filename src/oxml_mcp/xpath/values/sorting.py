"""Sort keys and groups of atomic values, for sort(), min(), max(), `order by` and `group by`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import count
from typing import Any

from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values import kinds
from oxml_mcp.xpath.values.atomic import (
    NUMBERS,
    PRIMITIVES,
    Atomic,
    Single,
    Untyped,
    format_atomic,
    is_nan,
    to_double,
    to_single,
)
from oxml_mcp.xpath.values.casting import cast
from oxml_mcp.xpath.values.collations import folded
from oxml_mcp.xpath.values.collective_order import Stray, certain_keys, kinds_and_keys
from oxml_mcp.xpath.values.comparing import comparable, compare
from oxml_mcp.xpath.values.kinds import Kind
from oxml_mcp.xpath.values.notes import Notes
from oxml_mcp.xpath.values.versions import Version

#: Keys of these classes are in one group just when Python calls them equal.
EQUAL_AS_IN_PYTHON = frozenset((str, Untyped, int, Decimal, type(None)))
_TEXTS = ("string", "untypedAtomic", "anyURI", "version")
_AUTOMATIC = (*_TEXTS, "decimal", "float", "double", "date", "dateTime")


def sort_keys(
    values: Sequence[Atomic],
    collation: str | None,
    notes: Notes | None,
    *,
    for_extreme: bool = False,
) -> Sequence[Any]:
    """Keys that Python can order. None for NaN, and a `Stray` for whatever else has no place.

    With `notes` and no collation, texts have the order of "auto".
    """
    if notes and collation is None and (automatic := _for_automatic_order(values)):
        return certain_keys(automatic, notes, for_extreme=for_extreme)
    samples = dict(zip(map(type, values), values, strict=True))
    values = folded(values, collation)
    for sample in samples.values():
        compare("<", values[0], sample)  # refuses types that have no order
    if float in samples or Single in samples:
        widest = "double" if float in samples else "float"
        if samples.keys() == {float} and not any(map(math.isnan, values)):
            return values
        return [None if is_nan(value) else cast(value, widest) for value in values]
    if all(issubclass(cls, str) or cls in NUMBERS for cls in samples):
        return values
    if Version in samples and len(samples) > 1:
        raise Fault("XPTY0004", "only some of the values are versions. Use oxml:version() on all")
    return [comparable(value)[1] for value in values]


def _for_automatic_order(values: Sequence[Atomic]) -> Sequence[Atomic] | None:
    """With each date as its text. None if the values need no reading, or cannot have it."""
    primitives = {PRIMITIVES[cls] for cls in set(map(type, values))}
    if primitives.isdisjoint(_TEXTS) or not primitives.issubset(_AUTOMATIC):
        return None
    if primitives.isdisjoint(dates := ("date", "dateTime")):
        return values
    return [format_atomic(value) if PRIMITIVES[type(value)] in dates else value for value in values]


def keys_within_kinds(
    values: Sequence[Atomic], collation: str | None, *, is_auto: bool
) -> tuple[Sequence[Kind] | Kind, Sequence[Any]]:
    """Keys that order the values of one kind as `sort_keys` will, whatever others join them."""
    if is_auto and collation is None and (automatic := _for_automatic_order(values)):
        return kinds_and_keys(automatic)
    keys = sort_keys(values, collation, None)
    if type(None) not in map(type, keys):
        return kinds.NUMBER, keys
    return [kinds.NAN if key is None else kinds.NUMBER for key in keys], keys


def ranks(
    values: Sequence[Atomic | None],
    collation: str | None,
    notes: Notes | None,
    *,
    empty_is_greatest: bool = False,
) -> Sequence[Any]:
    """Sort keys in which None goes at one end, and next to it whatever has no place."""
    present = [value for value in values if value is not None]
    keys = sort_keys(present, collation, notes)
    if len(present) == len(values) and are_all_placed(keys):
        return keys
    side = 1 if empty_is_greatest else -1
    placed = iter(
        [(side,) if key is None else (side if type(key) is Stray else 0, key) for key in keys]
    )
    return [(2 * side,) if value is None else next(placed) for value in values]


def are_all_placed(keys: Sequence[Any]) -> bool:
    return {type(None), Stray}.isdisjoint(map(type, keys))


def group_numbers(values: Sequence[Atomic]) -> Iterable[int]:
    """For each value, the index of the first one that is equal to it."""
    if EQUAL_AS_IN_PYTHON.issuperset(map(type, values)):
        return map(dict[Any, int]().setdefault, values, count())
    return _group_numbers(values)


def _group_numbers(values: Iterable[Atomic]) -> Iterator[int]:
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
