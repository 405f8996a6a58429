import csv
import io
import random

import pytest

from oxml_mcp.query.csv_text import CsvWriter, could_run, write_csv


@pytest.mark.parametrize(
    "cell",
    [
        *("+44 20 7946", "+1 (555) 0100", "@string/name", "@+id/title", "-Xmx1g", "--verbose"),
        *("-12.50 EUR", "-5", "+1e-3", "-", "- item", "-Dfoo=bar", "a=1", "x; y"),
    ],
)
def test_what_cannot_run_is_left_as_it_is(cell):
    writer = CsvWriter()
    assert writer.rows([[cell, cell]]) == f"{cell},{cell}\n" and not writer.hints()


@pytest.mark.parametrize(
    "cell",
    [
        *("=1+1", " =A1", "＝1", "=name", "-2+3", "+A1", "@A1", "-$B$2", "+1-555-0100"),
        *("@SUM(1)", "+sum (1)", "-LOG10(2)", "-cmd|' /C calc'!x", "+Sheet!name", "-=1"),
    ],
)
def test_what_could_run_is_guarded_and_counted(cell):
    writer = CsvWriter()
    assert writer.rows([[cell, "a", cell]]) == f"'{cell},a,'{cell}\n"
    assert "2 cell(s)" in writer.hints()[0]


def test_no_formula_appears_where_a_spreadsheet_splits_elsewhere():
    assert write_csv([["a;=1+1", "b"], ["b", "a;=1+1"]]) == '"a;=1+1",b\nb,"a;=1+1"\n'
    assert write_csv([["b", "a;=1+1;"]]) == 'b,"a;\'=1+1;"\n'
    assert write_csv([["b", "a;=f()&", ","]]) == 'b,"a;\'=f()&",","\n'
    assert CsvWriter(";").rows([["a,=1+1", "1,5", "a;b"]]) == '"a,=1+1";1,5;"a;b"\n'


def test_the_mark_comes_before_the_header():
    assert CsvWriter("\t", mark=True).header(["é", "b"]) == "\ufeffé\tb\n"


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_random_rows_are_read_back(delimiter):
    chance, pieces = random.Random(delimiter), [*',;\t|"\n =+-@(', "1", "a", "A1", "1.5"]
    for _ in range(2000):
        row = ["".join(chance.choices(pieces, k=chance.randint(0, 4))) for _ in range(3)]
        writer = CsvWriter(delimiter)
        (read,) = csv.reader(io.StringIO(writer.rows([row]), newline=""), delimiter=delimiter)
        assert [cell.replace("'", "") for cell in read] == row
        assert not any(map(could_run, read)), row
        assert writer.guarded == sum("'" in cell for cell in read)


@pytest.mark.parametrize("delimiter", ",;|\t")
def test_a_row_that_seems_to_need_no_guard_needs_none(delimiter):
    chance, writer = random.Random(delimiter), CsvWriter(delimiter)
    parts = [*'-+1.,;| \t=@a("\n', "A1", "-1"]
    for _ in range(3_000):
        row = ["".join(chance.choices(parts, k=chance.randrange(5))) for _ in range(2)]
        assert writer.rows([row]) == writer._line(row) + "\n"
