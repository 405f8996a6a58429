import io

import pypdf
import pytest
from pypdf.generic import DictionaryObject, NameObject

from tests.inputs.samples import call, pdf, refusal, values

ONE = pdf([("logo.png", b"\x89PNG"), ("C:\\out\\invoice.xml", "<a>é</a>".encode("utf-16"))])
TWO = pdf([("a.xml", b"<a>1</a>"), ("a.xml", b"<a>1</a>"), ("a.xml", b"<a>2</a>")])


@pytest.mark.parametrize("name", ["a.pdf", "a.pdf!/invoice.xml", "download"])
def test_its_one_xml_attachment(name):
    assert values(name, ONE, "/a") == ["é"]


def test_of_several_one_must_be_named():
    assert '2 XML attachments: "a.pdf!/2-a.xml", "a.pdf!/a.xml"' in refusal("a.pdf", TWO)
    assert values("a.pdf!/2-a.xml", TWO, "/a") == ["2"]


def test_a_file_that_is_pinned_to_a_page():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(ONE))
    file = next(each.pdf_object for each in writer.attachment_list if "invoice" in each.name)
    note = {NameObject("/Subtype"): NameObject("/FileAttachment"), NameObject("/FS"): file}
    writer.add_annotation(0, DictionaryObject(note))
    del writer.root_object["/Names"]
    writer.write(saved := io.BytesIO())
    assert values("a.pdf", saved.getvalue(), "name(/*)") == ["a"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf([]), "no XML attachment"),
        (pdf([("a.xml", b"<a/>")], password="secret"), "is encrypted"),
        (ONE[:200], "cut off or damaged"),
    ],
    ids=["plain", "encrypted", "cut"],
)
def test_one_that_gives_no_xml_is_skipped_with_the_cause(content, cause):
    assert cause in refusal("a.pdf", content)
    result = call("xml_query", {"a.pdf": content, "b.pdf": TWO}, documents="*.pdf", xpath="sum(/a)")
    (skipped,) = result["structuredContent"]["skipped"]
    assert (result["structuredContent"]["values"], skipped["document"]) == (["3"], "a.pdf")
