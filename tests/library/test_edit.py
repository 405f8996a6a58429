"""The library's edit and diff."""

import pytest

import oxml_mcp
from oxml_mcp import Edit


def test_bytes_come_back_as_they_were_saved():
    document = oxml_mcp.parse("<r>\r\n<v>1</v></r>".encode("utf-16"))
    edited = document.edit(
        [Edit("//v", "set", "é"), {"xpath": "//v", "action": "rename", "value": "w"}]
    )
    assert edited.to_bytes() == "<r>\r\n<w>é</w></r>".encode("utf-16")
    assert edited.changes == 2
    assert document.query("//v").values == ["1"]


def test_a_refusal_is_raised():
    with pytest.raises(oxml_mcp.EditError, match="root element"):
        oxml_mcp.parse("<r/>").edit(Edit("/r", "delete"))


def test_a_collection_gives_the_changed_documents():
    collection = oxml_mcp.XmlCollection({"a.xml": "<r><v>1</v></r>\n", "b.xml": b"<r/>"})
    edited = collection.edit(Edit("//v", "delete"))
    assert {name: each.xml for name, each in edited.documents.items()} == {"a.xml": "<r></r>\n"}
    assert edited.patch.endswith("-<r><v>1</v></r>\n+<r></r>\n")


def test_diff():
    old, new = oxml_mcp.parse("<r a='1' b='1'/>"), oxml_mcp.parse("<r a='2' b='2'/>")
    diff = old.diff(new, ignore="//@b")
    assert not diff.equal and old.diff(old).equal
    assert [(each.kind, each.path, each.new) for each in diff.changes] == [
        ("changed", "/r/@a", "2")
    ]
    assert str(diff) == '1 change:\nchanged /r/@a (line 1): "1" → "2"'
