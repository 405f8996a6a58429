"""`-i` on archives and compressed files."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest

from oxml_mcp.disk.rewriting import Replacement, replace_files
from oxml_mcp.store import MemoryStore
from tests.safety.archives import zipped

XML = b"<r><v>1</v></r>"


class Unseekable(io.BytesIO):
    """Makes zipfile put each member's sizes after its content, as Java and LibreOffice do."""

    def seek(self, *_):
        raise OSError


def book(stream=io.BytesIO):
    output = stream()
    with zipfile.ZipFile(output, "w") as archive:
        archive.comment = b"kept"
        archive.writestr("mimetype", "application/epub+zip")
        archive.writestr("z/", "")
        archive.writestr("z/M__rz.xml", XML, zipfile.ZIP_DEFLATED)
        archive.writestr("image.png", bytes(range(256)) * 9, zipfile.ZIP_BZIP2)
        archive.writestr("b__.css", "p {}" * 99, zipfile.ZIP_DEFLATED, 1)
        with archive.open("a.xml", "w", force_zip64=True) as member:
            member.write(XML)
    return output.getvalue().replace(b"__", "ä".encode())


def described(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert archive.testzip() is None
    return archive.comment, [
        (each.filename, each.compress_type, each.date_time, each.external_attr)
        + (() if each.filename.endswith(".xml") else (each.compress_size, archive.read(each)))
        for each in archive.infolist()
    ]


@pytest.mark.parametrize("stream", [io.BytesIO, Unseekable])
def test_the_other_members_their_order_and_their_compression_stay(oxml, save, stream):
    path = save("b.epub", original := book(stream))
    assert oxml("edit", "-i", "-s", "//v", "2", "b.epub!/z/März.xml").returncode == 0
    assert described(path.read_bytes()) == described(original)
    assert path.read_bytes()[30:58] == b"mimetypeapplication/epub+zip"
    assert oxml("query", "--together", "//v", "b.epub").out.split() == ["1", "2"]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_format_writes_every_member(oxml, save, jobs):
    path = save("b.epub", original := book())
    assert oxml("format", "-i", "-j", jobs, "*.epub").returncode == 0
    assert described(path.read_bytes()) == described(original)
    assert oxml("format", "--check", "b.epub").returncode == 0


def test_word_and_excel_files_still_open(oxml):
    document, workbook = docx.Document(), openpyxl.Workbook()
    document.add_paragraph("Fix teh ").add_run("word"), document.save("r.docx")
    workbook.active.append(["teh", 3]), workbook.save("b.xlsx")
    edit = "-s", "//*:t[contains(., 'teh')]", "replace(., 'teh', 'the')", "-x"
    assert oxml("edit", "-i", *edit, "r.docx!/word/document.xml", "b.xlsx").returncode == 0
    assert oxml("format", "-i", "r.docx!/word/document.xml", "b.xlsx").returncode == 0
    assert [each.text for each in docx.Document("r.docx").paragraphs] == ["Fix the word"]
    assert list(openpyxl.load_workbook("b.xlsx").active.values) == [("the", 3)]


def test_one_bad_member_leaves_the_archive_as_it_was(oxml, save):
    path = save("z.zip", original := zipped({"a.xml": XML, "b.xml": "<r>", "c.xml": XML}))
    for command in (["format"], ["edit", "-s", "//v", "2"]):
        assert oxml(*command, "-i", "z.zip").returncode
        assert (path.read_bytes(), os.listdir()) == (original, ["z.zip"])


@pytest.mark.parametrize("signature", ["META-INF/KEY.SF", "_xmlsignatures/sig1.xml"])
def test_a_signed_archive_needs_force(oxml, save, signature):
    save("z.zip", zipped({"a.xml": XML, signature: "<s/>"}))
    command = "edit", "-i", "-s", "//v", "2", "z.zip!/a.xml"
    assert "signed" in oxml(*command).err
    assert oxml("query", "//v", "z.zip!/a.xml").out == "1\n"
    assert oxml(*command, "--force").returncode == 0


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.xml.gz", gzip), ("a.xml.bz2", bz2), ("a.xml.xz", lzma), ("a.svgz", gzip)],
)
def test_a_compressed_file_stays_so(oxml, save, name, codec):
    path = save(name, codec.compress(XML))
    assert oxml("edit", "-i", "-s", "//v", "2", name).returncode == 0
    assert oxml("format", "-i", name).returncode == 0
    assert codec.decompress(path.read_bytes()) == b"<r>\n  <v>2</v>\n</r>\n"


def test_a_member_that_changed_meanwhile_is_not_overwritten(save):
    save("z.zip", original := zipped({"a.xml": "<theirs/>"}))
    with pytest.raises(OSError, match="changed after it was read"):
        replace_files([Replacement("z.zip!/a.xml", XML, b"<ours/>")])
    assert Path("z.zip").read_bytes() == original


def test_a_store_gives_the_files_that_would_hold_new_contents():
    store = MemoryStore({"b.epub": book(), "a.gz": gzip.compress(XML), "p.xml": XML})
    new = dict.fromkeys(["b.epub!/a.xml", "b.epub!/z/März.xml", "a.gz", "p.xml"], b"<n/>")
    saved = MemoryStore(store.repacked(new))
    assert saved.names() == store.names()
    assert {name: saved.read_bytes(name) for name in new} == new
