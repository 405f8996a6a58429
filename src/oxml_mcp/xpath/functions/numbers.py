"""Functions on numbers, and the aggregates."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from functools import partial
from typing import Any

from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.arithmetic import in_type_of, rounded, text_as_number
from oxml_mcp.xpath.values.atomic import (
    NUMBERS,
    Atomic,
    Number,
    Single,
    Untyped,
    Uri,
    is_nan,
    shortest_decimal,
    to_double,
)
from oxml_mcp.xpath.values.casting import cast
from oxml_mcp.xpath.values.collations import folding
from oxml_mcp.xpath.values.collective_order import Stray
from oxml_mcp.xpath.values.items import Items
from oxml_mcp.xpath.values.numerals import plain_numbers, text_to_decimal
from oxml_mcp.xpath.values.sorting import are_all_placed, sort_keys
from oxml_mcp.xpath.values.versions import Version


@function("number(xs:anyAtomicType?) as xs:double", given="frame", omitted=".", xpath1="(object?)")
def _number(frame: Frame, value: Atomic | None) -> Number:
    return frame.environment.dialect.number(value, frame.context.notes)


@function("abs(xs:numeric?) as xs:numeric?")
def _abs(number: Atomic) -> Number | None:
    return None if number is None else in_type_of(number, abs(number))


def _round(rounding: str | None, frame: Frame, number: Number | None, places: int = 0) -> Atomic:
    if number is None:
        return None
    result = rounded(number, places, rounding)
    # Under "auto" a rounded quotient is exact again.
    is_exact = frame.environment.dialect.is_auto and math.isfinite(to_double(result))
    return shortest_decimal(result) if is_exact and isinstance(result, float) else result


for _name, _rounding in (("floor", ROUND_FLOOR), ("ceiling", ROUND_CEILING)):
    function(f"{_name}(xs:numeric?) as xs:numeric?", given="frame", xpath1="(number)")(
        partial(_round, _rounding)
    )
_ROUND = "(xs:numeric?, xs:integer) as xs:numeric?"
function(f"round{_ROUND}", given="frame", arities=(1, 2), xpath1="(number)")(partial(_round, None))
function(f"round-half-to-even{_ROUND}", given="frame", arities=(1, 2))(
    partial(_round, ROUND_HALF_EVEN)
)


@function(
    "sum(xs:anyAtomicType*, xs:anyAtomicType?) as xs:anyAtomicType?",
    given="frame",
    xpath1="(node-set)",
)
def _sum(frame: Frame, values: Items, zero: Atomic = 0) -> Atomic:
    return frame.environment.dialect.total(values, frame.context.notes) if values else zero


@function("avg(xs:anyAtomicType*) as xs:anyAtomicType?", given="frame")
def _avg(frame: Frame, values: Items) -> Atomic:
    divide = frame.environment.dialect.calculate
    return divide("div", _sum(frame, values), len(values)) if values else None


def _extreme(
    choose: Callable[..., Any], frame: Frame, values: Items, collation: str | None = None
) -> Atomic:
    folding(collation)
    if not values:
        return None
    notes = frame.context.notes if frame.environment.dialect.is_auto else None
    if notes and type(values[0]) is Untyped and (numbers := plain_numbers(values, Decimal)):
        best = numbers.index(choose(numbers))
        return _as_number(values[best]) if type(values[best]) is Untyped else numbers[best]
    if not notes:
        try:
            values = [text_as_number(value) for value in values]
        except Fault as fault:
            advice = "To compare dates or strings, convert them, as in max(//a/xs:date(.))"
            raise Fault("FORG0001", f"{fault.cause}. {advice}") from None
    keys, classes = sort_keys(values, collation, notes, for_extreme=True), set(map(type, values))
    floating = "double" if float in classes else "float" if Single in classes else None
    if floating and any(map(is_nan, values)):
        return cast(math.nan, floating)
    placed = keys if are_all_placed(keys) else [key for key in keys if type(key) is not Stray]
    winner = values[keys.index(key := choose(placed))]
    if type(winner) is Version and winner.is_implicit:
        return _as_number(Untyped(winner)) if winner.text.isdigit() else Untyped(winner)
    if type(winner) is Untyped and type(key) in NUMBERS:
        return _as_number(winner)
    if floating and type(winner) in NUMBERS:
        return cast(winner, floating)
    return str(winner) if type(winner) is Uri and len(classes) > 1 else winner


def _as_number(text: Untyped) -> Atomic:
    """An id such as 00501 or +4930, and an amount such as $9.99, stay as they are written."""
    number = text_to_decimal(text)
    return text if number != number or re.match(r"\s*(?:0\d|\+\d+\s*$)", text) else number


for _choose in (min, max):
    _head = f"{_choose.__name__}(xs:anyAtomicType*, xs:string) as xs:anyAtomicType?"
    function(_head, given="frame", arities=(1, 2))(partial(_extreme, _choose))


def _of_double(calculate: Callable[[float], float], number: float | None) -> float | None:
    try:
        return None if number is None else calculate(number)
    except ValueError:  # outside its domain
        return math.nan


for _each in (math.sqrt, math.sin, math.cos, math.tan, math.asin, math.acos, math.atan):
    function(f"math:{_each.__name__}(xs:double?) as xs:double?")(partial(_of_double, _each))
function("math:atan2(xs:double, xs:double) as xs:double")(math.atan2)
function("math:pi() as xs:double")(lambda: math.pi)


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
