"""Each is refused with its cause, under a cap on processor time and on memory."""

import io
import sys
import zlib

import pypdf
import pytest
from pypdf.generic import NameObject

from oxml_mcp.limits import MIB
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool
from tests.inputs.samples import pdf, workbook_of_markup

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux")

LIMIT = 8 * MIB
VALUE = "<c><v>1</v></c>"
SHARED = '<c t="s"><v>0</v></c>'


def pdf_of_streams(count, size, layers):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([])))
    packed = b"<a>" + b" " * size
    for _ in range(layers):
        packed = zlib.compress(packed, 1)
    for number in range(count):
        stream = writer.add_attachment(f"{number}.xml", packed).pdf_object["/EF"]["/F"]
        stream[NameObject("/Filter")] = pypdf.generic.ArrayObject(
            [NameObject("/FlateDecode")] * layers
        )
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def rows(template, count):
    return workbook_of_markup("".join(template.format(n) for n in range(1, count + 1)))


BAD = {
    "a bomb in a PDF": ("a.pdf", lambda: pdf_of_streams(1, 4 * LIMIT, 2), "compression bomb"),
    "many parts of a PDF": ("a.pdf", lambda: pdf_of_streams(500, MIB, 1), "compression bomb"),
    "a bomb in a workbook": ("a.xlsx", lambda: workbook_of_markup(" " * 2 * LIMIT), "bomb"),
    "one long text in many cells": (
        "a.xlsx",
        lambda: workbook_of_markup(f"<row>{SHARED * 9_000}</row>", f"<si><t>{'x' * MIB}</t></si>"),
        "more than the limit",
    ),
    "a billion empty cells": (
        "a.xlsx",
        lambda: rows('<row><c r="XFD{}"><v>1</v></c></row>', 70_000),
        "empty cells",
    ),
    "a row past the last": (
        "a.xlsx",
        lambda: rows(f'<row r="{10**9}">{VALUE}</row>', 1),
        "wrong place",
    ),
    "entities in a workbook": ("a.xlsx", lambda: workbook_of_markup("&a;"), "xl/worksheet.xml"),
    "a workbook with a password": ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0" + bytes(999), "encrypted"),
    "a table that is too wide": ("a.csv", lambda: b"a," * 20_000, "columns"),
    "HTML nested past the limit": ("a.html", lambda: b"<div>" * (MIB // 2), "depth limit"),
    "formatting nested past the limit": ("a.html", lambda: b"<b><i>" * MIB, "depth limit"),
    "formatting that is opened anew in each paragraph": (
        "a.html",
        lambda: ("<p>" + "".join(f"<b id={n}>" for n in range(200)) + "<p>x" * 20_000).encode(),
        "elements",
    ),
    "XML nested past the limit": ("a.xml", lambda: b"<a>&" * 20_000, "depth limit"),
}


@pytest.mark.parametrize("kind", BAD)
def test_it_is_refused(kind):
    from tests.safety.capped import run_capped

    name, make, cause = BAD[kind]

    def check(content):
        host = Host(documents=MemoryStore({name: content}, LIMIT))
        result = call_tool("xml_query", {"document": name, "xpath": "count(//*)"}, host)
        assert result["isError"] and cause in result["content"][0]["text"], result

    assert run_capped(check, make(), seconds=5) == 0
