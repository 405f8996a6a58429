import json
from base64 import b64decode

import pytest

from oxml_mcp.document import cache
from oxml_mcp.limits import BROWSER
from oxml_mcp.tools import call_tool
from tests.safety.calls import schema

MIXED = '<r xmlns="urn:d" xmlns:p="urn:p">😀<a p:k="1" id="2">t<b xmlns=""/></a><a><p:c/></a></r>'


def test_the_document_is_parsed_once_for_all_questions(page, monkeypatch):
    page.ask("keep", text=MIXED)
    monkeypatch.delattr(cache, "parse")
    for tool, arguments in [("xml_query", {"xpath": "/*"}), ("xml_inspect", {}), ("xml_check", {})]:
        view = page.ask("run", call={"tool": tool, "arguments": arguments}, offset=0)
        assert view["kind"] != "failure"


def test_a_document_over_the_limit_is_refused_and_the_last_one_forgotten(page):
    page.ask("keep", text="<r/>")
    assert "32 MiB" in page.reply("keep", text=" " * (BROWSER.inline_bytes + 1))["error"]
    assert page.ask("path_at", offset=1, namespaces={}) is None


@pytest.mark.parametrize("namespaces", [{}, {"": "urn:d"}, {"d": "urn:d", "p": "urn:other"}])
def test_the_path_at_any_offset_selects_a_node_that_is_there(page, namespaces):
    for offset in range(len(MIXED.encode("utf-16-le")) // 2):
        page.ask("keep", text=MIXED)
        xpath = page.ask("path_at", offset=offset, namespaces=namespaces)
        (match,) = page.run("xml_query", MIXED, xpath=xpath, namespaces=namespaces)["matches"]
        assert match["place"]["from"] <= offset <= match["place"]["to"]


def test_names_are_those_that_the_bindings_reach(page):
    page.ask("keep", text=MIXED)
    assert page.ask("names", namespaces={"": "urn:d", "q": "urn:p"}) == {
        "elements": ["r", "a", "q:c"],
        "attributes": ["q:k", "id"],
        "sample": {"record": "a", "field": "q:c", "attribute": "q:k"},
    }
    assert page.ask("names", namespaces={})["elements"] == ["b"]


def test_functions_are_those_of_the_version(page):
    first, auto = (page.ask("keywords", version=version) for version in ("1.0", "auto"))
    assert first["functions"]["substring"] == "(string, number, number?)"
    assert "max" not in first["functions"]
    assert {"max", "math:sqrt", "text"} <= set(auto["functions"])
    assert len(first["axes"]) == 13


def test_the_main_schema_is_the_one_at_the_top_that_declares_the_root(page):
    page.ask("keep", text='<r xmlns="urn:r"/>')
    schemas = {
        "broken.xsd": "<",
        "other.xsd": schema('<xs:element name="r"/>'),
        "main.xsd": schema(
            '<xs:include schemaLocation="../x/included.xsd"/><xs:element name="r"/>',
            'targetNamespace="urn:r"',
        ),
        "included.xsd": schema('<xs:element name="r"/>', 'targetNamespace="urn:r"'),
    }
    assert page.ask("main_schema", schemas=schemas) == "main.xsd"
    schemas["newer.xsd"] = schemas["main.xsd"]
    assert page.ask("main_schema", schemas=schemas) == "newer.xsd"


def test_a_download_holds_every_page(page):
    page.ask("keep", text="<r>" + f"<n>{'é' * 1000}</n>" * 2000 + "</r>")
    file = page.ask("result_file", call={"tool": "xml_query", "arguments": {"xpath": "//n"}})
    assert b64decode(file["base64"]).decode().splitlines() == ["é" * 1000] * 2000


def test_the_copied_call_runs_on_a_server(page):
    arguments = {"direction": "json_to_xml", "value": '{"n": 18446744073709551617}'}
    request = page.ask("mcp_request", call={"tool": "xml_transform", "arguments": arguments})
    result = call_tool(**json.loads(request)["params"])
    assert result["structuredContent"] == {"value": "<n>18446744073709551617</n>"}
