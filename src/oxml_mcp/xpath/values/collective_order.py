"""The ordering of "auto" for many values at once: sort(), min(), max() and `order by`.

Each value has its kind and its key by itself. Whether those keys give a certain order is decided
from a few samples of each kind, so one pass can drop all other values and still decide the same.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from itertools import filterfalse, islice, pairwise, repeat
from typing import Any

from oxml_mcp.xpath.values import kinds
from oxml_mcp.xpath.values.atomic import Atomic
from oxml_mcp.xpath.values.kinds import Kind
from oxml_mcp.xpath.values.notes import Notes
from oxml_mcp.xpath.values.numerals import plain_numbers
from oxml_mcp.xpath.values.ordering import begins_as_number, note_suffixes, uncertain_order
from oxml_mcp.xpath.values.readings import DIGIT, as_written, read
from oxml_mcp.xpath.values.temporal import DAY_SECONDS
from oxml_mcp.xpath.values.versions import parse_version
from oxml_mcp.xpath.values.written_dates import iso_moments

#: A kind with this many distinct values is no exception among the others, and is not searched.
SAMPLES = 64

_WORDS = (kinds.TEXT, kinds.BLANK)
_VERSIONS = {kinds.VERSION, kinds.DATE_OR_VERSION, kinds.VERSION_OR_DATE}
_AS_VERSIONS = "Convert them all with oxml:version(.), or keep the numbers with [number(.) = .]"


def kinds_and_keys(values: Sequence[Atomic]) -> tuple[Sequence[Kind] | Kind, Sequence[Any]]:
    """The kind and the key of each value. If all have one kind, it is given once.

    A key orders the values of its kind that were given in the same call.
    """
    if uniform := _uniform(values):
        return uniform
    readings = {value: read(value) for value in dict.fromkeys(values)}
    keys = {value: each.keys[0] for value, each in readings.items()}
    found = {each.kind for each in readings.values()}
    if kinds.DATE in found:
        dates = (value for value, each in readings.items() if each.kind == kinds.DATE)
        keys.update({value: keys[value].moment or _noon(keys[value].day) for value in dates})
    each_kind = found.pop() if len(found) == 1 else [readings[value].kind for value in values]
    return each_kind, list(map(keys.__getitem__, values))


def _uniform(values: Sequence[Any]) -> tuple[Kind, Sequence[Any]] | None:
    """A fast path for the usual columns, which reads them in C."""
    if numbers := plain_numbers(values, Decimal):
        return kinds.NUMBER, numbers
    with suppress(TypeError, IndexError):
        if values[0][4:5] == "-" and (moments := iso_moments(values)):
            return kinds.DATE, moments
        if not DIGIT.search("".join(values)):
            return (kinds.TEXT, values) if all(map(str.strip, values)) else None
        if values[0][:1].isalpha() and _are_ids(values):
            return kinds.TEXT, values
    return None


def _are_ids(texts: Sequence[str]) -> bool:
    """Whether each is letters and then digits, such as INV-17, but not such as v2 or EUR9."""
    prefixes = set(map(str.rstrip, texts, repeat("0123456789")))
    return len(prefixes) <= SAMPLES and all(
        re.fullmatch("[A-Za-z]+[-_]?", prefix) and read(prefix + digits).kind == kinds.TEXT
        for prefix in prefixes
        for digits in ("1", "12020")
    )


def _noon(day: str) -> tuple[float, str]:
    """A date's place among moments. In most zones, other days' moments stay on their side of it."""
    first = datetime.fromisoformat(f"{day[:8]}01T12Z").timestamp()
    return first + (int(day[8:]) - 1) * DAY_SECONDS, ""


class Samples(dict[Kind, dict[Atomic, None]]):
    """The first distinct values of each kind."""

    def add(self, values: Sequence[Atomic], each_kind: Sequence[Kind] | Kind) -> None:
        if isinstance(each_kind, Kind):
            kept = self.setdefault(each_kind, {})
            if len(kept) < SAMPLES:
                for value in islice(filterfalse(kept.__contains__, values), SAMPLES - len(kept)):
                    kept[value] = None
            return
        for value, kind in zip(values, each_kind, strict=True):
            if len(kept := self.setdefault(kind, {})) < SAMPLES:
                kept[value] = None

    def flat(self) -> list[Atomic]:
        return [value for kept in self.values() for value in kept]


def certain_keys(values: Sequence[Atomic], notes: Notes, *, for_extreme: bool) -> Sequence[Any]:
    """A key for each value: None for NaN, and a `Stray` for one that is unlike the others."""
    (each_kind, keys), samples = kinds_and_keys(values), Samples()
    samples.add(values, each_kind)
    has_nan = samples.pop(kinds.NAN, None) is not None
    ordered = _ordered_kinds(samples, for_extreme)
    unordered = [kept for kind, kept in samples.items() if kind not in ordered]
    if kinds.TEXT in ordered and not has_nan and all(map(_is_in_text_order, unordered)):
        return values
    if strays := [value for kept in unordered for value in kept]:
        example = next(value for kind in samples if kind in ordered for value in samples[kind])
        notes.saw_strays(list(map(as_written, strays)), as_written(example))
    are_versions = any(kind.family == "version" for kind in ordered)
    if not isinstance(each_kind, Kind):
        keys = [
            (parse_version(as_written(value)) if are_versions and kind == kinds.NUMBER else key)
            if kind in ordered
            else (None if kind == kinds.NAN else Stray((kind, key)))
            for value, kind, key in zip(values, each_kind, keys, strict=True)
        ]
    elif each_kind == kinds.NAN:
        return [None] * len(values)
    if are_versions:
        note_suffixes(sorted({key for key in keys if key and type(key) is not Stray}), notes)
    return keys


class Stray(tuple[Kind, Any]):
    """The key of a value that has no place among the others. Strays keep their own order."""

    __slots__ = ()


def _ordered_kinds(samples: Samples, for_extreme: bool) -> set[Kind]:
    """The kinds that share the one order. Raises if that is not certain."""
    words = list(samples.get(kinds.TEXT, ()))
    others = {kind: list(kept) for kind, kept in samples.items() if kind not in _WORDS}
    if not others:
        return set(_WORDS)
    count, example = min(sum(map(len, others.values())), SAMPLES), next(iter(others.values()))[0]
    if len(words) > count and not for_extreme:
        return set(_WORDS)  # as among titles, of which one is "1984"
    if len(words) > count or len(words) == SAMPLES:
        raise uncertain_order([words[0], example])
    if doubtful := next(filter(begins_as_number, words), None):
        raise uncertain_order([doubtful, example])
    families = {kind.family for kind in others}
    if "version" in families and set(others) - {kinds.NUMBER} <= _VERSIONS:
        _check_versions(others)
    elif len(others) > 1:
        firsts = [kept[0] for kept in others.values()]
        raise uncertain_order([*firsts, *(each for kept in others.values() for each in kept)])
    elif len(read(example).keys) > 1:
        _check_readings(*others.values())
    return set(others)


def _is_in_text_order(values: Collection[Atomic]) -> bool:
    """Whether values of one kind keep their order if they are taken for words."""
    texts = [value for value in values if isinstance(value, str)]
    keys = kinds_and_keys(texts)[1] if texts else ()
    return len(texts) == len(values) and not _disputed(texts, zip(keys, texts, strict=True))


def _check_versions(others: dict[Kind, list[Atomic]]) -> None:
    """Numbers and dates may be ordered as versions, if that leaves their own order as it is."""
    if dates := others.get(kinds.DATE_OR_VERSION):
        _check_readings([*dates, *others.get(kinds.VERSION_OR_DATE, ())])
    if numbers := others.get(kinds.NUMBER):
        version = next(kept[0] for kind, kept in others.items() if kind != kinds.NUMBER)
        keys = [(read(each).keys[0], parse_version(as_written(each))) for each in numbers]
        unfit = [number for number, key in zip(numbers, keys, strict=True) if key[1] is None]
        if disputed := [*unfit[:1], version] if unfit else _disputed(numbers, keys):
            raise uncertain_order(disputed, _AS_VERSIONS)


def _check_readings(values: Sequence[Atomic]) -> None:
    if disputed := _disputed(values, (read(value).keys for value in values)):
        raise uncertain_order([*disputed, *values])


def _disputed(values: Sequence[Atomic], keys: Iterable[Sequence[Any]]) -> list[Atomic]:
    """Two values whose order depends on which of their keys is taken, if there may be any."""
    rows = sorted(zip(keys, values, strict=True), key=lambda row: row[0][0])
    for (one, value), (two, other) in pairwise(rows):
        if len({(a < b, a == b) for a, b in zip(one, two, strict=True)}) > 1:
            return [value, other]
    return list(values[:2]) if len(values) >= SAMPLES else []
