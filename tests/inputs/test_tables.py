"""CSV as people save it."""

import csv
import io
from random import Random

import pytest

from oxml_mcp.limits import MIB
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool
from tests.inputs.samples import call, hints, refusal, values

ROWS = "//row ! string-join(* ! (name() || '=' || .), ' ')"
CLEAN = "Id,Full name,Pay\n007,Ann Lee,1.50\n008,Bo,2\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Staff\nas of 2026-01-01\n\n" + CLEAN,
        "Staff,,\nMade by:,Ann,\n,,\n" + CLEAN,
        CLEAN.replace("008", "Id,Full name,Pay\n008"),
        '"Id","Full name","Pay"\n"007","Ann Lee","1.50"\n"008","Bo","2"\n',
    ],
)
def test_each_way_of_saving_gives_the_same_rows(saved):
    saved = saved.encode() if isinstance(saved, str) else saved
    expected = ["Id=007 Full_name=Ann Lee Pay=1.50", "Id=008 Full_name=Bo Pay=2"]
    assert values("a.csv", saved, ROWS) == expected


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a,a,,row\n1,2,3,4", ["a=1 a_2=2 column_C=3 row_2=4"]),
        ("1,2\n3,4", ["column_A=1 column_B=2", "column_A=3 column_B=4"]),
        ("Age,100%\n3,4", ["Age=3 _100=4"]),
        ("Land,2023,2024\nDE,5,6", ["Land=DE _2023=5 _2024=6"]),
        ("Name,Q1,,Q2,\n,In,Out,In,Out\nx,1,2,3,4", ["Name=x Q1_In=1 Q1_Out=2 Q2_In=3 Q2_Out=4"]),
        ("Größe (m²),名前\n1,x", ["Größe_m=1 名前=x"]),
        ("Item;Price\nTea;1,50\nJam;2,25", ["Item=Tea Price=1,50", "Item=Jam Price=2,25"]),
        ('a\tb\n"Al" Lee\t5"', ['a="Al" Lee b=5"']),
        ('a,b\n"<x>&amp;\r\n]]>",\x00', ["a=<x>&amp;\n]]> b=\ufffd"]),
        ("a,b\n", []),
        ("", []),
    ],
)
def test_names_and_values(text, rows):
    assert values("a.csv", text.encode(), ROWS) == rows


def test_a_row_has_its_number_and_the_line_of_the_file():
    rules = """<schema xmlns="http://purl.oclc.org/dsdl/schematron"><pattern>
        <rule context="b"><report test="true()"><value-of select="../@n"/></report></rule>
        </pattern></schema>"""
    files = {"a.csv": b'Title\n\na,b\n"two\nlines",1\n\nx,2\n'}
    found = call("xml_validate", files, document="a.csv", rules=[rules])["structuredContent"]
    assert [(each["message"], each["line"]) for each in found["violations"]] == [("4", 4), ("6", 7)]
    assert values("a.csv", files["a.csv"], "count(/sheet/node())") == ["2"]


def test_hints_place_the_header_the_totals_and_the_notes():
    text = b"Sales\na,b,c\nx,1,1\ny,2,2\nTotal sales,3,3\nUnaudited\n"
    assert 'in row 2, so each <row> has a, b, c. 1 title row(s) above are left out: "Sales"' in (
        said := hints("a.csv", text)
    )
    for advice, left in ("//row[not(@n = (5))]", "3 4 6"), ("//row[@n < 6]", "3 4 5"):
        assert advice in said
        assert values("a.csv", text, f"{advice}/@n") == left.split()


def test_a_row_whose_cells_have_shifted_is_refused():
    text = b"Name,Pay\nAnn,1\nLee, Bo,2\nCy,3\nDi,4\nEd,5\n"
    assert "line 3" in refusal("a.csv", text)
    host = Host(documents=MemoryStore({"a.csv": text}))
    ask = {"document": "a.csv", "xpath": "count(//row)"}
    assert "row 3" in call_tool("xml_query", ask | {"recover": True}, host)["content"][0]["text"]
    assert call_tool("xml_query", ask, host)["isError"]


def test_another_encoding_is_named():
    assert "CSV UTF-8" in refusal("a.csv", "a,b\ncafé,1\n".encode("cp1252"))


@pytest.mark.parametrize("tool", ["xml_format", "xml_check", "xml_edit"])
def test_it_has_no_markup_to_change(tool):
    edits = {"edits": [{"xpath": "//Id", "action": "delete"}]} if tool == "xml_edit" else {}
    assert "is CSV, not XML" in refusal("a.csv", CLEAN.encode(), tool, **edits)


def test_two_tables_are_compared():
    files = {"a.csv": CLEAN, "b.csv": CLEAN.replace("Bo", "Cy").replace(",", ";")}
    result = call("xml_diff", files, document="a.csv", other_document="b.csv")
    (change,) = result["structuredContent"]["changes"]
    assert (change["old"], change["new"]) == ("Bo", "Cy")


def test_one_pass_gives_what_was_written(monkeypatch):
    monkeypatch.setattr("oxml_mcp.inputs.tables.delimited.MIB", 50)
    monkeypatch.setattr("oxml_mcp.inputs.tables.delimited._QUOTING_SAMPLE", 1_000)
    random, saved = Random(1), io.StringIO()
    notes = [
        f"a{''.join(random.choices(',;&é x' + chr(34) + chr(10), k=9))}z" for _ in range(4_000)
    ]
    csv.writer(saved).writerows([("n", "note"), *enumerate(notes)])
    store = MemoryStore({"a.csv": saved.getvalue().encode()}, MIB // 16)

    def ask(xpath):
        arguments = {"document": "a.csv", "xpath": xpath, "max_characters": MIB, "limit": 4_000}
        return call_tool("xml_query", arguments, Host(documents=store))

    assert ask("//row[last()]/following::*")["isError"]  # so it is too large for a tree
    result = ask("//note")["structuredContent"]
    assert result["values"] == notes
    assert "The header is in row 1" in result["hints"][0]
