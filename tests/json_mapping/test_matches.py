import pytest

from oxml_mcp.document import parse
from oxml_mcp.document.nodes import Attribute, Text
from oxml_mcp.errors import LimitError
from oxml_mcp.json_mapping import NodeConverter, matches
from oxml_mcp.limits import NATIVE


def test_each_kind_of_node():
    document = parse(
        '<!DOCTYPE r [<!ENTITY e "E">]><r xmlns:p="u"><p:a k="1">&e;<!--c-->y</p:a>z</r>'
    )
    element = document.root[0]
    nodes = [element, Attribute(element, "k"), Text(element, True), element[0]]
    assert [NodeConverter(NATIVE).to_json(document, node) for node in nodes] == [
        '{"p:a":{"@k":"1","#text":"Ey"}}',
        '"1"',
        '"z"',
        '"c"',
    ]


@pytest.mark.parametrize("start", ['<r xml:space="preserve">', "<r>text"])
def test_an_ancestor_makes_white_space_count(start):
    document = parse(f"{start}<a>\n<b/></a></r>")
    assert (
        NodeConverter(NATIVE).to_json(document, document.root[0]) == '{"a":{"b":"","#text":"\\n"}}'
    )


def test_many_matches_read_the_whole_document_once(monkeypatch):
    readings = []
    monkeypatch.setattr(matches, "prose_names_in", lambda root: readings.append(root) or set())
    document = parse("<r>" + "<a><b/></a>" * 50 + "</r>")
    converter = NodeConverter(NATIVE)
    assert {converter.to_json(document, node) for node in document.root} == {'{"a":{"b":""}}'}
    assert len(readings) == 1


def test_depth_is_limited():
    document = parse("<a>" * 256 + "</a>" * 256)
    with pytest.raises(LimitError, match="150"):
        NodeConverter(NATIVE).to_json(document, document.root)
