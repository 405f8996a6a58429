import re

import pytest

import oxml_mcp
from oxml_mcp.operations import Context, Reading
from tests.inputs.broken_pages import CHROMIUM, PAGE, chromium_trees, damaged, our_tree, tag_soup
from tests.inputs.samples import call, hints, refusal, values

#: Of the 700 pages, those on which justhtml departs from Chromium. docs/inputs.md says where.
KNOWN = {77, 91, 114, 145, 147, 259, 266, 337, 385, 402, 484, 496, 575}


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_broken_pages_have_the_trees_of_chromium():
    pages = [*map(tag_soup, range(500)), *(damaged(PAGE, seed) for seed in range(200))]
    reader = Context().changed(reading=Reading("html"))
    ours = (our_tree(reader.parse(page).root) for page in pages)
    pairs = enumerate(zip(ours, chromium_trees(pages), strict=True))
    assert {seed for seed, (one, other) in pairs if one != other} <= KNOWN


def test_stray_markup_is_no_text():
    page = b"<p>a<![if !IE]>b<![endif]></>c<!doctype html>d<?php e ?>"
    assert values("a.html", page, "//p") == ["abcd"]


@pytest.mark.parametrize(
    "saved",
    [
        "<p>日é".encode(),
        "<p>日é".encode("utf-16"),
        "<!-- <meta charset=koi8-r> --><meta charset=shift_jis><p>日&eacute;".encode("shift_jis"),
        "<?xml version='1.0' encoding='EUC-JP'?><p>日&eacute;".encode("euc_jp"),
        "<p>&#26085;é".encode("cp1252"),
    ],
)
def test_a_page_is_decoded_as_a_browser_does(saved):
    assert values("a.HTM", saved, "//p") == ["日é"]
    assert values("a.txt", saved, "//p", format="html") == ["日é"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_nodes_have_their_lines(end):
    page = oxml_mcp.parse(end.join(["<ul>", "<li>a", "", "<li><a", "href=b>c"]), format="html")
    assert [node.line for node in page.query("//body, //li, //@href").items] == [1, 2, 4, 4]


def test_what_xml_forbids_is_replaced_so_that_the_output_is_xml():
    page = b"<o:p @click=a :click=b xmlns=c>\x01\x0c<!--a--b---></o:p>"
    (markup,) = values("a.html", page, "//body/*", output="xml")
    assert re.fullmatch('<o_p _click="a" _click_="b">\ufffd <!--.*--></o_p>', markup)
    assert oxml_mcp.parse(markup)
    assert "o:p is o_p" in hints("a.html", page)


def test_two_pages_are_compared():
    files = {"a.html": b"<ul><li>1<li>2</ul>", "b.html": b"<UL><li>1</li><li>3</ul>"}
    result = call("xml_diff", files, document="a.html", other_document="b.html")
    assert [(each["old"], each["new"]) for each in result["structuredContent"]["changes"]] == [
        ("2", "3")
    ]


def test_doc_goes_by_each_name():
    files = {"a.html": b"<p>1", "b.csv": b"n\n2", "c.xml": b"<N>4&#1;</N>"}
    xpath = "//p + doc('a.html')//p + doc('b.csv')//n + doc('c.xml')/N"
    result = call("xml_query", files, xml="<p>8", format="html", xpath=xpath)
    assert result["structuredContent"]["values"] == ["15"]


def test_only_xhtml_is_edited_or_formatted():
    edits = [{"xpath": "//*:p", "action": "set", "value": "y"}]
    assert "is HTML, not XML" in refusal("a.html", b"<html><p>x</p></html>", "xml_format")
    assert "is HTML, not XML" in refusal("a.html", b"<p>x</p>", "xml_edit", edits=edits)
    assert "is HTML, not XML" in refusal("a.html", b"<p>x<br>", "xml_check", recover=True)
    xhtml = b'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><p>x</p></html>'
    result = call("xml_edit", {"a.html": xhtml}, document="a.html", edits=edits)
    assert "<p>y</p>" in result["structuredContent"]["patch"]
    assert values("a.html", xhtml, "namespace-uri(/*)", format="xml") != [""]
