import re

import pytest

from oxml_mcp.operations.paging import Page
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool, error_result
from oxml_mcp.tools.answer import Answer, Entry, Listing

XSD = """<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="r"><complexType><sequence>
<element name="n" type="int" maxOccurs="unbounded"/></sequence></complexType></element></schema>"""
BAD = [f"bad{number:03}" for number in range(279)]
ONE = {"xml": f"<r>{''.join(f'<n>{value}</n>' for value in BAD)}</r>", "xsd": XSD}
FILES = {f"{'folder/' * 9}{number}.xml": f"<r><n>{v}</n></r>" for number, v in enumerate(BAD)}
BROKEN = {f"{'folder/' * 9}{value}.xml": "<r>" for value in BAD}


@pytest.mark.parametrize(
    ("tool", "arguments", "files"),
    [
        ("xml_validate", ONE, {}),
        ("xml_validate", ONE | {"max_characters": 1_000_000}, {}),
        ("xml_validate", {"documents": "**", "xsd": XSD}, FILES | {"x" * 250 + ".xml": "<"}),
        ("xml_check", {"documents": "**"}, BROKEN),
    ],
)
def test_an_errors_text_is_short_and_its_pages_skip_no_finding(tool, arguments, files):
    host, offset, in_text = Host(documents=MemoryStore(files)), 0, []
    while offset is not None:
        result = call_tool(tool, arguments | {"offset": offset}, host)
        text, data = result["content"][0]["text"], result["structuredContent"]
        assert result["isError"] and len(text) <= 10_000
        shown = re.findall(r"bad\d+", text)
        in_text += shown
        more = re.search(r"`offset`: (\d+)", text)
        if "max_characters" in arguments:
            assert len(data["violations"]) == len(BAD) - offset
        else:
            assert shown == re.findall(r"bad\d+", str(data.get("violations") or data["failures"]))
            assert data.get("next_offset") == (more and int(more[1]))
        offset = more and int(more[1])
    assert sorted(in_text) == BAD


def test_long_findings_and_hints_are_cut_in_the_text_alone():
    entries = [Entry(number, "word " * 4_000 + "end") for number in range(2)]
    answer = Answer("Not valid.", {}, True, Listing("violations", Page(entries, 0, 2)))
    lines, data = answer.finished(["hint " * 4_000])
    assert len("\n".join(lines)) <= 10_000 and lines[1].endswith("word end")
    assert data == {"violations": [0], "next_offset": 1, "hints": ["hint " * 4_000]}


def test_a_long_message_keeps_its_advice():
    text = error_result("Cause. " + "x" * 50_000 + " Send less.")["content"][0]["text"]
    assert len(text) <= 10_000 and text.startswith("Cause.") and text.endswith("Send less.")
