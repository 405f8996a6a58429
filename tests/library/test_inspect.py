import gzip

import oxml_mcp


def test_a_collection_is_checked_and_inspected(tmp_path):
    large = tmp_path / "large.xml"
    large.write_text("<a>" + "<b>some text</b>" * 70_000 + "</a>")
    files = {"a.xml": '<a n="1"/>', "broken.xml.gz": gzip.compress(b"<a>\n</b>"), "c.xml": large}
    collection = oxml_mcp.XmlCollection(files, max_document_mib=1)

    verdict = collection.check()
    assert [(each["document"], each["line"]) for each in verdict["failures"]] == [
        ("broken.xml.gz", 2)
    ]
    assert (verdict["well_formed"], verdict["document_count"]) == (False, 3)
    assert collection.check("*.xml")["well_formed"]

    summary = collection.inspect()
    assert summary["elements"] == {"a": 2, "b": 70_000}
    assert [each["document"] for each in summary["skipped"]] == ["broken.xml.gz"]
