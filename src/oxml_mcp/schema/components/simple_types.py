"""xmlschema's simple types and facets, reading values by the rules in `values/`."""

from __future__ import annotations

import re
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

import xmlschema.validators as library

from oxml_mcp.schema.components.assertion_xpath import XPathTest
from oxml_mcp.schema.components.derivation import is_derived
from oxml_mcp.schema.components.places import written_scope
from oxml_mcp.schema.names import spell_list
from oxml_mcp.schema.values.builtins import InvalidValueError, Value, comparable
from oxml_mcp.schema.values.decoding import decode, quoted_values
from oxml_mcp.schema.values.patterns import compile_pattern
from oxml_mcp.xpath.v31.faults import Fault


class _AnyPrefix(dict[str, str]):
    def __contains__(self, prefix: object) -> bool:
        return True

    def get(self, prefix: str, default: Any = None) -> str:
        return prefix


class _SimpleType(library.XsdSimpleType):
    __slots__ = ()

    def raw_decode(self, obj: Any, validation: str, context: Any) -> Value:
        try:
            return decode(self, obj, context.namespaces)
        except InvalidValueError as error:
            context.validation_error(validation, self, error, obj)
            return None

    def text_is_valid(self, text: str, context: Any = None) -> bool:
        """For a default or a fixed value, which xmlschema asks about without its prefixes."""
        try:
            decode(self, text, _AnyPrefix())
        except InvalidValueError:
            return False
        return True

    def is_derived(self, other: Any, derivation: str | None = None) -> bool:
        return derivation != "extension" and is_derived(self, other)


class _Builtin(_SimpleType, library.XsdAtomicBuiltin):
    __slots__ = ()


class Restriction(_SimpleType, library.XsdAtomicRestriction):
    pass


class List(_SimpleType, library.XsdList):
    pass


class Union(_SimpleType, library.XsdUnion):
    pass


def mend_builtins(maps: Any) -> None:
    """For our own schema for schemas only. xmlschema has no way to choose this one class."""
    for xsd_type in maps.types.values():
        if type(xsd_type) is library.XsdAtomicBuiltin:
            xsd_type.__class__ = _Builtin


class _Patterns(library.XsdPatternFacets):
    def _parse_value(self, elem: Element) -> re.Pattern[str]:
        try:
            return compile_pattern(elem.attrib["value"])
        except Fault as fault:
            raise library.XMLSchemaParseError(self, fault.cause, elem) from None


class _Enumeration(library.XsdEnumerationFacets):
    def _parse_value(self, elem: Element) -> Value:
        scope = written_scope(self.schema, elem)
        base: Any = self.base_type
        try:
            return decode(base.simple_type, elem.attrib["value"], scope)
        except InvalidValueError as error:
            raise library.XMLSchemaParseError(self, f"the enumerated value {error}", elem) from None

    @cached_property
    def members(self) -> frozenset[Hashable]:
        return frozenset(map(comparable, self.enumeration))

    @cached_property
    def spelled(self) -> str:
        return spell_list(quoted_values(self), "or")


class _ExclusiveBound(library.XsdFacet):
    def _parse_value(self, elem: Element) -> None:
        """It may repeat its base type's bound, although that is no value of the base type."""
        inherited: Any = self.base_facet
        with suppress(InvalidValueError):
            if inherited is not None:
                self.value = decode(inherited.base_type.simple_type, elem.attrib["value"], {})
                if comparable(self.value) == comparable(inherited.value):
                    return
        super()._parse_value(elem)


class _MinExclusive(_ExclusiveBound, library.XsdMinExclusiveFacet):
    pass


class _MaxExclusive(_ExclusiveBound, library.XsdMaxExclusiveFacet):
    pass


class _Assertion(library.XsdAssertionFacet):
    def _parse(self) -> None:
        self.test = XPathTest(self.elem, self.schema)


FACETS = (_Patterns, _Enumeration, _MinExclusive, _MaxExclusive, _Assertion)
