"""Jobs that end in a saved file, each in one call from the official client."""

import csv
import gzip
import json
import zipfile

import docx
import pytest

from oxml_mcp.json_text import encode_json
from oxml_mcp.tools import call_tool, list_tools
from tests.servers import blocking, stdio_client

LATIN = '<?xml version="1.0" encoding="ISO-8859-1"?>\r\n<r><v>é</v></r>\r\n'
REPLACE = [{"xpath": "//w:t", "action": "set", "value_xpath": "replace(., 'Acme', 'Apex')"}]
SET = [{"xpath": "//v", "action": "set", "value": "ü", "optional": True}]
SHEET = """<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:output encoding="ISO-8859-1"/><xsl:template match="/">{}</xsl:template></xsl:stylesheet>"""


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    listed = tmp_path_factory.mktemp("listed")
    rows = "".join(f'<row Id="{n}" Title="a, &quot;{n}&quot;&#10;é"/>' for n in range(30_000))
    (listed / "dump.xml").write_text(f'<rows xmlns="urn:dump">{rows}</rows>', encoding="utf-8")
    letter = docx.Document()
    letter.add_paragraph("Dear Acme & Co,")
    letter.save(listed / "letter.docx")
    (listed / "few/sub").mkdir(parents=True)
    (listed / "few/latin.xml").write_bytes(LATIN.encode("latin-1"))
    (listed / "few/none.xml").write_text("<r/>")
    (listed / "few/sub/packed.xml.gz").write_bytes(gzip.compress(b"<r><v>1</v></r>"))
    return listed


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("results") / "made"


@pytest.fixture(scope="module")
def call(listed, out):
    with blocking(stdio_client("--documents", listed, "--save-to", out)) as ask:

        def call(tool, **arguments):
            result = ask("call_tool", tool, arguments)
            assert not result["isError"], result
            return result["structuredContent"]

        yield call


def files_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_dump_becomes_one_csv_file(call, out):
    columns = {"id": "@Id", "title": "@Title"}
    reply = call("xml_query", document="dump.xml", xpath="//row", columns=columns, save_as="d.csv")
    with open(out / "d.csv", newline="", encoding="utf-8") as file:
        assert list(csv.reader(file)) == [
            ["id", "title"],
            *([str(n), f'a, "{n}"\né'] for n in range(30_000)),
        ]
    size = (out / "d.csv").stat().st_size
    assert (reply["count"], reply["saved"]) == (
        30_000,
        [{"document": "saved/d.csv", "bytes": size}],
    )
    assert len(encode_json(reply)) < 600
    assert call("xml_query", document="saved/d.csv", xpath="count(//row)")["values"] == ["30000"]


@pytest.mark.parametrize(
    "source", [{"document": "letter.docx!/word/document.xml"}, {"documents": "letter.docx"}]
)
def test_a_word_is_replaced_in_a_copy_of_a_docx(call, listed, out, source):
    name = f"{next(iter(source))}/letter.docx"
    (saved,) = call("xml_edit", **source, edits=REPLACE, save_as=name)["saved"]
    assert [each.text for each in docx.Document(out / name).paragraphs] == ["Dear Apex & Co,"]
    old, new = zipfile.ZipFile(listed / "letter.docx"), zipfile.ZipFile(out / name)
    assert old.namelist() == new.namelist()
    assert [n for n in old.namelist() if old.read(n) != new.read(n)] == ["word/document.xml"]
    member = f"{saved['document']}!/word/document.xml"
    assert call("xml_query", document=member, xpath="//w:t")["values"] == ["Dear Apex & Co,"]


@pytest.mark.parametrize(
    ("arguments", "name", "content"),
    [
        ({"xpath": "//v", "limit": 1}, "v.txt", "a,b\n=1+1\n[1]\n"),
        ({"xpath": "//v"}, "v.csv", '"a,b"\n\'=1+1\n[1]\n'),
        ({"xpath": "//v[3], 1.5, map {'k': 1}"}, "v.json", '["[1]",\n1.5,\n{"k":1}]\n'),
        ({"xpath": "//v[1]", "output": "json"}, "one.json", '{"v":"a,b"}\n'),
        ({"xpath": "//v[1]", "columns": {"x": ".", "y": "y"}}, "t.tsv", "x\ty\na,b\t\n"),
        ({"xpath": "//v[1]", "columns": {"x": "."}}, "t.jsonl", '{"x":"a,b"}\n'),
        ({"xpath": "//none", "columns": {"x": "."}}, "empty.csv", "x\n"),
        ({"xpath": "//none"}, "empty.json", "[]\n"),
        ({"xpath": "//v[1]", "output": "xml"}, "v.xml", "<v>a,b</v>\n"),
    ],
)
def test_the_extension_names_the_format(call, out, arguments, name, content):
    call("xml_query", xml="<r><v>a,b</v><v>=1+1</v><v>[1]</v></r>", **arguments, save_as=name)
    assert (out / name).read_text() == content


def test_a_serialized_result_is_saved_as_its_prolog_says(call, out):
    xpath = """declare option output:method 'text'; declare option output:encoding 'ISO-8859-1';
    concat(/r, ',b')"""
    assert call("xml_query", xml="<r>é</r>", xpath=xpath, save_as="own.csv")["preview"] == "é,b"
    assert (out / "own.csv").read_bytes() == b"\xe9,b"


def test_a_copy_of_a_signed_archive_comes_with_a_hint(call, listed):
    with zipfile.ZipFile(listed / "signed.zip", "w") as archive:
        archive.writestr("a.xml", "<v/>")
        archive.writestr("META-INF/A.SF", "")
    reply = call("xml_edit", document="signed.zip!/a.xml", edits=SET, save_as="signed.zip")
    assert "signed" in reply["hints"][0]


def test_edited_files_keep_their_paths_bytes_and_packing(call, out):
    call("xml_edit", documents="few", edits=SET, save_as="edited")
    files = files_in(out / "edited")
    assert gzip.decompress(files.pop("few/sub/packed.xml.gz")) == "<r><v>ü</v></r>".encode()
    assert files == {"few/latin.xml": LATIN.replace("é", "ü").encode("latin-1")}
    assert call("xml_query", documents="**/latin.xml", xpath="//v")["values"] == ["é"]


def test_a_saved_file_is_edited_again(call, out):
    call("xml_format", document="few/sub/packed.xml.gz", indent=1, save_as="f.xml.gz")
    call("xml_edit", document="saved/f.xml.gz", edits=SET, save_as="plain.xml")
    assert (out / "plain.xml").read_text(encoding="utf-8") == "<r>\n <v>ü</v>\n</r>\n"


def test_conversions_are_saved(call, out):
    call("xml_transform", document="dump.xml", direction="xml_to_json", save_as="dump.json")
    assert len(json.loads((out / "dump.json").read_bytes())["rows"]["row"]) == 30_000
    call("xml_transform", value={"a": "é"}, direction="json_to_xml", save_as="a.xml")
    assert call("xml_query", document="saved/a.xml", xpath="/a")["values"] == ["é"]


def test_several_outputs_of_a_stylesheet_go_in_a_folder(call, out):
    copy = SHEET.format('<xsl:copy-of select="."/>')
    call("xml_transform", document="few/latin.xml", stylesheet=copy, save_as="copy.xml")
    assert (out / "copy.xml").read_bytes().rstrip().endswith(b"<r><v>\xe9</v></r>")
    call("xml_transform", documents="few/*.xml", stylesheet=copy, save_as="copies")
    assert files_in(out / "copies").keys() == {"latin.xml", "none.xml"}
    split = SHEET.format('<i/><xsl:result-document href="p/1.xml"><p/></xsl:result-document>')
    reply = call("xml_transform", document="few/none.xml", stylesheet=split, save_as="site")
    names = [each["document"] for each in reply["saved"]]
    assert names == ["saved/site/none.xml", "saved/site/p/1.xml"]
    assert call("xml_query", documents="saved/site", xpath="/*/name()")["values"] == ["i", "p"]


def test_inside_a_listed_folder_a_file_has_its_usual_name(tmp_path):
    with blocking(stdio_client("--documents", tmp_path, "--save-to", tmp_path / "out")) as ask:
        table = {"xml": "<a>1</a>", "xpath": "/a", "columns": {"v": "."}, "save_as": "t.csv"}
        (saved,) = ask("call_tool", "xml_query", table)["structuredContent"]["saved"]
        assert saved["document"] == "out/t.csv"
        for source in ({"document": "out/t.csv"}, {"documents": "**/*.csv"}):
            found = ask("call_tool", "xml_query", {**source, "xpath": "//v"})
            assert found["structuredContent"]["values"] == ["1"]


def test_only_a_host_that_saves_declares_it():
    tools = list_tools(saves=True)
    writers = {tool["name"] for tool in tools if not tool["annotations"]["readOnlyHint"]}
    assert writers == {"xml_query", "xml_transform", "xml_format", "xml_edit"}
    assert writers == {t["name"] for t in tools if "save_as" in t["inputSchema"]["properties"]}
    assert "save_as" not in encode_json(list_tools())
    refusal = call_tool("xml_format", {"xml": "<a/>", "save_as": "a.xml"})
    assert "--save-to" in refusal["content"][0]["text"]
