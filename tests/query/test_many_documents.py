import json

import pytest

from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool

FILES = {
    "b.xml": '<r n="b"><v>2</v><v>3</v></r>',
    "a.xml": '<r n="a"><v>1</v></r>',
    "copy/a.xml": '<r n="a"><v>1</v></r>',
    "bad/cut.xml": "<r><v>100</v>",
    "bad/good.xml": "<r><w><x/></w></r>",
    "ns/new.xml": '<r xmlns="urn:new"><v>1</v></r>',
    "ns/old.xml": "<r><v>2</v></r>",
}
HOST = Host(documents=MemoryStore(FILES), trees=DocumentCache(MIB), compiled=Lru(MIB))


def ask(xpath, documents="*.xml", **more):
    result = call_tool("xml_query", {"xpath": xpath, "documents": documents, **more}, HOST)
    return result.get("structuredContent"), result["content"][0]["text"]


def test_values_come_with_their_documents_in_the_order_of_names():
    data, text = ask("//v, count(//v)", ["b.xml", "a.xml"])
    assert (data["sources"], data["document_count"]) == (["a.xml", "b.xml", "b.xml", None], 2)
    assert text == "a.xml: 1\nb.xml: 2\nb.xml: 3\n3"


@pytest.mark.parametrize(
    ("xpath", "values"),
    [
        ("//v[/r/@n = 'b']", ["2", "3"]),
        ("(//v)[last()]", ["3"]),
        ("collection() ! document-uri()", ["a.xml", "b.xml"]),
        ("count(//v | doc('a.xml')//v | collection('?.xml')//v)", ["3"]),
        ("count(doc('a.xml')//v | doc('copy/a.xml')//v)", ["2"]),
        ("doc-available('a.xml'), doc-available('c.xml')", ["true", "false"]),
    ],
)
def test_the_context_is_all_the_documents(xpath, values):
    data, _ = ask(xpath)
    assert (data["values"], data.get("hints")) == (values, None)


def test_rows_of_nodes_name_their_documents_and_rows_of_maps_do_not():
    data, text = ask("//v", columns={"document": "/r/@n"}, offset=1, limit=1)
    assert (data["rows"], data["sources"], data["next_offset"]) == ([["b"]], ["b.xml"], 2)
    assert text.startswith("_document,document\nb.xml,b\n")
    data, text = ask("map {'total': sum(//v)}", output="table")
    assert ("sources" in data, text) == (False, "total\n6")


@pytest.mark.parametrize(
    ("xpath", "documents"), [("count(//r)", "bad/*"), ("count(collection('bad/*')/r)", None)]
)
def test_a_file_that_cannot_be_read_is_told_first(xpath, documents):
    data, text = ask(xpath, documents)
    assert (data["values"], data["document_count"]) == (["1"], 1)
    assert [each["document"] for each in data["skipped"]] == ["bad/cut.xml"]
    assert text.startswith("Skipped 1 of 2")


@pytest.mark.parametrize("xpath", ["doc('../a.xml')", "doc('/a.xml')", "collection('../*')"])
def test_only_listed_names_are_reached(xpath):
    data, text = ask(xpath)
    assert data is None
    assert "No listed file" in text


@pytest.mark.parametrize(
    ("xpath", "documents", "corrected"),
    [("sum(//v)", "ns/*", ["3"]), ("count(/r/x)", ["a.xml", "bad/good.xml"], ["1"])],
)
def test_hints_look_at_every_document(xpath, documents, corrected):
    (hint,) = ask(xpath, documents, namespaces={})[0]["hints"]
    data, _ = ask(
        documents=documents, **{"namespaces": {}} | json.loads(hint.partition(" Send ")[2])
    )
    assert (data["values"], data.get("hints")) == (corrected, None)


@pytest.mark.parametrize("path", ["/suite/case", "suite/case"])
def test_a_root_that_some_documents_wrap_is_corrected(path):
    files = {"a.xml": "<suite><case/></suite>", "b.xml": "<all><suite><case/></suite></all>"}

    def count(xpath):
        arguments = {"xpath": xpath, "documents": "*.xml"}
        return call_tool("xml_query", arguments, Host(documents=MemoryStore(files)))

    (hint,) = count(f"count({path})")["structuredContent"]["hints"]
    better = json.loads(hint.partition(" Send ")[2])["xpath"]
    assert count(better)["content"][0]["text"] == "2"
    assert count("count(/suite | /all/suite)")["content"][0]["text"] == "2"


def test_a_fault_in_what_doc_reads_names_that_document():
    assert "of bad/cut.xml" in ask("doc('bad/cut.xml')//v")[1]


def test_collection_without_documents_is_no_empty_answer():
    assert call_tool("xml_query", {"xpath": "count(collection()//v)"}, HOST)["isError"]


def test_a_path_from_doc_names_its_document():
    _, text = ask("(doc('a.xml'), doc('b.xml'))/r", [], xml="", document="", output="path")
    assert text == "a.xml: /r (line 1)\nb.xml: /r (line 1)"


@pytest.mark.parametrize(
    "xpath", ["not(//v[. = 3])", "(count(//v) = 1)", "every $v in //v satisfies $v < 2"]
)
def test_a_test_over_many_says_that_they_were_one_context(xpath):
    data, text = ask(xpath)
    assert data["values"] == ["false"] and "The 2 files were one context" in text
    data, _ = ask(**json.loads(data["hints"][0].partition(" Send ")[2]))
    assert (data["values"], data.get("hints")) == (["a.xml"], None)
    assert "hints" not in ask(xpath, "a.xml")[0]
