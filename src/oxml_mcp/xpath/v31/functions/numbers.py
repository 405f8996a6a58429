"""Functions on numbers, and the aggregates."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN
from functools import partial, reduce

from oxml_mcp.xpath.v31.context import Run
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.functions.collations import folded
from oxml_mcp.xpath.v31.functions.registry import function
from oxml_mcp.xpath.v31.values.arithmetic import calculate, in_type_of, rounded, text_as_number
from oxml_mcp.xpath.v31.values.atomic import (
    NUMBERS,
    TYPE_NAMES,
    Atomic,
    Number,
    Single,
    Uri,
    describe_atomic,
    is_nan,
    to_double,
)
from oxml_mcp.xpath.v31.values.casting import cast
from oxml_mcp.xpath.v31.values.comparing import compare
from oxml_mcp.xpath.v31.values.items import Items


@function("number(xs:anyAtomicType?) as xs:double", given="run", omitted=".")
def _number(run: Run, value: Atomic | None) -> Atomic:
    try:
        return cast("" if value is None else value, "double")
    except Fault:
        if run.first_non_number is None and isinstance(value, str | None):
            run.first_non_number = str(value or "")
        return math.nan


@function("abs(xs:numeric?) as xs:numeric?")
def _abs(number: Atomic) -> Number | None:
    return None if number is None else in_type_of(number, abs(number))


@function("floor(xs:numeric?) as xs:numeric?")
def _floor(number: Number | None) -> Number | None:
    return None if number is None else rounded(number, 0, ROUND_FLOOR)


@function("ceiling(xs:numeric?) as xs:numeric?")
def _ceiling(number: Number | None) -> Number | None:
    return None if number is None else rounded(number, 0, ROUND_CEILING)


@function("round(xs:numeric?, xs:integer) as xs:numeric?")
def _round(number: Number | None, places: int = 0) -> Number | None:
    return None if number is None else rounded(number, places)


@function("round-half-to-even(xs:numeric?, xs:integer) as xs:numeric?")
def _round_half_to_even(number: Number | None, places: int = 0) -> Number | None:
    return None if number is None else rounded(number, places, ROUND_HALF_EVEN)


@function("sum(xs:anyAtomicType*, xs:anyAtomicType?) as xs:anyAtomicType?")
def _sum(values: Items, zero: Atomic = 0) -> Atomic:
    if not values:
        return zero
    for value in (addends := [text_as_number(value) for value in values]):
        if type(value) not in NUMBERS and not TYPE_NAMES[type(value)].endswith("Duration"):
            raise Fault("FORG0006", f"{describe_atomic(value)} is not a number or a duration")
    return reduce(partial(calculate, "+"), addends)


@function("avg(xs:anyAtomicType*) as xs:anyAtomicType?")
def _avg(values: Items) -> Atomic:
    return calculate("div", _sum(values), len(values)) if values else None


@function("max(xs:anyAtomicType*, xs:string) as xs:anyAtomicType?")
def _max(values: Items, collation: str | None = None) -> Atomic:
    return _extreme(">", values, collation)


@function("min(xs:anyAtomicType*, xs:string) as xs:anyAtomicType?")
def _min(values: Items, collation: str | None = None) -> Atomic:
    return _extreme("<", values, collation)


def _extreme(beats: str, values: Items, collation: str | None) -> Atomic:
    try:
        values = [text_as_number(value) for value in values]
    except Fault as fault:
        advice = "To compare dates or strings, convert them, as in max(//a/xs:date(.))"
        raise Fault("FORG0001", f"{fault.cause}. {advice}") from None
    keys, best = folded(values, collation), 0
    if not values:
        return None
    for index, key in enumerate(keys):
        if compare(beats, key, keys[best]) or is_nan(key):
            best = index
    winner, classes = values[best], set(map(type, values))
    if float in classes or Single in classes:
        return cast(winner, "double" if float in classes else "float")
    return str(winner) if type(winner) is Uri and len(classes) > 1 else winner


@function("math:pow(xs:double?, xs:numeric) as xs:double?")
def _pow(base: float | None, exponent: Atomic) -> float | None:
    """IEEE 754's pow, where Python's raises."""
    if base is None:
        return None
    power = to_double(exponent)
    try:
        return math.pow(base, power)
    except (OverflowError, ValueError):
        if base < 0 and not power.is_integer():
            return math.nan
        return math.copysign(math.inf, base) if power % 2 == 1 else math.inf


@function("math:exp(xs:double?) as xs:double?")
def _exp(power: float | None) -> float | None:
    try:
        return None if power is None else math.exp(power)
    except OverflowError:
        return math.inf


@function("math:exp10(xs:double?) as xs:double?")
def _exp10(power: float | None) -> float | None:
    return None if power is None else _pow(10.0, power)


@function("math:log(xs:double?) as xs:double?")
def _log(number: float | None) -> float | None:
    return _logarithm(math.log, number)


@function("math:log10(xs:double?) as xs:double?")
def _log10(number: float | None) -> float | None:
    return _logarithm(math.log10, number)


def _logarithm(log: Callable[[float], float], number: float | None) -> float | None:
    if number is None:
        return None
    return log(number) if number > 0 else math.nan if number else -math.inf
