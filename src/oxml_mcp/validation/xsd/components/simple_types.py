"""xmlschema's simple types and facets, reading values by the rules in `values/`."""

from __future__ import annotations

import re
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

import xmlschema.validators as library

from oxml_mcp.errors import format_list
from oxml_mcp.validation.xsd.components.assertion_xpath import XPathTest
from oxml_mcp.validation.xsd.components.derivation import is_derived
from oxml_mcp.validation.xsd.components.places import written_scope
from oxml_mcp.validation.xsd.names import XS
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError, Value, comparable
from oxml_mcp.validation.xsd.values.decoding import decode, quoted_values
from oxml_mcp.validation.xsd.values.patterns import compile_pattern
from oxml_mcp.xpath.faults import Fault

_OPPOSITE_BOUNDS = {
    XS + "minExclusive": XS + "maxInclusive",
    XS + "maxExclusive": XS + "minInclusive",
}


class _AnyPrefix(dict[str, str]):
    def __contains__(self, prefix: object) -> bool:
        return True

    def get(self, prefix: str, default: Any = None) -> str:
        return prefix


def value_constraint_fault(simple_type: Any, text: str) -> str | None:
    """Why the text cannot be a default or a fixed value of the type."""
    try:
        decode(simple_type, text, _AnyPrefix())
    except InvalidValueError as error:
        return str(error)
    return None


class _SimpleType(library.XsdSimpleType):
    __slots__ = ()

    def text_is_valid(self, text: str, context: Any = None) -> bool:
        """For a default or a fixed value, which xmlschema asks about without its prefixes."""
        return value_constraint_fault(self, text) is None

    def is_derived(self, other: Any, derivation: str | None = None) -> bool:
        return derivation != "extension" and is_derived(self, other)


class Restriction(_SimpleType, library.XsdAtomicRestriction):
    pass


class List(_SimpleType, library.XsdList):
    pass


class Union(_SimpleType, library.XsdUnion):
    pass


class _Patterns(library.XsdPatternFacets):
    def _parse_value(self, elem: Element) -> re.Pattern[str]:
        try:
            return compile_pattern(elem.attrib["value"])
        except Fault as fault:
            self.parse_error(fault.cause, elem)
            return compile_pattern(r"[\s\S]*")  # a lenient load goes on


class _Enumeration(library.XsdEnumerationFacets):
    def _parse_value(self, elem: Element) -> Value:
        scope = written_scope(self.schema, elem)
        base: Any = self.base_type
        try:
            return decode(base.simple_type, elem.attrib["value"], scope)
        except InvalidValueError as error:
            self.parse_error(f"the enumerated value {error}", elem)
            return elem.attrib["value"]

    @cached_property
    def members(self) -> frozenset[Hashable]:
        return frozenset(map(comparable, self.enumeration))

    @cached_property
    def listed_values(self) -> str:
        return format_list(quoted_values(self), "or")


class _Bound(library.XsdFacet):
    def _parse_value(self, elem: Element) -> None:
        """An exclusive bound may repeat its base type's, though that is no value of the base."""
        inherited: Any = self.base_facet
        base: Any = self.base_type
        with suppress(InvalidValueError):
            if inherited is not None:
                self.value = decode(inherited.base_type.simple_type, elem.attrib["value"], {})
                if comparable(self.value) == comparable(inherited.value):
                    return None
        try:
            value = decode(base.simple_type, elem.attrib["value"], {})
        except InvalidValueError as error:
            return self.parse_error(f"the bound {error}", elem)
        opposite = base.simple_type.get_facet(_OPPOSITE_BOUNDS.get(elem.tag, ""))
        if opposite is not None and comparable(opposite.value) == comparable(value):
            self.parse_error("this bound excludes every value of the base type", elem)
        self.value = value
        return None


class _MinInclusive(_Bound, library.XsdMinInclusiveFacet):
    pass


class _MaxInclusive(_Bound, library.XsdMaxInclusiveFacet):
    pass


class _MinExclusive(_Bound, library.XsdMinExclusiveFacet):
    pass


class _MaxExclusive(_Bound, library.XsdMaxExclusiveFacet):
    pass


class _Assertion(library.XsdAssertionFacet):
    def _parse(self) -> None:
        self.test = XPathTest(self.elem, self.schema)


FACETS = (
    _Patterns,
    _Enumeration,
    _MinInclusive,
    _MaxInclusive,
    _MinExclusive,
    _MaxExclusive,
    _Assertion,
)
