import io
import json
from datetime import date, datetime, time, timedelta
from random import Random

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

import oxml_mcp
from tests.inputs.samples import call, hints, refusal, values, workbook, workbook_of_markup

BOOK = workbook({"People": [["Staff"], [], ["Id", "Pay"], ["007", 5]], "Q 1": [["Pay"], [7]]})


def random_value(random):
    moment = datetime(1950, 1, 1) + timedelta(seconds=random.randrange(3 * 10**9))
    numbers = random.randrange(-(10**9), 10**9), random.random() * 10 ** random.randint(-9, 12)
    text = "".join(random.choices('0a <&"é😀\n,', k=6))
    return random.choice([*numbers, moment, moment.date(), moment.time(), text, True, False, None])


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
def test_values_are_those_of_openpyxl(epoch):
    random = Random(epoch.year)
    rows = [[n, *(random_value(random) for _ in "bcde")] for n in range(200)]
    saved = workbook({"Data": [[*"abcde"], *rows]}, epoch=epoch)
    maps = "array { //row ! map:merge(* ! map { name(): string() }) }"
    ours = values("a.xlsx", saved, f"serialize({maps}, map {{ 'method': 'json' }})")
    sheet = openpyxl.load_workbook(io.BytesIO(saved), read_only=True, data_only=True).active
    readers = {
        datetime: datetime.fromisoformat,
        time: time.fromisoformat,
        bool: json.loads,
        int: float,
    }
    for texts, row in zip(json.loads(ours[0]), sheet.iter_rows(2, values_only=True), strict=True):
        theirs = {
            name: value for name, value in zip("abcde", row, strict=True) if value is not None
        }
        read = {name: readers.get(type(v), type(v))(texts[name]) for name, v in theirs.items()}
        assert (read, len(texts)) == (theirs, len(theirs))


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (date(1947, 1, 8), "dd.mm.yyyy", "1947-01-08"),
        (datetime(2026, 1, 2), "yyyy-mm-dd hh:mm", "2026-01-02T00:00:00"),
        (1.5, "[h]:mm", "PT36H0M0S"),
        (501, "00000", "00501"),
        (0.25, "0%", "0.25"),
        (19.99, '#,##0.00 "days"', "19.99"),
        (1e-7, "General", "0.0000001"),
        (1e300, "yyyy", "1" + "0" * 300),
    ],
)
def test_a_numbers_format_says_what_it_is(value, code, text):
    assert values("a.xlsx", workbook({"S": [["v"], [value]]}, {"A2": code}), "//v") == [text]


def test_what_other_programs_write():
    rows = """<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>b</t></is></c></row>
        <row><c><f>1+1</f><v>2</v></c><c t="str"><f>x</f><v>_xD83D__xDE00_</v></c></row>
        <row r="9"><c r="A9" t="e"><v>#N/A</v></c><c r="B9"><f>A2</f></c></row>"""
    strings = "<si><r><t>Un</t></r><r><t>its</t></r><rPh><t>guide</t></rPh></si>"
    saved = workbook_of_markup(rows, strings=strings)
    assert values("a.xlsx", saved, "//Units, //b, //@n") == ["2", "#N/A", "😀", "2", "9"]
    assert "such as in B9" in hints("a.xlsx", saved)


@pytest.mark.parametrize(
    ("name", "pay"),
    [("a.xlsx", "5"), ("a.xlsx!People", "5"), ("a.xlsx!Q 1", "7"), ("a.xlsx!'q 1'", "7")],
)
def test_a_sheet_by_its_name(name, pay):
    assert values(name, BOOK, "//Pay") == [pay]


def test_the_other_sheets_are_named():
    assert '"a.xlsx!Q 1"' in hints("a.xlsx", BOOK)
    assert 'It has "People", "Q 1"' in refusal("a.xlsx!Sheet1", BOOK)


@pytest.mark.parametrize(
    ("documents", "total"),
    [("*.xlsx", "10"), ("*.xlsx!Q 1", "14"), ("a.xlsx!*", "12"), ("**", "0")],
)
def test_many_sheets(documents, total):
    files = {"a.xlsx": BOOK, "b.xlsx": BOOK}
    result = call("xml_query", files, documents=documents, xpath="sum(//Pay)")
    assert result["structuredContent"]["values"] == [total]


def test_the_tools_for_markup_take_its_members_and_refuse_a_sheet():
    checked = call("xml_check", {"a.xlsx": BOOK}, documents="a.xlsx")["structuredContent"]
    assert checked["well_formed"] and checked["document_count"] > 5
    for name in ("a.xlsx", "a.xlsx!People"):
        assert "a.xlsx!/xl/workbook.xml" in refusal(name, BOOK, "xml_format")


def test_the_library_knows_a_workbook_by_its_content(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(BOOK)
    for given, pay in (BOOK, "5"), (tmp_path / "a.xlsx", "5"), (tmp_path / "a.xlsx!Q 1", "7"):
        assert oxml_mcp.parse(given).query("//Pay").values == [pay]
    assert oxml_mcp.XmlCollection(tmp_path / "*.xlsx").query("//Pay").values == ["5"]
