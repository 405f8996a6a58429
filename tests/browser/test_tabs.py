import pytest

from oxml_mcp.browser.tabs.base import MOST_MARKS


def test_each_kind_of_node_has_its_place(page):
    xml = '<r xmlns:p="u">😀\n<p:a p:k="😀"/><!--c--><?go x?></r>'
    page.keep(xml)
    view = page.run("query", xpath="/r/node() | //@* | /r/namespace::p")
    assert [(each["where"], page.marked(xml, each["place"])) for each in view["matches"]] == [
        ("namespace · line 1", 'xmlns:p="u"'),
        ("text · line 1", "😀\n"),
        ("p:a · line 2", '<p:a p:k="😀"/>'),
        ("@p:k · line 2", 'p:k="😀"'),
        ("comment · line 2", "<!--c-->"),
        ("instruction · line 2", "<?go x?>"),
    ]


def test_a_constructed_element_is_markup_as_on_the_server(page):
    page.keep("<r>R&amp;D</r>")
    view = page.run("query", xpath="<all>{/r}</all>")
    assert [match["value"] for match in view["matches"]] == ["<all><r>R&amp;D</r></all>"]
    assert view["summary"].endswith("XQuery")
    assert page.on_server("query", xpath="<all>{/r}</all>")["values"] == [
        "<all><r>R&amp;D</r></all>"
    ]


def test_computed_values_and_built_nodes_have_no_place(page):
    page.keep("<r>own</r>")
    view = page.run("query", xpath="1, parse-xml('<a>built</a>'), /r")
    assert [(match["value"], bool(match["place"])) for match in view["matches"]] == [
        ("1", False),
        ("built", False),
        ("own", True),
    ]
    assert [(mark["from"], mark["to"]) for mark in view["marks"]] == [(0, 10)]


def test_an_included_node_has_its_place_in_its_own_file(page):
    book = '<!DOCTYPE book SYSTEM "book.dtd">'
    book += '<book xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="one.xml"/></book>'
    files = {"book.xml": book, "one.xml": "<chapter>\n<p>text</p></chapter>"}
    page.keep(files, {"book.dtd": "<!ELEMENT book ANY>"}, scope=["book.xml"])
    (match,) = page.run("query", xpath="/book//p")["matches"]
    assert match["where"] == "p · one.xml · line 2"
    assert page.marked(files["one.xml"], match["place"]) == "<p>text</p>"
    assert page.on_server("query", xpath="/book//p")["values"] == ["text"]


def test_highlights_follow_the_page_and_say_where_they_end(page):
    xml = "<r>" + "".join(f"<n>{n}</n>" for n in range(1, 3001)) + "</r>"
    page.keep(xml)
    view = page.run("query", offset=500, xpath="//n")
    assert view["summary"] == "3,000 matches · 501 to 2,500 highlighted · XPath 1.0"
    assert view["page"] == {"count": 3000, "offset": 500, "nextOffset": 600}
    assert len(view["marks"]) == MOST_MARKS
    assert page.marked(xml, view["marks"][0]) == "<n>501</n>"


@pytest.mark.parametrize("tab", ["outline", "check", "format"])
def test_a_fault_in_the_document_is_placed(page, tab):
    xml = "<r>😀&nope;</r>"
    page.keep(xml)
    view = page.run(tab)
    assert "line 1, column 5" in view["message"]
    assert (view["place"]["input"], page.marked(xml, view["place"])) == ("documents", "&nope;")


def test_space_before_the_declaration_is_placed(page):
    page.keep(' <?xml version="1.0"?><r/>')
    view = page.run("check")
    assert (view["kind"], view["place"]["input"]) == ("failure", "documents")
    assert view["place"]["from"] <= 1


def test_faults_of_other_texts_are_not_put_on_the_document(page):
    page.keep("<r/>", {"s.xsd": "<a></b>"}, {"document.xml": "<a></b>"})
    assert page.run("validate", main="s.xsd")["place"]["input"] == "schemas"
    assert page.run("compare")["place"]["input"] == "other"
    slot = {"direction": "xml_to_json", "pointer": "/x", "value": '{"x": "<a></b>"}'}
    assert page.run("convert", **slot)["place"] is None
    assert page.run("query", xpath="parse-xml('<a></b>')")["place"]["input"] == "xpath"


def test_two_sides_of_one_name_keep_their_own_marks(page):
    page.keep({"pom.xml": "<r><a/></r>"}, other={"pom.xml": "<r><b/><a/></r>"})
    assert [(mark["input"], mark["kind"]) for mark in page.run("compare")["marks"]] == [
        ("other", "added")
    ]


@pytest.mark.parametrize(
    ("value", "wrong"), [('["😀", oops]', "oops"), ('["NaN", NaN]', "NaN"), ('{"a": 1} x', "x")]
)
def test_json_errors_are_placed(page, value, wrong):
    page.keep("")
    view = page.run("convert", direction="json_to_xml", value=value)
    assert (view["place"]["input"], page.marked(value, view["place"])) == ("json", wrong)
    assert view["place"]["from"] > 6


def test_the_outline_nests(page):
    page.keep('<r><a k="1"><b/></a><a/><b/></r>')
    (root,) = page.run("outline")["branches"]
    a, b = root["children"]
    assert (a["count"], a["attributes"]) == (2, [{"name": "@k", "path": "/r/a/@k"}])
    assert (a["children"][0]["path"], b["path"]) == ("/r/a/b", "/r/b")


def test_a_suggestion_holds_only_what_is_new(page):
    page.keep('<r xmlns:p="urn:p" xmlns:q="urn:q"><p:a/></r>')
    view = page.run("query", xpath="//p:a", namespaces={"q": "urn:q"})
    assert view["fix"] == {"namespaces": {"p": "urn:p"}}
    assert "Send" not in view["message"]
