import pytest

from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host

ORDERS = """<orders shop="s"><order id="o1"><note>a<b/>tail</note>
<line n="1"><sku>x</sku><sku>y</sku></line><line n="2"><sku>z</sku></line></order></orders>"""


@pytest.mark.parametrize(
    ("rows", "clicked", "xpath"),
    [
        ("//line", "z<", "sku"),
        ("//line", "y<", "sku[2]"),
        ("//line[1]", 'n="2"', "@n"),
        ("//line", "o1", "../@id"),
        ("//line", "shop", "../../@shop"),
        ("//line", "tail", "../note/text()[2]"),
        ("//line/@n", "z<", "../sku"),
    ],
)
def test_a_column_leads_from_the_row_to_the_node(page, rows, clicked, xpath):
    page.keep(ORDERS)
    call = page.call("table", xpath=rows)
    column = page.ask("column_at", file="document.xml", offset=ORDERS.index(clicked), call=call)
    assert column["xpath"] == xpath


@pytest.mark.parametrize(
    "ordered",
    [
        ["-2", "9.5", "10", "100"],
        ["1.2.0", "1.9.0", "1.10.0"],
        ["Wed, 01 Jan 2025 00:00:00 GMT", "Sat, 01 Feb 2025 00:00:00 GMT"],
        ["n/a", "9", "10"],
        ["apple", "pear"],
    ],
)
def test_rows_sort_by_value_with_empty_cells_last(page, ordered):
    page.keep("<r><v/>" + "".join(f"<v>{value}</v>" for value in reversed(ordered)) + "</r>")
    for descending, expected in ((False, ordered), (True, ordered[::-1])):
        view = page.run("table", xpath="//v", sort={"column": "value", "descending": descending})
        assert [row["cells"][0] for row in view["rows"]] == [*expected, ""]


@pytest.mark.parametrize(
    ("name", "cells", "expected", "hint"),
    [
        ("version", ["4.13", "4.9"], ["4.9", "4.13"], None),
        ("v", ["10", "n/a", "9"], ["n/a", "9", "10"], "n/a"),
        ("v", ["1,234.5", "20"], ["1,234.5", "20"], "oxml:number(.)"),
    ],
)
def test_a_sort_is_certain_or_says_why_not(page, name, cells, expected, hint):
    page.keep("<r>" + "".join(f"<i><{name}>{cell}</{name}></i>" for cell in cells) + "</r>")
    columns, sort = [{"name": "c", "xpath": name}], {"column": "c", "descending": False}
    view = page.run("table", xpath="//i", columns=columns, sort=sort)
    assert [row["cells"][0] for row in view["rows"]] == expected
    assert hint in str(view["hints"]) if hint else not view["hints"]


@pytest.mark.parametrize(
    ("xpath", "columns"),
    [("//line", []), ("//line", [{"name": "n", "xpath": "@n"}]), ("//line ! map {'n': @n}", [])],
)
def test_the_copied_call_gives_the_table_on_show(page, xpath, columns):
    documents = {"a.xml": ORDERS, "b.xml": ORDERS}
    page.keep(documents)
    shown = [row["cells"][-1] for row in page.run("table", xpath=xpath, columns=columns)["rows"]]
    host = Host(documents=MemoryStore(documents))
    result = page.on_server("table", host=host, xpath=xpath, columns=columns)
    assert len(shown) == 4
    assert [row[-1] for row in result["rows"]] == shown
