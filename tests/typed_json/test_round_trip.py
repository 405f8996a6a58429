"""Each document gives its value, and the value gives the document again."""

import json
import os
from random import Random

import jsonschema
import pytest
from lxml import etree

from oxml_mcp.document.decoding import decode
from oxml_mcp.typed_json.json_schema import json_schema
from oxml_mcp.typed_json.shapes import Shapes
from oxml_mcp.validation.xsd import Schema
from tests.outside_data import REAL, needs_real
from tests.typed_json.mapping import document, read, schema_of, tree, write

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))
A, B = '<element name="a" type="int"/>', '<element name="b" type="string"/>'
ANY = '<sequence><any processContents="lax" minOccurs="0" maxOccurs="unbounded"/></sequence>'
KEY = '<attribute name="k"/>'
OPEN = '<complexType><anyAttribute processContents="skip"/></complexType>'
TYPES = """
  <complexType name="Base"><sequence><element name="x" type="int"/></sequence></complexType>
  <complexType name="More"><complexContent><extension base="t:Base">
    <sequence><element name="y" type="boolean"/></sequence>
  </extension></complexContent></complexType>
  <complexType name="Ref"><simpleContent><extension base="int">
    <attribute name="type" type="string"/></extension></simpleContent></complexType>
  <element name="head" type="int" abstract="true"/>
  <element name="m" type="int" substitutionGroup="t:head"/>
  <element name="n" type="int" substitutionGroup="t:head"/>
"""


def one(attributes, inside=""):
    return f'<sequence><element name="a" {attributes}>{inside}</element></sequence>'


def patterned(base, pattern):
    facet = f'<restriction base="{base}"><pattern value="{pattern}"/></restriction>'
    return one("", f"<simpleType>{facet}</simpleType>")


CASES = [
    (one('type="int" maxOccurs="2"'), "<a>1</a>", {"a": [1]}),
    (one('type="int" minOccurs="0"'), "", {}),
    (one('type="unsignedInt"'), "<a>4294967295</a>", {"a": 4294967295}),
    (one('type="long"'), "<a>9007199254740993</a>", {"a": "9007199254740993"}),
    (one('type="integer"'), "<a>1</a>", {"a": "1"}),
    (one('type="decimal"'), "<a>1.10</a>", {"a": "1.10"}),
    (one('type="double" maxOccurs="3"'), "<a>0.1</a><a>-INF</a>", {"a": [0.1, "-INF"]}),
    (one('type="boolean"'), "<a>false</a>", {"a": False}),
    (one('type="string"'), "<a> 007&#13;&lt;</a>", {"a": " 007\r<"}),
    (one('type="string"'), "<a/>", {"a": ""}),
    (one('type="NMTOKENS"'), "<a>x y</a>", {"a": "x y"}),
    (patterned("boolean", "0|1"), "<a>1</a>", {"a": True}),
    (patterned("int", "[0-9]{4}"), "<a>0042</a>", {"a": 42}),
    (patterned("double", "[0-9]+[.][0-9]{2}"), "<a>1.50</a>", {"a": 1.5}),
    (one('type="int" nillable="true"'), '<a i:nil="true"/>', {"a": None}),
    (one('type="int" nillable="1" maxOccurs="2"'), '<a i:nil="true"/><a>1</a>', {"a": [None, 1]}),
    (one('type="t:Ref"'), "<a>1</a>", {"a": 1}),
    (one('type="t:Ref"'), '<a type="More">1</a>', {"a": {"@type": "More", "#text": 1}}),
    (
        one('type="t:Ref" nillable="true"'),
        '<a type="k" i:nil="true"/>',
        {"a": {"@type": "k", "@nil": True}},
    ),
    (
        one('type="t:Base"'),
        '<a i:type="t:More"><x>1</x><y>true</y></a>',
        {"a": {"@type": "More", "x": 1, "y": True}},
    ),
    (one(""), '<a i:type="xs:int">1</a>', {"a": {"@type": "int", "#text": 1}}),
    (
        one(""),
        '<a i:type="Ref" type="vm">1</a>',
        {"a": {"@xsi:type": "Ref", "@type": "vm", "#text": 1}},
    ),
    (one(""), '<a type="plain"/>', {"a": {"@type": "plain"}}),
    (one(""), '<a k="1" type="int"/>', {"a": {"@k": "1", "@{}type": "int"}}),
    (one("", OPEN), '<a type="plain"/>', {"a": {"@{}type": "plain"}}),
    (one(""), '<a xml:lang="en">x</a>', {"a": {"@xml:lang": "en", "#text": "x"}}),
    (one('form="unqualified" type="int"'), '<a xmlns="">1</a>', {"a": 1}),
    (
        f'<sequence>{A}<element name="a" form="unqualified" type="string"/></sequence>',
        '<a>1</a><a xmlns="">2</a>',
        {"a": 1, "{}a": "2"},
    ),
    (f"<choice>{A}{B}</choice>", "<b>x</b>", {"b": "x"}),
    (
        f"<sequence>{A}{B}{A}</sequence>",
        "<a>1</a><b/><a>2</a>",
        {"a": [1, 2], "b": "", "#order": list("aba")},
    ),
    (f'<choice maxOccurs="9">{A}{B}</choice>', "<a>1</a><b/>", {"a": [1], "b": [""]}),
    (
        f'<choice maxOccurs="9">{A}{B}</choice>',
        "<b/><a>1</a>",
        {"a": [1], "b": [""], "#order": list("ba")},
    ),
    (f"<all>{A}{B}</all>", "<b/><a>1</a>", {"a": 1, "b": "", "#order": list("ba")}),
    ('<sequence><element ref="t:head"/></sequence>', "<n>1</n>", {"n": 1}),
    (ANY, "<m>1</m><free>1</free><free>2</free>", {"m": [1], "free": ["1", "2"]}),
    ('<sequence><any processContents="lax"/></sequence>', "<m>1</m>", {"m": 1}),
    (one('type="t:Base"'), '<a i:type="t:Base"><x>1</x></a>', {"a": {"@type": "Base", "x": 1}}),
    (
        one('nillable="true"', f"<complexType><sequence>{B}</sequence>{KEY}</complexType>"),
        '<a k="1" i:nil="true"/>',
        {"a": {"@k": "1", "@nil": True}},
    ),
    (
        f'<choice><sequence>{B}<element name="a" type="int" nillable="1"/></sequence>{A}</choice>',
        '<b/><a i:nil="true"/>',
        {"b": "", "a": None},
    ),
    (ANY, '<k xmlns="urn:o"><j>1</j></k>', {"k": [{"#namespace": "urn:o", "j": "1"}]}),
    (ANY, '<m xmlns="">1</m>', {"m": [{"#namespace": "", "#text": "1"}]}),
    (
        ANY,
        "<p>x<b>y</b>z</p>",
        {"p": [{"b": "y", "#text": "xz", "#order": [{"#text": "x"}, "b", {"#text": "z"}]}]},
    ),
]


@pytest.mark.parametrize(("content", "xml", "value"), CASES)
def test_both_ways(content, xml, value):
    schema = schema_of(content, TYPES)
    converted, hints = read(schema, document(xml))
    assert json.dumps(converted, sort_keys=True) == json.dumps({"r": value}, sort_keys=True)
    assert hints == []
    assert tree(write(schema, {"r": value})) == tree(document(xml))
    shapes = Shapes(schema.grammar)
    root = schema.grammar.elements["{urn:t}r"]
    jsonschema.validate(value, json_schema(shapes, shapes.of_type(root.type), root, is_input=False))


@pytest.mark.parametrize(
    ("derivation", "texts", "values"),
    [
        ('<restriction base="QName"/>', ["o:x", "y"], ["{urn:o}x", "y"]),
        ('<list itemType="QName"/>', ["o:x y", ""], ["{urn:o}x y", ""]),
        ('<union memberTypes="boolean QName"/>', ["o:x", "true"], ["{urn:o}x", "true"]),
        ('<union memberTypes="string QName"/>', ["o:x", " y"], ["o:x", " y"]),
    ],
)
def test_a_qname_keeps_its_namespace(derivation, texts, values):
    schema = schema_of(one('maxOccurs="2"', f"<simpleType>{derivation}</simpleType>"))
    xml = "".join(f'<t:a xmlns="" xmlns:o="urn:o">{text}</t:a>' for text in texts)
    assert read(schema, document(xml)) == ({"r": {"a": values}}, [])
    assert read(schema, write(schema, {"r": {"a": values}})) == ({"r": {"a": values}}, [])


def test_what_a_wildcard_takes_is_not_typed_by_its_namesake():
    schema = schema_of(f'<sequence>{A}<any processContents="skip" maxOccurs="2"/></sequence>')
    xml = document("<a>1</a><a>007</a><a><b/></a>")
    value = {"r": {"a": 1, "{urn:t}a": ["007", {"b": ""}]}}
    assert tree(write(schema, {"r": {"a": [1, "007", {"b": ""}]}})) == tree(xml)
    assert read(schema, xml) == (value, [])
    assert tree(write(schema, value)) == tree(xml)


def shuffled(value, random):
    if isinstance(value, dict):
        return {key: shuffled(value[key], random) for key in random.sample(list(value), len(value))}
    return [shuffled(item, random) for item in value] if isinstance(value, list) else value


def random_model(random, names, depth=0):
    """A content model, and a function that makes the children of a valid instance."""
    low, high = random.choice([(1, 1), (0, 1), (0, 3), (1, 2), (2, 2)])
    occurs = f'minOccurs="{low}" maxOccurs="{high}"'
    if depth == 2 or (depth and random.random() < 0.6):
        name = next(names)
        text = f'<element name="{name}" type="int" {occurs}/>'
        return text, lambda: [name] * random.randint(low, high)
    kind = random.choice(["sequence", "choice"])
    texts, makers = zip(*(random_model(random, names, depth + 1) for _ in range(2)), strict=True)

    def make():
        rounds = range(random.randint(low, high))
        chosen = [
            it for _ in rounds for it in (makers if kind[0] == "s" else [random.choice(makers)])
        ]
        return [name for maker in chosen for name in maker()]

    return f"<{kind} {occurs}>{''.join(texts)}</{kind}>", make


@pytest.mark.parametrize("seed", range(30 * ROUNDS))
def test_any_content_model_comes_back_whatever_the_order_of_keys(seed):
    random = Random(seed)
    content, make = random_model(random, iter("abcd"))
    schema = schema_of(content)
    for _ in range(5):
        xml = document("".join(f"<{name}>{at}</{name}>" for at, name in enumerate(make())))
        value, hints = read(schema, xml)
        assert hints == []
        assert tree(write(schema, shuffled(value, random))) == tree(xml)
        unordered, _ = read(schema, xml, lossless=False)
        assert read(schema, write(schema, unordered), lossless=False) == (unordered, [])


@needs_real
@pytest.mark.parametrize(
    ("xsd", "documents"),
    [
        ("maven/maven-4.0.0.xsd", "**/pom.xml"),
        ("junit/junit-10.xsd", "junit/report.xml"),
        ("ubl/maindoc/UBL-Invoice-2.1.xsd", "ubl/invoice.xml"),
        ("soap/soap-envelope.xsd", "soap/request.xml"),
    ],
)
def test_real_documents_come_back_valid_and_equal(xsd, documents):
    others = (REAL / xsd).parent.glob("../common/*.xsd")
    schemas = {path.name: decode(path.read_bytes()) for path in others}
    schema = Schema(decode((REAL / xsd).read_bytes()), schemas=schemas)
    by_libxml2 = etree.XMLSchema(etree.parse(REAL / xsd, etree.XMLParser(no_network=True)))
    paths = list(REAL.glob(documents))
    assert paths
    for path in paths:
        value, hints = read(schema, decode(path.read_bytes()))
        assert hints == []
        written = write(schema, json.loads(json.dumps(value)))
        assert tree(written) == tree(path.read_bytes())
        by_libxml2.assertValid(etree.fromstring(written))


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ('<a ref="p:x"/>', {"@xmlns:p": "urn:p", "a": [{"@ref": "p:x"}]}),
        ("<a>/p:x[1]</a>", {"@xmlns:p": "urn:p", "a": ["/p:x[1]"]}),
        ('<a xmlns:p="urn:q">p:x</a>', {"a": [{"@xmlns:p": "urn:q", "#text": "p:x"}]}),
        ("<a>top:x p: y</a>", {"a": ["top:x p: y"]}),
    ],
)
def test_a_prefix_that_a_text_uses_keeps_its_binding(content, value):
    schema = schema_of('<sequence><any processContents="lax" maxOccurs="9"/></sequence>')
    xml = f'<r xmlns="urn:t" xmlns:p="urn:p">{content}</r>'
    assert read(schema, xml)[0] == {"r": value}
    assert read(schema, write(schema, {"r": value}))[0] == {"r": value}
