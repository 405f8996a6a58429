"""Fails when a new xmlschema drops, renames or stops calling a method that we override."""

import inspect
import sys

import pytest

from oxml_mcp.validation.xsd import Schema
from oxml_mcp.validation.xsd.components import classes, global_checks, simple_types, wildcards
from tests.safety.calls import schema

#: Methods of our own in those classes.
ADDED = {"_inherit_mixed"}

EVERY_CONSTRUCT = schema(
    """
  <xs:simpleType name="digit"><xs:restriction base="xs:int">
    <xs:minInclusive value="0"/><xs:pattern value="[0-9]"/><xs:enumeration value="1"/>
    <xs:assertion test="$value gt 0"/>
  </xs:restriction></xs:simpleType>
  <xs:simpleType name="one"><xs:restriction base="digit"><xs:maxInclusive value="1"/>
  </xs:restriction></xs:simpleType>
  <xs:complexType name="open" mixed="true">
    <xs:sequence><xs:element name="i" minOccurs="0"/></xs:sequence><xs:anyAttribute/>
  </xs:complexType>
  <xs:complexType name="wider"><xs:complexContent><xs:extension base="open">
    <xs:anyAttribute namespace="##other"/>
  </xs:extension></xs:complexContent></xs:complexType>
  <xs:complexType name="narrower"><xs:complexContent><xs:restriction base="open">
    <xs:sequence><xs:element name="i"/></xs:sequence>
    <xs:attribute name="a" type="digit" default="1"/>
  </xs:restriction></xs:complexContent></xs:complexType>
  <xs:complexType name="text"><xs:simpleContent><xs:restriction base="open">
    <xs:simpleType><xs:restriction base="digit"/></xs:simpleType>
  </xs:restriction></xs:simpleContent></xs:complexType>
  <xs:element name="head" type="digit" default="1">
    <xs:alternative test="true()" type="one"/>
    <xs:unique name="u"><xs:selector xpath="."/><xs:field xpath="."/></xs:unique>
  </xs:element>
  <xs:element name="member" substitutionGroup="head"/>
"""
)


def is_xmlschemas(cls):
    return cls.__module__.startswith("xmlschema.")


OVERRIDES = [
    pytest.param(cls, method, id=method.__qualname__)
    for module in (classes, global_checks, simple_types, wildcards)
    for cls in vars(module).values()
    if inspect.isclass(cls) and cls.__module__ == module.__name__
    if any(map(is_xmlschemas, cls.__mro__))
    for name, method in vars(cls).items()
    if inspect.isfunction(method) and name not in ADDED
    if method.__module__ == module.__name__
]


@pytest.fixture(scope="module")
def called_in_a_load():
    called = set()

    def record(frame, event, _):
        if event == "call":
            called.add(frame.f_code)

    classes.schema_class("1.1")  # slow under a profiler
    sys.setprofile(record)
    try:
        Schema(EVERY_CONSTRUCT, version="1.1")
    finally:
        sys.setprofile(None)
    return called


def test_the_overrides_are_found():
    assert len(OVERRIDES) > 15


@pytest.mark.parametrize(("cls", "method"), OVERRIDES)
def test_it_overrides_a_method_that_is_called(cls, method, called_in_a_load):
    bases = [*cls.__mro__, *(base for each in cls.__subclasses__() for base in each.__mro__)]
    assert any(method.__name__ in vars(base) for base in filter(is_xmlschemas, bases))
    assert method.__code__ in called_in_a_load
