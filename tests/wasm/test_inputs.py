"""The libraries that read files have all that they import."""

from datetime import date

from tests.inputs.samples import pdf, workbook


def test_a_workbook_and_a_pdf_are_read(engine):
    book = workbook({"S": [["Day"], [date(1947, 1, 8)]]})
    assert engine.ask("query_file", "a.xlsx", book.hex(), "//Day") == "1947-01-08"
    assert engine.ask("query_file", "a.pdf", pdf([("a.xml", b"<a>1</a>")]).hex(), "/a") == "1"
    assert "is encrypted" in engine.ask("query_file", "a.pdf", pdf([], "secret").hex(), "/a")
