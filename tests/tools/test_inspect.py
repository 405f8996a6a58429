import json

import pytest
from hypothesis import given

from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool
from tests.document.random_documents import documents, lxml_root
from tests.safety.archives import zipped

plain_documents = documents.map(lambda text: text.replace("&sign;", ""))


@given(plain_documents)
def test_counts_agree_with_lxml_and_paths_run(text):
    root = lxml_root(text)
    summary = call_tool("xml_inspect", {"xml": text})["structuredContent"]
    assert sum(summary["elements"].values()) == root.xpath("count(//*)")
    assert sum(entry["count"] for entry in summary["outline"]) == root.xpath("count(//*)")
    assert summary["max_depth"] == 1 + max(
        e.xpath("count(ancestor-or-self::*)") for e in root.iter("*")
    )
    for entry in summary["outline"]:
        assert len(root.xpath(entry["path"], namespaces=summary["prefixes"])) == entry["count"]
        for name in entry["attributes"]:
            assert root.xpath(f"{entry['path']}/@{name}", namespaces=summary["prefixes"])


@given(plain_documents)
def test_check_counts_nodes_as_xpath_does(text):
    nodes = call_tool("xml_check", {"xml": text})["structuredContent"]["nodes"]
    # libxml2's //node() would include the DOCTYPE's comment.
    assert nodes == lxml_root(text).xpath("1 + count(/node() | /*//node() | //@*)")


@pytest.mark.parametrize(
    "text",
    [
        "<r>" + "".join(f"<name{n} a='1'>text</name{n}>" for n in range(5000)) + "</r>",
        "<r>" + "".join(f"<e xmlns='urn:{'u' * 50}{n}'/>" for n in range(5000)) + "</r>",
        "<r " + " ".join(f"attribute{n}='1'" for n in range(5000)) + "/>",
        f"<{'long' * 10_000}/>",
        "<section>" * 256 + "</section>" * 256,
    ],
    ids=["names", "namespaces", "attributes", "long name", "depth"],
)
def test_any_answer_is_short_and_says_what_it_left_out(text):
    result = call_tool("xml_inspect", {"xml": text})
    assert len(result["content"][0]["text"]) < 12_000
    assert len(json.dumps(result["structuredContent"], separators=(",", ":"))) < 12_000
    assert "Left out" in result["structuredContent"]["hints"][0]


def inspect(files, **arguments):
    result = call_tool("xml_inspect", arguments, Host(documents=MemoryStore(files)))
    return result["content"][0]["text"], result["structuredContent"]


def test_an_attribute_shows_its_first_value_that_is_not_empty():
    text, summary = inspect({}, xml='<r><e a="" b=""/><e a="1  2" b=""/><e a="3">x</e></r>')
    assert summary["outline"][1]["attribute_samples"] == {"a": "1 2"}
    assert '/r/e (3) @a="1 2" @b "x"' in text


def test_the_totals_count_what_is_left_out():
    xml = "<r>" + "".join(f"<name{n} a='1'><x b='2'/></name{n}>" for n in range(2000)) + "</r>"
    text, summary = inspect({}, xml=xml)
    shown, left_out = summary["outline"], summary["left_out"]
    assert summary["element_count"] == summary["path_count"] == 4001
    assert len(shown) + left_out["paths"] == 4001
    assert sum(len(entry["attributes"]) for entry in shown) + left_out["attributes"] == 4000
    assert len(summary["elements"]) + left_out["element_names"] == 2002
    assert "Total: 4001 element(s) on 4001 path(s)" in text


def test_many_documents_have_one_outline():
    files = {
        "a.xml": '<r xmlns:p="urn:1"><p:e k="1"/><f/></r>',
        "b.xml": '<r xmlns:p="urn:2"><p:e/><f>x</f><f/></r>',
        "c.xml": "<r><unseen/>",
        "d.xml": "<other/>",
    }
    text, summary = inspect(files, documents="*.xml")
    assert summary["prefixes"] == {"p": "urn:1", "p2": "urn:2"}
    entries = [(e["path"], e["count"], e["documents"]) for e in summary["outline"]]
    assert entries == [
        ("/r", 2, 2), ("/r/p:e", 1, 1), ("/r/f", 3, 2), ("/r/p2:e", 1, 1), ("/other", 1, 1)
    ]  # fmt: skip
    assert (summary["root"], summary["document_count"]) == ("r", 3)
    assert text.startswith("Skipped 1 of 4 documents:\n  c.xml: ")


@pytest.mark.parametrize("source", [{}, {"documents": "**"}], ids=["listing", "merged"])
def test_names_come_in_pages(source):
    files = {f"res/drawable/icon_{number:04}.xml": "<vector/>" for number in range(900)}
    names, offset = [], 0
    while offset is not None:
        text, page = inspect(files, **source, offset=offset)
        names, offset = names + page["documents"], page.get("next_offset")
        assert len(text) < 12_000
        assert page["document_count"] == 900
    assert names == list(files)


def test_the_first_page_of_a_long_listing_shows_what_the_rest_holds():
    names = [f"res/drawable/icon_{number}.xml" for number in range(900)]
    names += [f"res/values-{number}/strings.xml" for number in range(53)]
    text, listing = inspect(dict.fromkeys(names, "<a/>"))
    assert listing["globs"] == {"**/strings.xml": 53, "res/drawable/*.xml": 900}
    assert "**/strings.xml (53)" in text


def test_an_archive_lists_its_xml_members_and_those_that_are_refused():
    members = {"word/document.xml": "<d/>", "a.png": "", "../x": "<x/>", "in.xlsx": zipped({})}
    _, listing = inspect({"r.docx": zipped(members)}, document="r.docx")
    assert listing["documents"] == ["r.docx!/word/document.xml"]
    assert [each["document"] for each in listing["skipped"]] == ["r.docx!/../x", "r.docx!/in.xlsx"]
