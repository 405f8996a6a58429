"""The arithmetic operators on numbers, durations and dates, and rounding."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import (
    ROUND_HALF_DOWN,
    ROUND_HALF_EVEN,
    ROUND_HALF_UP,
    Clamped,
    Context,
    Decimal,
    DecimalException,
    Inexact,
    Rounded,
    Subnormal,
    localcontext,
)
from functools import lru_cache
from typing import Any

from oxml_mcp.limits import NUMBER_DIGITS
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.atomic import (
    CLASSES,
    NUMBERS,
    TYPE_NAMES,
    Atomic,
    Number,
    Single,
    Untyped,
    describe_atomic,
    is_nan,
    shortest_decimal,
    to_double,
    to_single,
    within_digits,
)
from oxml_mcp.xpath.values.casting import text_to_double
from oxml_mcp.xpath.values.temporal import add_months, add_seconds, instant

#: Expressions are evaluated in this context, where no sum, product or remainder is rounded.
EXACT = Context(prec=3 * NUMBER_DIGITS)
_QUOTIENT_DIGITS = 18  # what the specification asks for at least, and Saxon gives
_DOUBLE_DIGITS = 15
_ENOUGH = Context(prec=4 * _DOUBLE_DIGITS)  # for a quotient that ends, of operands with that many
#: Raises for a result that may be anywhere near the limit on digits.
_SHORT = Context(prec=100, Emin=-100, Emax=100, traps=[Rounded, Subnormal, Clamped])

_PLAIN: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
_DURATIONS = ("yearMonthDuration", "dayTimeDuration")
_EXACT_CLASSES = (int, Decimal)


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _remainder(left: float, right: float) -> float:
    return math.fmod(left, right) if right and math.isfinite(left) else math.nan


DOUBLE_OPERATORS = {**_PLAIN, "div": _divide, "mod": _remainder}


def calculate(symbol: str, left: Atomic, right: Atomic) -> Atomic:
    """As XPath 3.1 says, once a document's text has become a number."""
    if symbol in _PLAIN and type(left) in _EXACT_CLASSES and type(right) in _EXACT_CLASSES:
        return within_digits(_PLAIN[symbol](left, right))
    if type(left) is float is type(right) and symbol != "idiv":
        return DOUBLE_OPERATORS[symbol](left, right)
    if type(left) not in NUMBERS or type(right) not in NUMBERS:
        return _calculate_temporal(symbol, text_as_number(left), text_as_number(right))
    left, right = promoted(left, right)
    if not isinstance(left, float):
        return within_digits(_calculate_exact(symbol, left, right))
    result = DOUBLE_OPERATORS["div" if symbol == "idiv" else symbol](left, right)
    if isinstance(left, Single):
        result = to_single(result)
    if symbol != "idiv":
        return result
    if not math.isfinite(result):
        raise Fault("FOAR0002", "the quotient is infinite or NaN, so it has no integer part")
    return int(result)


def calculate_all(
    symbol: str, lefts: Sequence[Atomic], rights: Sequence[Atomic], *, is_exact: bool
) -> list[Atomic] | None:
    """Pair by pair, in C. None unless all are doubles, or short exact numbers that stay exact."""
    classes = {*map(type, lefts), *map(type, rights)}
    if symbol == "mod" and is_exact and classes == {int} and min(lefts) >= 0 < min(rights):
        return list(map(operator.mod, lefts, rights))  # Python's sign differs only below zero
    if symbol not in _PLAIN or not (classes == {float} or (is_exact and classes <= {int, Decimal})):
        return None
    return if_short(map(_PLAIN[symbol], lefts, rights))


def if_short(lazy_results: Iterable[Atomic]) -> list[Atomic] | None:
    """Runs the calculations. None if a result has so many digits that it needs `within_digits`."""
    with suppress(DecimalException), localcontext(_SHORT):
        results = list(lazy_results)
        if int not in map(type, results) or max(map(abs, results)) < 10**_SHORT.prec:
            return results
    return None


def calculate_exactly(symbol: str, left: Atomic, right: Atomic) -> Atomic:
    """For "auto". A division without an exact result gives XPath 1.0's double, if that fits."""
    if symbol in _PLAIN and type(left) in _EXACT_CLASSES and type(right) in _EXACT_CLASSES:
        return within_digits(_PLAIN[symbol](left, right))
    are_exact = isinstance(left, int | Decimal) and isinstance(right, int | Decimal)
    if not are_exact or symbol not in ("div", "mod") or (symbol == "mod" and right):
        return calculate(symbol, left, right)
    if right:
        left, right = Decimal(left), Decimal(right)
        if len(both := f"{left!s}{right!s}") <= _DOUBLE_DIGITS and "E" not in both:
            # The usual case, and the same as below.
            if (quotient := _ENOUGH.divide(left, right)) * right == left:
                return quotient
            if abs(quotient.adjusted()) < _DOUBLE_DIGITS - 3:
                return float(left) / float(right)
        # Each digit of the divisor adds fewer than four to a quotient that ends.
        context = Context(prec=len(str(left)) + 4 * len(str(right)))
        quotient = context.divide(left, right)
        if not context.flags[Inexact]:
            return within_digits(quotient)
        digits = max(len(each.normalize().as_tuple().digits) for each in (left, right))
        if digits > _DOUBLE_DIGITS or abs(quotient.adjusted()) >= _DOUBLE_DIGITS - 3:
            return within_digits(_quotient(left, right))  # a double would lose units, or cents
    return DOUBLE_OPERATORS[symbol](to_double(left), to_double(right))


def text_as_number(value: Atomic) -> Atomic:
    return text_to_double(value) if type(value) is Untyped else value


def promoted(left: Number, right: Number) -> tuple[Any, Any]:
    """Two numbers in the wider of their types. Integers and decimals mix as they are."""
    if type(left) is type(right):
        return left, right
    if type(left) is float or type(right) is float:
        return to_double(left), to_double(right)
    if type(left) is Single or type(right) is Single:
        return to_single(left), to_single(right)
    return left, right


def in_type_of(model: Number, number: Number) -> Number:
    """`number` as the integer, decimal, float or double that `model` is."""
    if isinstance(model, float):
        return to_single(number) if isinstance(model, Single) else to_double(number)
    return int(number) if isinstance(model, int) else Decimal(number)


def rounded(number: Number, places: int = 0, rounding: str | None = None) -> Number:
    """Halves go towards positive infinity, unless another `rounding` is named."""
    if isinstance(number, float) and not math.isfinite(number):
        return number
    if type(number) is float and not places and rounding is None:
        whole = math.floor(number)  # adding a half first would round 0.49999999999999994 up
        return math.copysign(whole + (number - whole >= 0.5), number)
    rounding = rounding or (ROUND_HALF_UP if number > 0 else ROUND_HALF_DOWN)
    if type(number) is Decimal:
        return number.quantize(_unit(places), rounding)
    return in_type_of(number, Decimal(number).quantize(_unit(places), rounding))


@lru_cache(maxsize=8)
def _unit(places: int) -> Decimal:
    """Past the bounds, more or fewer places change nothing."""
    return Decimal(1).scaleb(-max(-NUMBER_DIGITS - 1, min(places, NUMBER_DIGITS)))


def _calculate_exact(symbol: str, left: int | Decimal, right: int | Decimal) -> Atomic:
    if symbol in _PLAIN:
        return _PLAIN[symbol](left, right)
    if not right:
        raise Fault("FOAR0001", "this is a division by zero")
    if symbol == "div":
        return _quotient(Decimal(left), Decimal(right))
    quotient, remainder = divmod(Decimal(left), right)  # unlike int, Decimal truncates
    if symbol == "idiv":
        return int(quotient)
    return int(remainder) if isinstance(left, int) and isinstance(right, int) else remainder


def _quotient(left: Decimal, right: Decimal) -> Decimal:
    """Has 18 decimal places, and more where fewer than 18 digits would be significant."""
    whole_digits = (
        len((abs(left) // abs(right)).as_tuple().digits) if abs(left) >= abs(right) else 0
    )
    places = max(_QUOTIENT_DIGITS, len(left.normalize().as_tuple().digits) - whole_digits)
    return Context(prec=whole_digits + places, rounding=ROUND_HALF_EVEN).divide(left, right)


def _calculate_temporal(symbol: str, left: Atomic, right: Atomic) -> Atomic:
    first, second = TYPE_NAMES[type(left)], TYPE_NAMES[type(right)]
    sign = -1 if symbol == "-" else 1
    match symbol, first, second:
        case "-", "dateTime" | "date" | "time", _ if first == second:
            return _duration("dayTimeDuration", instant(left) - instant(right))
        case "+" | "-", "dateTime" | "date" | "time", "dayTimeDuration":
            return add_seconds(left, sign * right.seconds)
        case "+" | "-", "dateTime" | "date", "yearMonthDuration":
            return add_months(left, sign * right.months)
        case "+" | "-", _, _ if first == second and first in _DURATIONS:
            return _duration(first, _length(left) + sign * _length(right))
        case "div", _, _ if first == second and first in _DURATIONS:
            return _calculate_exact("div", _length(left), _length(right))
        case "*" | "div", _, _ if first in _DURATIONS and type(right) in NUMBERS:
            return _duration(first, _scaled(symbol, _length(left), right))
        case "*", _, _ if second in _DURATIONS and type(left) in NUMBERS:
            return _calculate_temporal(symbol, right, left)
        case ("+", "dayTimeDuration", "time") | ("+", _, "dateTime" | "date") if (
            first in _DURATIONS
        ):
            return _calculate_temporal(symbol, right, left)
    operands = f"{describe_atomic(left)} and {describe_atomic(right)}"
    raise Fault("XPTY0004", f"`{symbol}` is not defined for {operands}")


def _length(duration: Atomic) -> Decimal:
    return Decimal(duration.months or duration.seconds)


def _duration(name: str, length: Decimal) -> Atomic:
    return CLASSES[name](int(rounded(length)) if name == "yearMonthDuration" else length)


def _scaled(symbol: str, length: Decimal, factor: Atomic) -> Atomic:
    if is_nan(factor) or (symbol == "*" and abs(factor) == math.inf):
        raise Fault("FOCA0005", "a duration cannot be scaled by NaN or infinity")
    if abs(factor) == math.inf:
        return Decimal(0)
    return _calculate_exact(symbol, length, shortest_decimal(factor))
