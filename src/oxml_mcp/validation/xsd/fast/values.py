"""Quick tests for the ways in which values are usually written. A failed test decides nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache, reduce
from typing import Any, TypeAlias

from xmlschema.validators import XsdAtomicBuiltin, XsdAtomicRestriction, XsdList, XsdUnion

from oxml_mcp.validation.xsd.names import XS
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError, comparable
from oxml_mcp.validation.xsd.values.decoding import (
    BOUNDS,
    ENUMERATION,
    LENGTHS,
    PATTERN,
    WHITE_SPACE,
    base_of,
    decode,
)

Test: TypeAlias = Callable[[str], object]

_NORMALIZED = re.compile("[^ \t\r\n]+(?: [^ \t\r\n]+)*")
_DATE = (
    "[12][0-9]{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
    "|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
)
_TIME = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,9})?"
_ZONE = "(?:Z|[+-](?:0[0-9]|1[0-3]):[0-5][0-9])?"
_FLOATING = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
#: For built-in types whose facets, but for patterns, have no quick test.
_USUAL_FORMS = {
    "boolean": "true|false|0|1",
    "float": _FLOATING,
    "double": _FLOATING,
    "date": _DATE + _ZONE,
    "time": _TIME + _ZONE,
    "dateTime": f"{_DATE}T{_TIME}{_ZONE}",
}
_USUAL_NAME = re.compile("[A-Za-z_][A-Za-z0-9_.-]*")
_USUAL_NAMES = {
    "NMTOKEN": re.compile("[A-Za-z0-9_.:-]+"),
    "language": re.compile("[a-z]{2,3}(?:-[A-Za-z]{2,4})*"),
}
_FREE_TEXT = frozenset({"string", "normalizedString", "token", "anyURI"})
_USUAL_DIGITS = 30
_FEW = 100  # texts, which do not pay for compiling another pattern


def always(text: str) -> bool:
    return True


def never(text: str) -> bool:
    return False


def all_pass(test: Test, texts: Collection[str]) -> bool:
    """One of our own patterns reads many texts in one match, as lines."""
    pattern = getattr(test, "__self__", None)
    if isinstance(pattern, re.Pattern) and test == pattern.fullmatch and len(texts) > _FEW:
        lines = "\n".join(texts) + "\n"
        return lines.count("\n") == len(texts) and bool(_for_lines(pattern).fullmatch(lines))
    return all(map(test, texts))


@lru_cache(maxsize=64)
def _for_lines(pattern: re.Pattern[str]) -> re.Pattern[str]:
    return re.compile(f"(?:(?:{pattern.pattern})\n)*+")


def is_value(simple_type: Any, text: str, scope: Mapping[str, str]) -> bool:
    """By the full rules."""
    try:
        decode(simple_type, text, scope)
    except InvalidValueError:
        return False
    return True


def depends_on_scope(simple_type: Any) -> bool:
    if isinstance(simple_type, XsdAtomicRestriction):
        return depends_on_scope(base_of(simple_type))
    if isinstance(simple_type, XsdUnion):
        return any(map(depends_on_scope, simple_type.member_types))
    if isinstance(simple_type, XsdList):
        return depends_on_scope(simple_type.item_type)
    return simple_type.name in (XS + "QName", XS + "NOTATION")


def quick_test(simple_type: Any) -> Test:
    """For a type that does not depend on scope."""
    facets: list[tuple[Any, Any]] = []
    base = simple_type
    while isinstance(base, XsdAtomicRestriction):
        facets += [(tag, facet) for tag, facet in base.facets.items() if tag != WHITE_SPACE]
        base = base_of(base)
    if enumeration := next((facet for tag, facet in facets if tag == ENUMERATION), None):
        literals = (element.get("value") for element in enumeration)
        return frozenset(text for text in literals if is_value(simple_type, text, {})).__contains__
    if isinstance(base, XsdList | XsdUnion):
        return never
    if not isinstance(base, XsdAtomicBuiltin):
        return never if facets else always
    if not facets and base.local_name in _FREE_TEXT:
        return always
    others = [(tag, facet) for tag, facet in facets if tag != PATTERN]
    tests = [
        *_atomic_tests(simple_type, base, others),
        *(_pattern_test(facet) for tag, facet in facets if tag == PATTERN),
    ]
    return reduce(_both, tests)


def key_reader(simple_type: Any) -> Callable[[str], Hashable]:
    """Gives the `comparable` value of a string or a decimal in its usual form, and else None."""
    base = simple_type
    while isinstance(base, XsdAtomicRestriction):
        base = base_of(base)
    if isinstance(base, XsdAtomicBuiltin) and not depends_on_scope(base):
        is_valid, is_normalized = quick_test(simple_type), _NORMALIZED.fullmatch
        if base.primitive_type.local_name == "string":
            return lambda text: comparable(text) if is_normalized(text) and is_valid(text) else None
        if base.primitive_type.local_name == "decimal":
            number = Decimal if base.local_name == "decimal" else int
            return lambda text: comparable(number(text)) if is_valid(text) else None
    return lambda _: None


def _both(first: Test, second: Test) -> Test:
    return lambda text: first(text) and second(text)


def _pattern_test(facet: Any) -> Test:
    test: Test = facet.patterns[0].match if len(facet) == 1 else facet.re_match
    return test


def _atomic_tests(simple_type: Any, builtin: Any, facets: list[tuple[Any, Any]]) -> Iterator[Test]:
    """The first passes only texts that normalizing white space would leave as they are."""
    primitive = builtin.primitive_type.local_name
    if primitive == "decimal":
        yield from _number_tests(builtin, facets)
    elif primitive in ("string", "anyURI"):
        if builtin.local_name not in _FREE_TEXT:
            yield _USUAL_NAMES.get(builtin.local_name, _USUAL_NAME).fullmatch
        elif simple_type.white_space != "preserve":
            yield _NORMALIZED.fullmatch
        for tag, facet in facets:
            yield _limit(len, LENGTHS[tag][0], facet.value) if tag in LENGTHS else never
    elif builtin.local_name in _USUAL_FORMS and not facets:
        yield re.compile(_USUAL_FORMS[builtin.local_name]).fullmatch
    else:
        yield never


def _number_tests(builtin: Any, facets: list[tuple[Any, Any]]) -> Iterator[Test]:
    """The regular expression checks digits and signs where it can, to avoid parsing."""
    is_integer = builtin.local_name != "decimal"
    digits, fraction_digits, bounds = _USUAL_DIGITS, 0 if is_integer else _USUAL_DIGITS, []
    for tag, facet in [*facets, *_range_facets(builtin)]:
        if tag == XS + "totalDigits":
            digits = min(digits, facet.value)
        elif tag == XS + "fractionDigits":
            fraction_digits = min(fraction_digits, facet.value)
        elif tag in BOUNDS:
            bounds.append((BOUNDS[tag][0], facet.value))
        else:
            yield never
    sign = "-?" if all(relation(-1, limit) for relation, limit in bounds) else ""
    fraction = rf"(?:\.[0-9]{{1,{fraction_digits}}})?" if fraction_digits else ""
    is_positive = not sign and not all(relation(0, limit) for relation, limit in bounds)
    not_zero = "(?=[0.]*[1-9])" if is_positive else ""
    yield re.compile(rf"{sign}{not_zero}(?![0-9.]{{{digits + 1}}})[0-9]+{fraction}").fullmatch
    least = Decimal(1).scaleb(-fraction_digits) if is_positive else 0
    extremes = (-(10**digits) if sign else least, 10**digits)
    for relation, limit in bounds:
        if not all(relation(extreme, limit) for extreme in extremes):
            yield _limit(int if is_integer else Decimal, relation, limit)


def _range_facets(builtin: Any) -> list[tuple[str, Any]]:
    return [(tag, facet) for tag in BOUNDS if (facet := builtin.get_facet(tag)) is not None]


def _limit(measure: Callable[[str], Any], relation: Callable[[Any, Any], bool], limit: Any) -> Test:
    return lambda text: relation(measure(text), limit)
