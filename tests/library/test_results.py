import pytest

from oxml_mcp import Schema, XmlCollection, parse

DOCUMENT = parse('<r><a id="x">0</a><a id="y"/></r>')
SCHEMA = Schema(
    '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="n" type="int"/></schema>'
)


@pytest.mark.parametrize(
    "xpath",
    [
        "//none",
        "//a",
        "//a[1]",
        "//a[2]",
        "count(//none)",
        "count(//a)",
        "1 = 2",
        "1 = 1",
        "'false'",
        "string(//none)",
        "number('x')",
        "//a[2]/text()",
        "string(//a[1])",
    ],
)
def test_matches_are_true_as_in_xpath(xpath):
    assert bool(DOCUMENT.query(xpath)) is DOCUMENT.query(f"boolean({xpath})")[0]


def test_matches_are_a_sequence():
    found, ids = DOCUMENT.query("//a"), DOCUMENT.query("//a/@id")
    assert (len(found), [node.get("id") for node in found], found[-1].text) == (2, ["x", "y"], "")
    assert ids == ["x", "y"] and "x" in ids and "z" not in ids and set(ids) == {"x", "y"}
    assert DOCUMENT.query("count(//a)") == 2 and DOCUMENT.query("//none") == []
    assert ids != "x" and found != ids
    table = DOCUMENT.query("//a", columns={"id": "@id", "text": "text()"})
    assert (len(table), list(table)) == (2, [["x", "0"], ["y", None]])
    assert not DOCUMENT.query("//none", columns={"id": "@id"})


def test_a_verdict_is_true_only_if_all_is_well():
    report = SCHEMA.validate(parse("<n>x</n>"))
    assert not report and [each.path for each in report] == ["/n"] and len(report) == 1
    assert SCHEMA.validate(parse("<n>1</n>"))
    files = XmlCollection({"good.xml": "<n>1</n>", "bad.xml": "<n>x</n>", "cut.xml": "<n>"})
    assert files.validate(SCHEMA, documents="good.xml") and files.check(["good.xml", "bad.xml"])
    assert not files.check() and not files.validate(SCHEMA, documents=["good.xml", "cut.xml"])
    assert {name: bool(report) for name, report in files.validate(SCHEMA).items()} == {
        "bad.xml": False,
        "good.xml": True,
    }


def test_a_diff_and_an_edit_are_true_if_there_is_a_change():
    same, other = ({"xpath": "//a[1]", "action": "set", "value": value} for value in "01")
    assert not DOCUMENT.edit(same) and not DOCUMENT.diff(DOCUMENT.format())
    assert [change.kind for change in DOCUMENT.diff(DOCUMENT.edit(other).xml)] == ["changed"]
    files = XmlCollection({"a.xml": "<a>0</a>", "b.xml": "<a>1</a>"})
    assert list(files.edit(other)) == ["a.xml"] and not files.edit(same, documents="a.xml")
