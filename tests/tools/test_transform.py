import json
from types import SimpleNamespace

import pytest

from oxml_mcp.limits import Limits
from oxml_mcp.tools import Host, call_tool
from oxml_mcp.tools.transform import TOOL

DOCUMENTS = {"a.xml": '<!DOCTYPE a [<!ATTLIST a k CDATA "default">]><a>1</a>'}
HOST = Host(
    Limits(inline_bytes=1000, output_bytes=2000),
    SimpleNamespace(read=DOCUMENTS.get, names=lambda: list(DOCUMENTS)),
)


def transform(direction, **arguments):
    return call_tool("xml_transform", {"direction": direction, **arguments}, HOST)


def test_the_declaration_is_short():
    tool = TOOL.listing()
    paid_for = {key: tool[key] for key in ("name", "description", "inputSchema")}
    assert len(json.dumps(paid_for, separators=(",", ":"))) < 1500


@pytest.mark.parametrize("absent", [{}, {"value": None}])
def test_a_document_stands_in_for_the_value(absent):
    result = transform("xml_to_json", document="a.xml", **absent)
    assert result["structuredContent"] == {"value": {"a": "1"}}
    assert result["content"][0]["text"] == '{"a":"1"}'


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
        ("xml_to_json", {"value": '["<a/>", 1e999]', "pointer": "/0"}, "too large"),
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
