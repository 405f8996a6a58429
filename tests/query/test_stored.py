"""A large file gives the answer of its whole tree."""

import pytest

from oxml_mcp.document import sections
from oxml_mcp.store import MemoryStore
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.tools import Host, call_tool

XI = 'xmlns:xi="http://www.w3.org/2001/XInclude"'


@pytest.mark.parametrize("href", ["", 'href=""', 'href="./big.xml"'])
def test_an_include_of_another_part_of_the_file(monkeypatch, href):
    monkeypatch.setattr(sections, "SECTION_CHARACTERS", 100)
    monkeypatch.setattr(StoredDocument.__init__, "__defaults__", (0,))
    include = f'<xi:include {href} xpointer="element(/1/1)"/>'
    text = f"<r {XI}><v>1000</v>{'<v>1</v>' * 500}{include}</r>"
    host = Host(documents=MemoryStore({"big.xml": text.encode()}))
    result = call_tool("xml_query", {"document": "big.xml", "xpath": "sum(//v)"}, host)
    assert result["structuredContent"]["values"] == ["2500"]
