import json

import pytest
from hypothesis import given

from oxml_mcp.tools import call_tool
from tests.document.random_documents import documents, lxml_root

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
