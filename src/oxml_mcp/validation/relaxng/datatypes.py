"""The datatype libraries: RELAX NG's own, XSD's with their parameters, and the ID types."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.errors import truncate
from oxml_mcp.validation.relaxng.source import XSD_LIBRARY
from oxml_mcp.validation.xsd.components.classes import meta_maps
from oxml_mcp.validation.xsd.fast.values import never, quick_test
from oxml_mcp.validation.xsd.names import XS
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError, comparable, in_order
from oxml_mcp.validation.xsd.values.decoding import BOUNDS, LENGTHS, PATTERN, decode
from oxml_mcp.validation.xsd.values.patterns import compile_pattern
from oxml_mcp.xpath.faults import Fault

_ID_TYPES = ("ID", "IDREF", "IDREFS")
#: The types of the other libraries behave as XSD's of the same names.
_OTHER_LIBRARIES = {
    "": ("string", "token"),
    "http://relaxng.org/ns/compatibility/datatypes/1.0": _ID_TYPES,
}
_COUNTS = {
    **dict.fromkeys([*LENGTHS, XS + "fractionDigits"], "nonNegativeInteger"),
    XS + "totalDigits": "positiveInteger",
}


class DatatypeError(Exception):
    """The message says what is wrong with a type or a parameter."""


class Datatype:
    def __init__(self, library: str, name: str, parameters: Sequence[tuple[str, str]]) -> None:
        self.name = name
        self.description = f"a valid xs:{name}" + " within its limits" * bool(parameters)
        self._builtin = _builtin(library, name)
        if parameters and library != XSD_LIBRARY:
            raise DatatypeError(f"the type {name} of this library takes no parameters.")
        self._facets = [(XS + key, _Facet(self._builtin, key, text)) for key, text in parameters]
        _check_together(self._facets)
        self.needs_scope = name in ("QName", "NOTATION")
        #: Whether its values name something else in the document.
        self.is_reference = name in (*_ID_TYPES, "ENTITY", "ENTITIES")
        self._quick_test = never if parameters or self.needs_scope else quick_test(self._builtin)

    def value(self, text: str, scope: Mapping[str, str]) -> Hashable:
        """Raises InvalidValueError."""
        return comparable(decode(self._builtin, text, scope, self._facets))

    def fault(self, text: str, scope: Mapping[str, str]) -> str | None:
        try:
            if not self._quick_test(text):
                decode(self._builtin, text, scope, self._facets)
        except InvalidValueError as error:
            return str(error)
        return None


def _builtin(library: str, name: str) -> Any:
    if library != XSD_LIBRARY and library not in _OTHER_LIBRARIES:
        raise DatatypeError(f'the datatype library "{truncate(library, 200)}" is not supported.')
    if library == XSD_LIBRARY or name in _OTHER_LIBRARIES[library]:
        found = meta_maps("1.0").types.get(XS + name)
        is_list = name in ("IDREFS", "ENTITIES", "NMTOKENS")
        if is_list or hasattr(found, "to_python"):
            return found
    advice = "" if library else f' For XSD\'s types, set datatypeLibrary="{XSD_LIBRARY}".'
    raise DatatypeError(f'its datatype library has no type "{truncate(name)}".{advice}')


class _Facet:
    """A parameter, in the shape in which `decode` knows xmlschema's facets."""

    def __init__(self, builtin: Any, name: str, text: str) -> None:
        tag = XS + name
        if tag not in builtin.admitted_facets or tag not in (PATTERN, *BOUNDS, *_COUNTS):
            raise DatatypeError(
                f'the type {builtin.local_name} has no parameter "{truncate(name)}".'
            )
        self.elem = Element(tag, value=text)
        try:
            if tag == PATTERN:
                self.re_match = compile_pattern(text).match
            else:
                own_type = builtin if tag in BOUNDS else _builtin(XSD_LIBRARY, _COUNTS[tag])
                self.value = decode(own_type, text, {})
        except Fault as fault:
            raise DatatypeError(f"{fault.cause}.") from None
        except InvalidValueError as error:
            raise DatatypeError(f"the parameter {name}: {error}") from None

    def __iter__(self) -> Iterator[Element]:
        yield self.elem


def _check_together(facets: Sequence[tuple[str, _Facet]]) -> None:
    values = [(tag.removeprefix(XS), facet.value) for tag, facet in facets if tag != PATTERN]
    if len(dict(values)) < len(values):
        raise DatatypeError("only the parameter pattern may be given twice.")
    for low_name, low in values:
        for high_name, high in values:
            if (low_name[:3], high_name[:3]) == ("min", "max") and in_order(low, operator.gt, high):
                raise DatatypeError(f"{low_name} is greater than {high_name}.")
