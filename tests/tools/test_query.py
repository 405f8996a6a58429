from dataclasses import replace

import pytest

from oxml_mcp.document import parse
from oxml_mcp.limits import MIB, NATIVE, UNPAGED
from oxml_mcp.serialization import fragments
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


MANY = "<r>" + "".join(f"<a>{n:97}</a>" for n in range(1000)) + "</r>"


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
    monkeypatch.setattr(fragments, "write_node", lambda *n, **_: rendered.append(n) or "x" * 97)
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


@pytest.mark.parametrize(
    ("value", "tokens"),  # with its line end, by the cl100k tokenizer
    [("1 2 3 4", 8), ("9f1c2a7e-53b0-4d8e-a6c4-0b7d3e5f8a21", 34), ("鬱蒼龘麤", 12)],
)
@pytest.mark.parametrize("arguments", [{}, {"columns": {"a": ".", "b": "b"}}])
def test_a_default_page_fits_a_client(value, tokens, arguments):
    xml = f"<r>{f'<a>{value}</a>' * 12_000}</r>"
    shown = data(xml, "//a", **arguments)["next_offset"]
    assert 8_000 < shown * tokens < 25_000
    assert data(xml, "//a", max_characters=40_001, **arguments)["next_offset"] > shown


def test_one_value_of_too_many_tokens_is_cut_unless_more_was_asked_for():
    xml = f"<r>{'1 2 3 ' * 6_000}</r>"  # a token for each character
    result = ask(xml, "/r")
    assert 8_000 < len(result["structuredContent"]["values"][0]) < 25_000
    assert "of its 36,000 characters" in result["content"][0]["text"]
    assert "truncated" not in data(xml, "/r", max_characters=50_000)
