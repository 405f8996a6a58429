"""Reads a text as a value of one of xmlschema's simple types.

xmlschema's own decoding takes any Unicode space for white space, lets NaN and unrelated dates
pass a bound, holds `true` equal to `1`, and drops patterns on unions.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from xmlschema.validators import (
    XsdAtomicBuiltin,
    XsdAtomicRestriction,
    XsdList,
    XsdSimpleType,
    XsdUnion,
)

from oxml_mcp.document.characters import SPACE, normalize_space, words
from oxml_mcp.errors import format_list, truncate
from oxml_mcp.validation.xsd.names import XS, XSD_NAMESPACE
from oxml_mcp.validation.xsd.values.builtins import (
    InvalidValueError,
    Value,
    comparable,
    in_order,
    read_builtin,
)
from oxml_mcp.xpath.values.atomic import QName, Untyped

PATTERN = XS + "pattern"
ENUMERATION = XS + "enumeration"
WHITE_SPACE = XS + "whiteSpace"
BOUNDS = {
    XS + "minInclusive": (operator.ge, "at least"),
    XS + "minExclusive": (operator.gt, "greater than"),
    XS + "maxInclusive": (operator.le, "at most"),
    XS + "maxExclusive": (operator.lt, "less than"),
}
LENGTHS = {
    XS + "length": (operator.eq, "exactly"),
    XS + "minLength": (operator.ge, "at least"),
    XS + "maxLength": (operator.le, "at most"),
}

_SPACE = re.compile(f"[{SPACE}]")
_LONGEST_FACET = 200


class _Decoded(NamedTuple):
    value: Value
    #: The text with its white space normalized, which is what patterns see.
    literal: str


def decode(
    simple_type: XsdSimpleType,
    text: str,
    scope: Mapping[str, str],
    more_facets: Iterable[tuple[str, Any]] = (),
) -> Value:
    """Raises InvalidValueError with a sentence that quotes the text."""
    try:
        return _restricted(_decode(simple_type, text, scope), more_facets).value
    except InvalidValueError as error:
        raise InvalidValueError(f'"{truncate(text)}" {error}.') from None


def base_of(restriction: XsdAtomicRestriction) -> XsdSimpleType:
    """The simple type that is restricted, which may be the content of a complex one."""
    base: Any = restriction.base_type
    simple_type: XsdSimpleType = base.simple_type or restriction.maps.any_simple_type
    return simple_type


def _decode(simple_type: XsdSimpleType, text: str, scope: Mapping[str, str]) -> _Decoded:
    if isinstance(simple_type, XsdUnion):
        for member in simple_type.member_types:
            with suppress(InvalidValueError):
                return _decode(member, text, scope)
        raise InvalidValueError(
            f"is not {format_list(map(_describe, simple_type.member_types), 'or')}"
        )
    if simple_type.white_space == "collapse":
        text = normalize_space(text)
    elif simple_type.white_space == "replace":
        text = _SPACE.sub(" ", text)
    if isinstance(simple_type, XsdAtomicBuiltin):
        return _Decoded(read_builtin(simple_type, text, scope), text)
    if isinstance(simple_type, XsdList):
        return _Decoded([_item(simple_type, word, scope) for word in words(text)], text)
    if not isinstance(simple_type, XsdAtomicRestriction):
        return _Decoded(Untyped(text), text)
    return _restricted(_decode(base_of(simple_type), text, scope), simple_type.facets.items())


def _restricted(decoded: _Decoded, facets: Iterable[tuple[str | None, Any]]) -> _Decoded:
    for tag, facet in facets:
        if tag != WHITE_SPACE and (fault := _FACETS[tag](facet, decoded)):
            raise InvalidValueError(fault)
    return decoded


def _item(list_type: XsdList, word: str, scope: Mapping[str, str]) -> Value:
    try:
        return _decode(list_type.item_type, word, scope).value
    except InvalidValueError as error:
        raise InvalidValueError(f'has the item "{truncate(word)}", which {error}') from None


def _describe(simple_type: Any) -> str:
    if enumeration := simple_type.facets.get(ENUMERATION):
        return ", ".join(quoted_values(enumeration))
    if simple_type.name:
        prefix = "xs:" if simple_type.target_namespace == XSD_NAMESPACE else ""
        return f"a valid {prefix}{truncate(simple_type.local_name)}"
    if isinstance(simple_type, XsdAtomicRestriction):
        return f"{_describe(base_of(simple_type))} within the schema's restrictions"
    return f"a valid {simple_type.variety}"


def quoted_values(facet: Any) -> list[str]:
    return [f'"{truncate(element.get("value"), _LONGEST_FACET)}"' for element in facet]


# Each function returns what is wrong, or None if the value meets the facet.


def _pattern(facet: Any, decoded: _Decoded) -> str | None:
    if facet.re_match(decoded.literal):
        return None
    return f"does not match the pattern {format_list(quoted_values(facet), 'or')}"


def _enumeration(facet: Any, decoded: _Decoded) -> str | None:
    if comparable(decoded.value) in facet.members:
        return None
    return f"is not allowed: it must be {facet.listed_values}"


def _bound(facet: Any, decoded: _Decoded) -> str | None:
    relation, phrase = BOUNDS[facet.elem.tag]
    if in_order(decoded.value, relation, facet.value):
        return None
    return f"must be {phrase} {truncate(facet.elem.get('value').strip())}"


def _length(facet: Any, decoded: _Decoded) -> str | None:
    relation, phrase = LENGTHS[facet.elem.tag]
    if isinstance(decoded.value, QName) or relation(len(decoded.value), facet.value):
        return None
    return f"has length {len(decoded.value)}, and must have length {phrase} {facet.value}"


def _total_digits(facet: Any, decoded: _Decoded) -> str | None:
    count = sum(map(len, _significant_digits(decoded.value)))
    return f"has {count} digits, and may have {facet.value}" if count > facet.value else None


def _fraction_digits(facet: Any, decoded: _Decoded) -> str | None:
    count = len(_significant_digits(decoded.value)[1])
    if count <= facet.value:
        return None
    return f"has {count} digit(s) after the point, and may have {facet.value}"


def _significant_digits(number: Decimal | int) -> tuple[str, str]:
    whole, _, fraction = f"{Decimal(number):f}".partition(".")
    return whole.lstrip("-0"), fraction.rstrip("0")


def _time_zone(facet: Any, decoded: _Decoded) -> str | None:
    if decoded.value.tzinfo is None:
        return "must have a time zone" if facet.value == "required" else None
    return "must not have a time zone" if facet.value == "prohibited" else None


def _assertions(facets: Any, decoded: _Decoded) -> str | None:
    for facet in facets if isinstance(facets, list) else [facets]:
        if fault := facet.test.fault(None, decoded.value):
            return str(fault)
    return None


_FACETS: dict[str | None, Callable[[Any, _Decoded], str | None]] = {
    PATTERN: _pattern,
    ENUMERATION: _enumeration,
    XS + "totalDigits": _total_digits,
    XS + "fractionDigits": _fraction_digits,
    XS + "explicitTimezone": _time_zone,
    XS + "assertion": _assertions,
    **dict.fromkeys(BOUNDS, _bound),
    **dict.fromkeys(LENGTHS, _length),
}
