"""Each job in one call from the official client, with no `namespaces`."""

from datetime import date

import pytest

from tests.inputs.samples import EXPORTS, pdf, workbook
from tests.outside_data import REAL, needs_real
from tests.servers import blocking, stdio_client

PEOPLE = [["Staff"], [], ["Name", "Date of birth", "Pay"], ["Ann", date(1947, 1, 8), 10.1]]
FILES = {
    **{name: text.encode() for name, text in EXPORTS.items()},
    "page.html": b"<!doctype html><p>See <a href=/a>one<br><a href='b?x=1&y=2'>two",
    "book.xlsx": workbook({"Cover": [["Draft"]], "People": [*PEOPLE, ["Bo", None, 0.2]]}),
    "people.csv": b"Id;Pay\r\n007;3\r\n",
    "invoice.pdf": pdf([("invoice.xml", b'<i xmlns="urn:i"><total>5</total></i>')]),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listed")
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def query(folder):
    real = ["--documents", REAL / "pdf"] if REAL.is_dir() else []
    with blocking(stdio_client("--documents", folder, *real, "--include", "*.csv")) as ask:

        def query(document, xpath):
            result = ask("call_tool", "xml_query", {"document": document, "xpath": xpath})
            assert not result["isError"], result["content"][0]["text"]
            return result["structuredContent"]["values"]

        yield query


@pytest.mark.parametrize(
    ("document", "xpath", "expected"),
    [
        ("page.html", "//a/@href", ["/a", "b?x=1&y=2"]),
        ("invoice.pdf", "/i/total", ["5"]),
        ("book.xlsx!People", "sum(//Pay), //Date_of_birth", ["10.3", "1947-01-08"]),
        ("people.csv", "//row[Pay = 3]/Id", ["007"]),
        ("sms.xml", "//sms/@body", ["On my way 😀", "ok"]),
        ("export.xml", "sum(//Record[@type = 'StepCount']/@value)", ["500"]),
        (
            "blog.xml",
            "//title, //content:encoded",
            ["Cafés & bars", "<p>Pasted text & more&nbsp;</p>"],
        ),
        ("patents.xml", "//invention-title", ["Hinge", "Valve", "Lamp"]),
    ],
)
def test_one_call(query, document, xpath, expected):
    assert query(document, xpath) == query(document, xpath) == expected


@needs_real
def test_the_total_of_a_real_invoice(query):
    assert query("factur-x.pdf", "//ram:GrandTotalAmount") == ["529.87"]


def test_a_workbook_that_is_saved_again_is_read_again(query, folder):
    for pay in (1, 20):
        (folder / "new.xlsx").write_bytes(workbook({"S": [["Pay"], [pay]]}))
        assert query("new.xlsx", "//Pay") == query("new.xlsx!S", "//Pay") == [str(pay)]
