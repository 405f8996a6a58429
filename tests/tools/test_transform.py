import re

import pytest

from oxml_mcp import Schema, json_to_xml, parse
from oxml_mcp.limits import Limits
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool

DOCUMENTS = {"a.xml": '<!DOCTYPE a [<!ATTLIST a k CDATA "default">]><a>1</a>'}
HOST = Host(
    Limits(inline_bytes=1000, output_bytes=2000),
    MemoryStore(DOCUMENTS),
)


def transform(direction, **arguments):
    return call_tool("xml_transform", {"direction": direction, **arguments}, HOST)


@pytest.mark.parametrize("absent", [{}, {"value": None}])
def test_a_document_stands_in_for_the_value(absent):
    result = transform("xml_to_json", document="a.xml", **absent)
    assert result["structuredContent"]["value"] == {"a": "1"}
    assert result["content"][0]["text"].splitlines()[0] == '{"a":"1"}'


def test_the_text_of_xml_is_the_xml():
    assert transform("json_to_xml", value={"a": {"@k": 1}})["content"][0]["text"] == '<a k="1"/>'


@pytest.mark.parametrize(
    ("direction", "arguments", "mention"),
    [
        ("xml_to_json", {}, "`value` is missing"),
        ("xml_to_json", {"value": None}, "`value` is missing"),
        ("json_to_xml", {"root_name": "a"}, "`value` is missing"),
        ("xml_to_json", {"value": "<a/>", "document": "a.xml"}, "not both"),
        ("xml_to_json", {"document": "a.xml", "pointer": "/a"}, "no `pointer`"),
        ("json_to_xml", {"document": "a.xml"}, "with xml_to_json"),
        ("xml_to_json", {"value": "data/a.xml"}, "path or URL"),
        ("xml_to_json", {"value": ["<a/>" + " " * 1000], "pointer": "/0"}, "1,000 bytes"),
        ("xml_to_json", {"value": ["<a/>", "x" * 2000], "pointer": "/0"}, "2,000 bytes"),
        ("json_to_xml", {"value": {"a": "x" * 2000}}, "2,000 bytes"),
        ("xml_to_json", {"value": "<a>\ud800</a>"}, "not well-formed"),
        ("xml_to_json", {"value": ["<a/>", {"\ud800": 1}], "pointer": "/0"}, "U+D800"),
        ("xml_to_json", {"value": ["<a/>", float("inf")], "pointer": "/0"}, "too large"),
        ("xml_to_json", {"value": ["<a>" * 140 + "</a>" * 140], "pointer": "/0" * 200}, "nothing"),
        ("json_to_xml", {"value": "[" * 151 + "]" * 151}, "150 deep"),
    ],
)
def test_refusals(direction, arguments, mention):
    result = transform(direction, **arguments)
    assert result["isError"]
    assert mention in result["content"][0]["text"]


def test_the_levels_above_the_slot_count_towards_the_depth():
    value = "<a>" * 100 + "</a>" * 100
    for _ in range(50):
        value = [value]
    assert not transform("xml_to_json", value=value, pointer="/0" * 50)["isError"]
    assert "150 deep" in str(transform("xml_to_json", value=[value], pointer="/0" * 51))


def test_numbers_keep_their_digits_outside_the_pointer_and_their_value_inside():
    outside = '{"t":1700000000.123456789,"p":1.10,"e":1e999,"b":%s}'
    result = transform("xml_to_json", value=outside % '"<a/>"', pointer="/b")
    assert result["content"][0]["text"] == outside % '{"a":""}'
    result = transform("json_to_xml", value='{"a":{"b":[1700000000.123456789,2.0,1.5e3,1e-7]}}')
    assert re.findall("<b>(.*?)<", result["content"][0]["text"]) == [
        "1700000000.123456789",
        "2",
        "1500",
        "0.0000001",
    ]
    for number in ("1e-99999", "1e-" + "9" * 30):
        assert "Cannot write" in str(transform("json_to_xml", value=f'{{"a":{number}}}'))


def test_a_hint_counts_what_the_json_leaves_out():
    xml = (
        "<?xml version='1.0'?><?s?><!DOCTYPE a [<!--d-->]><a><!--<?x?>--><![CDATA[<!--]]><?p?></a>"
    )
    (hint,) = transform("xml_to_json", xml=xml)["structuredContent"]["hints"]
    assert "leaves out 1 comment and 2 processing instructions." in hint


@pytest.mark.parametrize(
    ("tool", "arguments"), [("xml_format", {}), ("xml_transform", {"direction": "xml_to_json"})]
)
def test_only_a_named_document_is_held_to_max_characters(tool, arguments):
    xml = f"<a>{'x' * 50_000}</a>"
    host = Host(documents=MemoryStore({"a.xml": xml}))

    def is_refused(**more):
        result = call_tool(tool, {**arguments, **more}, host)
        return result["isError"] and "50,00" in result["content"][0]["text"]

    assert is_refused(document="a.xml")
    assert not is_refused(document="a.xml", max_characters=60_000)
    assert not is_refused(xml=xml)


def test_a_schema_types_the_slot_and_orders_the_way_back():
    xsd = """<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="r"><complexType>
      <sequence><element name="n" type="int" maxOccurs="9"/><element name="on" type="boolean"/>
      </sequence></complexType></element></schema>"""
    xml, value = "<r><n>7</n><on>true</on></r>", {"r": {"on": True, "n": [7]}}
    result = transform("xml_to_json", value=[xml], pointer="/0", xsd=xsd)
    assert result["structuredContent"] == {"value": [value]}
    assert transform("json_to_xml", value=value, xsd=xsd)["structuredContent"] == {"value": xml}
    assert "force_list" in str(transform("xml_to_json", xml=xml, xsd=xsd, force_list=["n"]))
    assert parse(xml).to_json(schema=Schema(xsd)) == value
    assert json_to_xml(value, schema=Schema(xsd)) == xml
