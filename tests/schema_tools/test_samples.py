"""libxml2 judges each sample, except those of XSD 1.1."""

import os
import random
import subprocess
import sys

import pytest
from lxml import etree

from oxml_mcp.tools import call_tool
from tests.conformance import samples
from tests.conformance.runner import surprises
from tests.outside_data import W3C, needs_w3c
from tests.schema_tools.asking import ORDER, ask, refusal, root, simple, xsd

both_kinds = pytest.mark.parametrize("kind", ["required", "all"])


def accepted(schema, kind="required", **more):
    sample = ask(xsd=schema, sample=kind, **more)
    assert sample["valid"], sample
    tree = etree.fromstring(sample["xml"])
    samples.libxml2_schema(schema).assertValid(tree)
    return tree


def facets(**values):
    return "".join(f'<xs:{name} value="{value}"/>' for name, value in values.items())


@pytest.mark.parametrize(
    ("base", "limits"),
    [
        ("string", facets(pattern=r"[A-Z]{6}[A-Z2-9][A-NP-Z0-9]([A-Z0-9]{3})?", minLength=9)),
        ("string", facets(pattern=r"\p{IsGreek}{2}-\d+")),
        ("token", facets(length=300)),
        ("decimal", facets(minExclusive=0, maxExclusive="0.01", fractionDigits=4)),
        ("decimal", facets(pattern=r"\d{3}\.\d{2}", minInclusive=500)),
        ("int", facets(maxInclusive=-40, totalDigits=2)),
        ("date", facets(minExclusive="2090-12-31")),
        ("dateTime", facets(pattern=".*Z")),
        ("duration", facets(maxExclusive="PT1H", minExclusive="PT0S")),
        ("base64Binary", facets(length=20)),
        ("NMTOKENS", facets(minLength=3)),
    ],
)
def test_three_distinct_values_within_the_facets(base, limits):
    item = f'<xs:element name="v" minOccurs="3" maxOccurs="3">{simple(base, limits)}</xs:element>'
    unique = '<xs:unique name="u"><xs:selector xpath="v"/><xs:field xpath="."/></xs:unique>'
    assert len(accepted(root(f"<xs:sequence>{item}</xs:sequence>", unique))) == 3


@both_kinds
def test_a_reference_brings_in_the_optional_element_that_it_needs(kind):
    def item(name, occurs, attribute_type):
        attribute = f'<xs:attribute name="n" type="xs:{attribute_type}" use="required"/>'
        content = f"<xs:complexType>{attribute}</xs:complexType>"
        return f'<xs:element name="{name}" minOccurs="{occurs}">{content}</xs:element>'

    keys = (
        '<xs:key name="k"><xs:selector xpath="part"/><xs:field xpath="@n"/></xs:key><xs:keyref '
        'name="to" refer="k"><xs:selector xpath="use"/><xs:field xpath="@n"/></xs:keyref>'
    )
    items = (
        item("part", 0, "int") + item("use", 1, "int") + item("a", 0, "ID") + item("b", 1, "IDREF")
    )
    part, use, a, b = accepted(root(f"<xs:sequence>{items}</xs:sequence>", keys), kind)
    assert (use.get("n"), b.get("n")) == (part.get("n"), a.get("n"))


def test_a_choice_takes_the_branch_that_ends():
    choice = '<xs:choice><xs:element ref="r"/><xs:element name="end"/></xs:choice>'
    assert [it.tag for it in accepted(root(choice)).iter()] == ["r", "end"]


def test_all_stops_at_the_size_and_says_so():
    children = "".join(
        f'<xs:element name="e{n}" type="T{{}}" minOccurs="0"/>' for n in range(6)
    ).format
    types = "".join(
        f'<xs:complexType name="T{n}"><xs:sequence>{children(*[n + 1] * 6)}</xs:sequence>'
        "</xs:complexType>"
        for n in range(20)
    )
    schema = xsd(f'<xs:element name="r" type="T0"/>{types}<xs:complexType name="T20"/>')
    assert len(accepted(schema, "all", max_characters=5_000)) == 6
    sample = ask(xsd=schema, sample="all", max_characters=5_000)
    assert 2_500 < len(sample["xml"]) <= 5_000
    assert "To fit the size" in sample["hints"][0]


def test_too_much_required_content_is_refused():
    many = '<xs:element name="a" minOccurs="1000000000" maxOccurs="unbounded"/>'
    assert "larger than" in refusal(xsd=root(f"<xs:sequence>{many}</xs:sequence>"), sample="all")


@both_kinds
@pytest.mark.parametrize("test", ["@low lt @high", "@low = 17", "exists(@note)", "not(@note)"])
def test_simple_assertions_are_met(test, kind):
    schema = root(
        '<xs:attribute name="low" type="xs:int" use="required"/><xs:attribute name="note"/>'
        f'<xs:attribute name="high" type="xs:int" use="required"/><xs:assert test="{test}"/>'
    )
    xml = ask(xsd=schema, sample=kind)["xml"]
    assert call_tool("xml_validate", {"xml": xml, "xsd": schema})["structuredContent"]["valid"]


def test_endless_recursion_says_what_fails():
    sample = ask(xsd=root('<xs:sequence><xs:element ref="r"/></xs:sequence>'), sample="required")
    assert not sample["valid"]
    assert "<r> is missing" in sample["violations"][0]["message"]


def test_it_is_the_same_in_every_process():
    script = "import oxml_mcp, sys; print(oxml_mcp.Schema(sys.argv[1]).sample('all').xml, end='')"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    other = subprocess.check_output([sys.executable, "-c", script, ORDER], env=environment)
    assert other.decode() == ask(xsd=ORDER, sample="all")["xml"]


@needs_w3c
def test_a_seeded_part_of_the_w3c_schemas():
    cases = random.Random(1).sample(samples.distinct_schemas(W3C), 80)
    cases, failures = samples.usable(cases, map(samples.failure_of, cases))
    assert len(cases) > 70
    assert list(surprises("samples", cases, failures)) == []
