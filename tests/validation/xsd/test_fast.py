"""The fast check finds what the full validator finds, and accepts nothing that others reject.

OXML_ROUNDS multiplies the number of mutations.
"""

import os
import random
import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from lxml import etree

from benchmarks import samples
from benchmarks.documents import SHAPES
from tests.conformance.runner import load_suite
from tests.outside_data import W3C, needs_real, needs_w3c
from tests.safety.calls import schema
from tests.validation.xsd.fast_coverage import ALONE, DISAGREES, judge
from tests.validation.xsd.mutations import mutated
from tests.validation.xsd.paths import Paths

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))
FIXTURES = Path(__file__).parent / "fixtures"
DEPOT = samples.Sample(
    "depot", "", (FIXTURES / "depot.xml").read_text("utf-8"), FIXTURES / "depot.xsd", {}, ()
)
SMALL = [DEPOT, *(samples.generated(shape, "2KB") for shape in SHAPES)]
REAL_NAMES = ["maven", "ubl", "soap", "junit"]
#: It checks no IDREF, has a URI syntax of its own, refuses a space after a date, and takes names
#: by the fourth edition of XML.
LIBXML2_DEPARTS = re.compile("is no ID in|type 'xs:anyURI'| ' is not .* 'xs:date'|'١' .* 'xs:ID'")


def paths_of(sample):
    arguments = sample.schema_arguments()
    return Paths(arguments["xsd"], arguments["schemas"])


def real_sample(name):
    return next(sample for sample in samples.real() if sample.name == name)


def check_mutations(sample, count, *, ask_stock):
    paths, rng, verdicts = paths_of(sample), random.Random(sample.name), set()
    libxml2 = etree.XMLSchema(etree.parse(sample.schema, etree.XMLParser(no_network=True)))
    for _ in range(count * ROUNDS):
        xml = mutated(sample.text, rng)
        outcome = paths.outcome(xml)
        assert outcome.fast == outcome.plain, xml
        if outcome.is_valid != libxml2.validate(etree.fromstring(xml)):
            assert LIBXML2_DEPARTS.search(f"{outcome.fast} {libxml2.error_log}"), (outcome, xml)
        if ask_stock and outcome.is_valid and not outcome.doubted:
            assert paths.stock_accepts(xml), xml
        verdicts.add(outcome.is_valid)
    assert verdicts == {True, False}


@pytest.mark.parametrize("sample", SMALL, ids=lambda sample: sample.name)
def test_mutations(sample):
    check_mutations(sample, 150, ask_stock=True)


@needs_real
@pytest.mark.parametrize("name", REAL_NAMES)
def test_mutations_of_real_documents(name):
    sample = real_sample(name)
    if name == "soap":  # the others would not load the body's schema, which nothing imports
        sample = replace(sample, imports={})
    check_mutations(sample, 40, ask_stock=name != "ubl")  # it takes seconds to load UBL


@pytest.mark.parametrize("sample", SMALL, ids=lambda sample: sample.name)
def test_it_covers_a_valid_document(sample):
    outcome = paths_of(sample).outcome(sample.text)
    assert (outcome.is_valid, outcome.doubted) == (True, 0)


@needs_real
@pytest.mark.parametrize("name", REAL_NAMES)
def test_it_covers_every_real_schema(name):
    sample = real_sample(name)
    outcome = paths_of(sample).outcome(sample.text)
    assert (outcome.is_valid, outcome.doubted) == (True, 0)


@needs_w3c
def test_a_seeded_sample_of_the_w3c_cases():
    kinds = [judge(case) for case in random.Random(2).sample(load_suite(W3C, "xsd"), 200)]
    assert not [kind for kind in kinds if kind == DISAGREES or "WRONGLY" in kind]
    assert kinds.count(ALONE) > 50


@pytest.mark.parametrize("odd", ["x y", "1\n2", "", "0", "1.5", " 7 ", "+7", "7\n"])
@pytest.mark.parametrize("kind", ["positiveInteger", "NMTOKEN", "decimal"])
def test_one_odd_value_among_many(kind, odd):
    element = f'<xs:element name="v" type="xs:{kind}" maxOccurs="unbounded"/>'
    xsd = schema(f'<xs:element name="r">{sequence(element)}</xs:element>')
    xml = f"<r>{''.join(f'<v>{value}</v>' for value in [*range(1, 300), odd])}</r>"
    outcome = Paths(xsd, {}).outcome(xml)
    assert outcome.fast == outcome.plain
    assert outcome.is_valid == etree.XMLSchema(etree.XML(xsd)).validate(etree.XML(xml))


@pytest.mark.parametrize("field", ["id", "id/@n", "id/.", "child::id", "*", ".//id", "id | @n"])
def test_keys_in_children(field):
    content = '<xs:extension base="xs:int"><xs:attribute name="n" type="xs:int"/></xs:extension>'
    child = f"""<xs:element name="id" minOccurs="0" maxOccurs="2" default="1">
        <xs:complexType><xs:simpleContent>{content}</xs:simpleContent></xs:complexType>
        </xs:element>"""
    row = f'<xs:element name="v" maxOccurs="unbounded">{sequence(child)}</xs:element>'
    key = f'<xs:key name="k"><xs:selector xpath="v"/><xs:field xpath="{field}"/></xs:key>'
    xsd = schema(f'<xs:element name="r">{sequence(row)}{key}</xs:element>')
    paths, libxml2, verdicts = Paths(xsd, {}), etree.XMLSchema(etree.XML(xsd)), set()
    ids = ['<id n="1">1</id>', '<id n="01">01</id>', '<id n="2">2</id>', "<id/>", ""]
    for first, second in product([*ids, ids[0] + ids[2], '<id n="3">1<!---->2</id>'], ids):
        xml = f"<r><v>{first}</v><v>{second}</v></r>"
        outcome = paths.outcome(xml)
        assert outcome.fast == outcome.plain, xml
        assert outcome.is_valid == libxml2.validate(etree.XML(xml)), xml
        verdicts.add(outcome.is_valid)
    assert verdicts == {True, False}


def sequence(particles):
    return f"<xs:complexType><xs:sequence>{particles}</xs:sequence></xs:complexType>"
