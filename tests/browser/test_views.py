import pytest

from oxml_mcp.browser.views import HIGHLIGHTED_MATCHES
from oxml_mcp.tools import call_tool

XSD = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="r">
<xs:complexType><xs:sequence><xs:element name="n" type="xs:int" maxOccurs="unbounded"/>
</xs:sequence><xs:attribute name="id" use="required"/></xs:complexType></xs:element></xs:schema>"""


def test_each_kind_of_node_has_its_place(page):
    xml = '<r xmlns:p="u">😀\n<p:a p:k="😀"/><!--c--><?go x?></r>'
    view = page.run("xml_query", xml, xpath="/r/node() | //@* | /r/namespace::p")
    places = [match["place"] for match in view["matches"]]
    assert [(place["name"], place["line"], page.marked(xml, place)) for place in places] == [
        ("namespace", 1, 'xmlns:p="u"'),
        ("text", 1, "😀\n"),
        ("p:a", 2, '<p:a p:k="😀"/>'),
        ("@p:k", 2, 'p:k="😀"'),
        ("comment", 2, "<!--c-->"),
        ("instruction", 2, "<?go x?>"),
    ]


def test_computed_values_and_built_nodes_have_no_place(page):
    view = page.run("xml_query", "<r>own</r>", xpath="1, parse-xml('<a>built</a>'), /r")
    assert [(match["value"], "place" in match) for match in view["matches"]] == [
        ("1", False),
        ("built", False),
        ("own", True),
    ]
    assert view["highlights"] == [{"from": 0, "to": 10}]


def test_highlights_follow_the_page_and_say_where_they_end(page):
    xml = "<r>" + "".join(f"<n>{n}</n>" for n in range(1, 3001)) + "</r>"
    view = page.run("xml_query", xml, offset=500, xpath="//n")
    assert view["summary"] == "3,000 matches · 501 to 2,500 highlighted · XPath 1.0"
    assert view["page"] == {"count": 3000, "offset": 500, "nextOffset": 600}
    assert len(view["highlights"]) == HIGHLIGHTED_MATCHES
    assert page.marked(xml, view["highlights"][0]) == "<n>501</n>"


@pytest.mark.parametrize("tool", ["xml_inspect", "xml_check", "xml_format"])
def test_a_failure_has_the_words_that_a_model_gets(page, tool):
    xml = "<r>😀&nope;</r>"
    view = page.run(tool, xml)
    assert view["message"] == call_tool(tool, {"xml": xml})["content"][0]["text"]
    assert (view["input"], page.marked(xml, view["problem"])) == ("document", "&nope;")


def test_space_before_the_declaration_is_placed(page):
    view = page.run("xml_check", ' <?xml version="1.0"?><r/>')
    assert (view["kind"], view["input"]) == ("failure", "document")
    assert view["problem"]["from"] <= 1


def test_faults_of_other_texts_are_not_put_on_the_document(page):
    assert page.run("xml_validate", "<r/>", xsd="<a></b>")["problem"] is None
    slot = {"direction": "xml_to_json", "pointer": "/x", "value": '{"x": "<a></b>"}'}
    assert page.run("xml_transform", "<r/>", **slot)["problem"] is None
    assert page.run("xml_query", "<r/>", xpath="parse-xml('<a></b>')")["input"] != "document"


@pytest.mark.parametrize(
    ("value", "wrong"), [('["😀", oops]', "oops"), ('["NaN", NaN]', "NaN"), ('{"a": 1} x', "x")]
)
def test_json_errors_are_placed(page, value, wrong):
    view = page.run("xml_transform", "", direction="json_to_xml", value=value)
    assert (view["input"], page.marked(value, view["problem"])) == ("json", wrong)
    assert view["problem"]["from"] > 6


def test_violations_are_paged_and_a_parent_marks_only_its_name(page):
    xml = "<r>" + "<n>😀</n>" * 1000 + "</r>"
    first = page.run("xml_validate", xml, xsd=XSD)
    assert first["summary"] == "Invalid: 1,001 violations"
    assert [page.marked(xml, each) for each in first["violations"][:2]] == ["<r", "<n>😀</n>"]
    offset = first["page"]["nextOffset"]
    second = page.run("xml_validate", xml, offset=offset, xsd=XSD)
    assert second["violations"][0]["path"] == f"/r/n[{offset}]"
    assert second["violations"][0]["from"] == first["violations"][-1]["to"]


def test_the_outline_nests(page):
    (root,) = page.run("xml_inspect", '<r><a k="1"><b/></a><a/><b/></r>')["branches"]
    a, b = root["children"]
    assert (a["count"], a["attributes"]) == (2, [{"name": "@k", "path": "/r/a/@k"}])
    assert (a["children"][0]["path"], b["path"]) == ("/r/a/b", "/r/b")
