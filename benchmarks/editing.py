"""xml_edit and xml_diff against a first query, beside xmldiff, and as the input grows.

Every call parses its input afresh. Times are processor time in this process.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from xmldiff.main import diff_texts

from benchmarks import report, timing
from benchmarks.documents import SHAPES
from oxml_mcp.tools import call_tool

_MB = 1_000_000
_SECONDS = 1.5
_XMLDIFF_SIZE = 30_000
#: For each shape: its attribute that identifies a part, and 10,000 values in 1 MB.
_TARGETS = {
    "records": ("id", "//price | //stock | //tag"),
    "deep": ("code", "//@code | //@kind"),
    "prose": ("id", "//em | //b | //@href"),
    "orders": ("id", "//@quantity | //@price | //@sku"),
}
_OTHER_ACTIONS = {
    "delete": {"value": ""},
    "set_attribute": {"name": "a"},
    "after": {"value": "<new/>"},
}
Work = Callable[[], dict[str, Any]]


def _call(tool: str, **arguments: Any) -> Work:
    def work() -> dict[str, Any]:
        result = call_tool(tool, arguments)
        assert not result["isError"], result["content"]
        return dict(result["structuredContent"])

    return work


def _query(xml: str, shape: str) -> Work:
    return _call("xml_query", xml=xml, xpath=f"(//@{_TARGETS[shape][0]})[100]")


def _one_edit(xml: str, shape: str) -> Work:
    edit = {"xpath": f"(//@{_TARGETS[shape][0]})[100]", "action": "set", "value": "new"}
    return _call("xml_edit", xml=xml, edits=[edit])


def _many_edits(xml: str, shape: str, count: int = 10_000, **fields: str) -> Work:
    xpath = f"({_TARGETS[shape][1]})[position() <= {count}]"
    edit = {"xpath": xpath, "action": "set", "value": "new", "expect": count, **fields}
    return _call("xml_edit", xml=xml, edits=[edit])


def _with_few_changes(xml: str) -> str:
    """Five texts, spread through the document."""
    texts = list(re.finditer(r"(?<=>)\w(?=[^<]*</)", xml))
    for text in texts[len(texts) // 10 :: len(texts) // 5][:5]:
        xml = f"{xml[: text.start()]}X{xml[text.end() :]}"
    return xml


def _few_changes(xml: str, _: str = "") -> Work:
    work = _call("xml_diff", xml=xml, other_xml=_with_few_changes(xml))
    assert work()["change_count"] == 5
    return work


def _reformatted(xml: str, _: str = "") -> Work:
    other = _call("xml_format", xml=_with_few_changes(xml), indent=1)()["xml"]
    work = _call("xml_diff", xml=xml, other_xml=other)
    assert work()["change_count"] == 5
    return work


def _reversed(count: int, record: str) -> Work:
    records = [record.format(number) for number in range(count)]
    xml, other = (f"<r>{''.join(each)}</r>" for each in (records, records[::-1]))
    # A page of one change, since a full page would be most of the smaller input's time.
    work = _call("xml_diff", xml=xml, other_xml=other, max_characters=1)
    assert work()["change_count"] == count - 1
    return work


def _rows() -> Iterator[tuple[str, str, Work, Work, float | None]]:
    for name, shape in SHAPES.items():
        xml = shape.document(_MB)
        query = _query(xml, name)
        yield f"One edit, {name}", "first query", _one_edit(xml, name), query, 3
        yield f"10,000 nodes edited, {name}", "first query", _many_edits(xml, name), query, 5
        yield f"Diff, 5 changes, {name}", "first query", _few_changes(xml), query, 4
        yield f"The same, reformatted, {name}", "first query", _reformatted(xml), query, None

    records = SHAPES["records"].document
    small = records(_XMLDIFF_SIZE)
    texts = small.encode(), _with_few_changes(small).encode()
    yield "Diff, 30 KB", "xmldiff", _few_changes(small), lambda: {"": diff_texts(*texts)}, None

    tenth, whole = records(_MB // 5), records(2 * _MB)
    xml = records(_MB)
    for action, fields in _OTHER_ACTIONS.items():
        work = _many_edits(xml, "records", action=action, **fields)
        yield f"10,000 nodes, {action}, records", "first query", work, _query(xml, "records"), 5
    for label, work in (("One edit", _one_edit), ("Diff", _few_changes)):
        yield f"{label}, 2 MB", "200 KB", work(whole, "records"), work(tenth, "records"), 12
    many = _many_edits(whole, "records", 20_000), _many_edits(tenth, "records", 2_000)
    yield "20,000 nodes edited, 2 MB", "2,000, 200 KB", *many, 12
    for label, record in (("keyed", '<a id="{}"><v>1</v></a>'), ("plain", "<a><v>{}</v></a>")):
        sizes = _reversed(10_000, record), _reversed(1_000, record)
        yield f"10,000 {label} siblings reversed", "1,000", *sizes, 12


def main() -> None:
    print(report.machine())
    table = []
    for label, peer, ours, theirs, target in _rows():
        contest = timing.Contest(
            label, lambda _, work=ours: work(), lambda _, work=theirs: work(), lambda *_: True
        )
        outcome = timing.run(contest, _SECONDS, cpu=True)
        times = [f"{seconds * 1000:.1f} ms" for seconds in (outcome.ours, outcome.peer)]
        verdict = [str(target), report.verdict(outcome.ratio <= target)] if target else ["", ""]
        table.append([label, times[0], peer, times[1], f"{outcome.ratio:.3g}", *verdict])
    report.table(["Work", "Time", "Against", "Its time", "Ratio", "At most", "Target"], table)


if __name__ == "__main__":
    main()
