"""A `Record` class works out its fields on first use, whichever use that is."""

import copy
from dataclasses import KW_ONLY, field, fields, replace

import pytest

from oxml_mcp.lazy import Record


@pytest.fixture
def unused():
    class Base(Record):
        name: str
        notes: list[str] = field(default_factory=list, compare=False)

    class Child(Base):
        size: int = field(default=1)
        _: KW_ONLY
        is_open: bool = False

    return Child


def test_a_subclass_can_be_used_before_its_base(unused):
    first, second = unused("a"), unused("a", ["note"])
    assert vars(first) == {"name": "a", "notes": [], "size": 1, "is_open": False}
    assert first == second != unused("a", size=2)
    assert first.notes is not unused("a").notes


def test_the_fields_are_known_before_any_instance(unused):
    assert unused.__match_args__ == ("name", "notes", "size")
    assert [each.name for each in fields(unused)] == ["name", "notes", "size", "is_open"]


def test_an_instance_from_another_process_is_whole(unused):
    arrived = object.__new__(unused)  # as pickle makes it
    vars(arrived).update(name="a", notes=[], size=3, is_open=True)
    assert hash(arrived) == hash(copy.copy(arrived))
    assert replace(arrived, size=4) == unused("a", size=4, is_open=True)
