from dataclasses import replace

import pytest

from oxml_mcp.document import parse
from oxml_mcp.limits import MIB, NATIVE, UNPAGED
from oxml_mcp.query import rendering
from oxml_mcp.tools import Host, call_tool
from oxml_mcp.xpath import DynamicContext, StaticContext, XPath
from tests.xpath.random_xpath1 import random_cases

EVERY_NODE = "/ | //node() | //@* | /*/namespace::*"


def ask(xml, xpath, limits=NATIVE, **arguments):
    return call_tool("xml_query", {"xml": xml, "xpath": xpath, **arguments}, Host(limits))


def data(xml, xpath, limits=NATIVE, **arguments):
    return ask(xml, xpath, limits, **arguments)["structuredContent"]


def assert_paths_select_their_nodes(xml, namespaces, version="auto", xpath=EVERY_NODE):
    context = DynamicContext([parse(xml, NATIVE)])
    nodes = XPath(xpath, StaticContext()).evaluate(context)
    paths = data(xml, xpath, UNPAGED, output="path", namespaces=namespaces)["values"]
    for node, path in zip(nodes, paths, strict=True):
        assert list(XPath(path, StaticContext(namespaces, version)).evaluate(context)) == [node], (
            path
        )


BINDINGS = [{}, {"": "urn:d"}, {"q": "urn:p", "p": "urn:d"}, {"": "urn:p", "p": "urn:other"}]


def test_paths_select_just_their_nodes():
    for index, (xml, _) in enumerate(random_cases(24, portable=False)):
        assert_paths_select_their_nodes(xml, BINDINGS[index % len(BINDINGS)])


@pytest.mark.parametrize("version", ["1.0", "3.1"])
@pytest.mark.parametrize("namespaces", BINDINGS)
def test_paths_with_awkward_names(namespaces, version):
    xml = (
        '<if xmlns="urn:d" xmlns:p="urn:p" xmlns:s="it\'s&quot;" a="" p:a="" s:a="">'
        '<text/>t<p:text/><s:text/><text xmlns=""/><s:text/><?div?><?div?><!----></if>'
    )
    assert_paths_select_their_nodes(xml, namespaces, version)


def test_the_deepest_path_fits_the_expression_limit():
    xml = '<entry xmlns="http://www.w3.org/2005/Atom">' + "<entry>" * 255 + "</entry>" * 256
    assert_paths_select_their_nodes(xml, {}, xpath="//*[not(*)]")


def test_a_value_has_no_line_and_a_built_node_no_path():
    assert data("<r/>", "(1, /r)", output="path")["lines"] == [None, 1]
    assert "lines" not in data("<r/>", "1", output="path")
    built = "parse-xml('<a>1</a>')/a"
    assert "no path" in ask("<r/>", built, output="path")["content"][0]["text"]
    assert data("<r/>", built, output="xml")["values"] == ["<a>1</a>"]


MANY = "<r>" + "".join(f"<a>{n:097}</a>" for n in range(1000)) + "</r>"


def test_pages_add_up_to_all_matches():
    values, sizes, offset = [], [], 0
    while offset is not None:
        page = data(MANY, "//a", offset=offset)
        assert page["count"] == 1000
        values += page["values"]
        sizes.append(len(page["values"]))
        offset = page.get("next_offset")
    assert list(map(int, values)) == list(range(1000))
    assert sizes == [400, 400, 200]


def test_limit_only_shortens_a_page():
    assert len(data(MANY, "//a", limit=10**30)["values"]) == 400
    assert len(data(MANY, "//a", max_characters=MIB)["values"]) == 1000
    assert len(data(MANY, "//a", UNPAGED)["values"]) == 1000


def test_an_offset_past_the_end_says_so():
    result = ask(MANY, "//a", offset=10**30)
    assert result["structuredContent"] == {"count": 1000, "values": []}
    assert "past the end" in result["content"][0]["text"]


def test_only_the_page_is_rendered(monkeypatch):
    rendered = []
    monkeypatch.setattr(rendering, "write_node", lambda *node: rendered.append(node) or "x" * 97)
    ask(MANY, "//a", offset=100, output="xml")
    assert len(rendered) == 401  # and the first that does not fit


@pytest.mark.parametrize(("arguments", "room"), [({}, 40_000), ({"max_characters": MIB}, MIB)])
def test_a_value_beyond_a_page_is_cut(arguments, room):
    xml = f"<r><a>{'x' * room}</a><a>{'y' * (room + 1)}</a><a>z</a></r>"
    assert data(xml, "//a", **arguments) == {"count": 3, "values": ["x" * room], "next_offset": 1}
    result = ask(xml, "//a", offset=1, **arguments)
    assert result["structuredContent"] == {
        "count": 3,
        "values": ["y" * room],
        "truncated": True,
        "next_offset": 2,
    }
    assert "truncated" in result["content"][0]["text"]


@pytest.mark.parametrize("output", ["text", "xml", "json"])
def test_output_limit(output):
    result = ask(MANY, "//a", replace(NATIVE, output_bytes=2048), output=output)
    assert result["isError"]
    assert "2 KiB" in result["content"][0]["text"]
