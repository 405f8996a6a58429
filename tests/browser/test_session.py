from base64 import b64decode

import pytest

from oxml_mcp.limits import BROWSER
from oxml_mcp.operations import context

MIXED = '<r xmlns="urn:d" xmlns:p="urn:p">😀<a p:k="1" id="2">t<b xmlns=""/></a><a><p:c/></a></r>'


def test_only_a_file_that_changed_is_parsed_again(page, monkeypatch):
    page.keep({"a.xml": MIXED, "b.xml": "<b/>"})
    parsed, parse = [], context.read_tree
    monkeypatch.setattr(
        context,
        "read_tree",
        lambda text, *rest, **named: parsed.append(text) or parse(text, *rest, **named),
    )
    documents = [{"name": "a.xml"}, {"name": "b.xml", "text": "<c/>"}]
    page.ask(
        "keep", documents=documents, schemas=[], stylesheets=[], other=[], scope=["a.xml", "b.xml"]
    )
    assert page.run("outline")["kind"] == "outline"
    assert [match["value"] for match in page.run("query", xpath="/*/name()")["matches"]] == [
        "r",
        "c",
    ]
    assert parsed == ["<c/>"]


def test_a_tree_follows_the_dtd_that_it_read(page):
    page.keep('<!DOCTYPE r SYSTEM "r.dtd"><r>&e;</r>', {"r.dtd": '<!ENTITY e "old">'})
    schemas = [{"name": "r.dtd", "text": '<!ENTITY e "new">'}]
    name = "document.xml"
    page.ask(
        "keep", documents=[{"name": name}], schemas=schemas, stylesheets=[], other=[], scope=[name]
    )
    assert page.run("query", xpath="/r")["matches"][0]["value"] == "new"
    assert page.on_server("query", xpath="/r")["values"] == ["new"]


def test_a_document_over_the_limit_is_refused(page):
    documents = [{"name": "a.xml", "text": " " * (BROWSER.inline_bytes + 1)}]
    reply = page.reply(
        "keep", documents=documents, schemas=[], stylesheets=[], other=[], scope=["a.xml"]
    )
    assert "32 MiB" in reply["error"]


@pytest.mark.parametrize("namespaces", [{}, {"": "urn:d"}, {"d": "urn:d", "p": "urn:other"}])
def test_the_path_at_any_offset_selects_a_node_that_is_there(page, namespaces):
    page.keep(MIXED)
    for offset in range(len(MIXED.encode("utf-16-le")) // 2):
        xpath = page.ask("path_at", file="document.xml", offset=offset, namespaces=namespaces)
        (match,) = page.run("query", xpath=xpath, namespaces=namespaces)["matches"]
        assert match["place"]["from"] <= offset <= match["place"]["to"]


def test_names_are_those_that_the_bindings_reach(page):
    page.keep(MIXED)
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


def test_a_download_holds_every_page(page):
    page.keep("<r>" + f"<n>{'é' * 1000}</n>" * 2000 + "</r>")
    file = page.ask("result_file", call=page.call("query", xpath="//n"))
    assert b64decode(file["base64"]).decode().splitlines() == ["é" * 1000] * 2000


def test_the_copied_call_keeps_every_digit(page):
    page.keep("")
    value = '{"r": {"n": 18446744073709551617, "d": 1.10}}'
    line = page.ask(
        "mcp_request",
        call=page.call("convert", direction="json_to_xml", value=value),
        offset=0,
        id=2,
        onDisk={},
    )["line"]
    assert '"value":{"r":{"n":18446744073709551617,"d":1.10}}' in line


def test_the_files_that_are_read_include_the_catalog_that_led_to_them(page):
    catalog = """<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
    <public publicId="-//R" uri="local.dtd"/></catalog>"""
    schemas = {"catalog.xml": catalog, "local.dtd": '<!ENTITY e "found">', "unused.dtd": "<!-- -->"}
    page.keep('<!DOCTYPE r PUBLIC "-//R" "far.dtd"><r>&e;</r>', schemas)
    for call in None, page.call("query", xpath="/r"):
        assert page.ask("files_read", call=call)["schemas"] == ["catalog.xml", "local.dtd"]
    assert page.on_server("query", xpath="/r")["values"] == ["found"]


def test_each_call_has_read_only_its_own_files(page):
    page.keep({"a.xml": "<a/>", "b.xml": "<b/>", "c.xml": "<c/>"}, scope=["a.xml"])
    for name in "b.xml", "c.xml", "b.xml":
        read = page.ask("files_read", call=page.call("query", xpath=f"doc('{name}')"))
        assert read["documents"] == [name]


def test_a_call_that_is_copied_after_a_link_still_has_its_modules(page):
    def stylesheet(body):
        namespace = 'xmlns:xsl="http://www.w3.org/1999/XSL/Transform"'
        return f'<xsl:stylesheet version="3.0" {namespace}>{body}</xsl:stylesheet>'

    main = stylesheet('<xsl:import href="lib/a.xsl"/><xsl:output method="text"/>')
    module = stylesheet('<xsl:template match="/">found</xsl:template>')
    page.keep("<r/>", stylesheets={"x/main.xsl": main, "x/lib/a.xsl": module})
    assert page.run("xslt")["outputs"][0]["text"] == "found"
    read = page.ask("files_read", call=page.call("xslt"))
    assert read["stylesheets"] == ["x/main.xsl", "x/lib/a.xsl"]
    assert page.on_server("xslt")["output"] == "found"
