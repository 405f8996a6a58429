import gzip

from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool

FILES = {
    "a.xml": b"<a/>",
    "b.xml": b"<a>\n<b></a>",
    "c.xml.gz": gzip.compress(b"<a/>"),
    "d.xml": b"<a>caf\xe9</a>",
    "e.xml.gz": gzip.compress(b"<a/>")[:-2],
}


def check(files=FILES, **arguments):
    result = call_tool("xml_check", arguments, Host(documents=MemoryStore(files)))
    return result["content"][0]["text"].split("\n"), result["structuredContent"], result["isError"]


def test_the_files_that_fail_are_reported_and_the_rest_counted():
    lines, data, is_error = check(documents="*")
    places = [(each["document"], each["line"], each["column"]) for each in data["failures"]]
    assert places == [("b.xml", 2, 4), ("d.xml", 1, 7)]
    assert [each["document"] for each in data["skipped"]] == ["e.xml.gz"]
    assert (data["well_formed"], data["document_count"], is_error) == (False, 4, True)
    assert lines[0].startswith("Skipped 1 of 5 documents")
    assert lines[2] == "2 of 4 documents are not well-formed, and 2 are."
    assert lines[3].startswith("b.xml: line 2, column 4: the end tag </a>")


def test_the_verdict_is_true_only_if_every_file_was_checked():
    lines, data, _ = check(documents=["a.xml", "c.*"])
    assert (lines, data["well_formed"]) == (["All 2 document(s) are well-formed."], True)
    assert not check(documents=["a.xml", "e.*"])[1]["well_formed"]


def test_failures_come_in_pages():
    files = {f"{number:03}.xml": b"<a>" for number in range(150)}
    _, first, _ = check(files, documents="*")
    _, rest, _ = check(files, documents="*", offset=first["next_offset"])
    assert [each["document"] for each in first["failures"] + rest["failures"]] == list(files)
    assert first["failure_count"] == 150
