"""xml_edit and xml_diff on listed files and handles, through the official client."""

import codecs
import gzip
import shutil
import subprocess
from contextlib import suppress

import pytest

from tests.outside_data import REAL, needs_real
from tests.servers import COMMAND, blocking, stdio_client

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

POM = {"": "http://maven.apache.org/POM/4.0.0"}
SAVED_AS = {
    "plain": lambda data: data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "mark": lambda data: codecs.BOM_UTF8 + data,
    "unended": bytes.rstrip,
    "utf16": lambda data: data.decode().encode("utf-16"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("listed")


@pytest.fixture(scope="module")
def call(folder):
    (folder / "small").mkdir()
    (folder / "small" / "a.xml").write_text("<r><v>1</v></r>")
    (folder / "small" / "b.xml").write_text("<r><v>2</v><v>3</v></r>")
    (folder / "small" / "broken.xml").write_text("<r>")
    (folder / "packed.xml.gz").write_bytes(gzip.compress(b"<r/>"))
    for style, save in SAVED_AS.items():
        for original in REAL.glob("gson/**/pom.xml"):
            copy = folder / style / original.relative_to(REAL)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(save(original.read_bytes()))
    with blocking(stdio_client("--documents", folder)) as ask:
        yield lambda tool, **arguments: ask("call_tool", tool, arguments)


def edit(xpath, value, **more):
    return [{"xpath": xpath, "action": "set", "value": value, **more}]


@needs_real
@pytest.mark.parametrize("style", SAVED_AS)
def test_one_call_bumps_a_dependency_in_every_module(call, folder, style):
    edits = edit("//dependency[artifactId='gson']/version", "9.9", expect=6)
    result = call("xml_edit", documents=f"{style}/**/pom.xml", namespaces=POM, edits=edits)
    assert result["content"][0]["text"].startswith("Changed 6 nodes in 6 of 8 documents.")
    patch = result["structuredContent"]["patch"].encode()
    git = ["git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"]
    subprocess.run(git, input=patch, cwd=folder, check=True)
    for original in REAL.glob("gson/**/pom.xml"):
        lines = original.read_bytes().splitlines(keepends=True)
        for number, line in enumerate(lines):
            if b"<artifactId>gson<" in line and b"<dependency>" in lines[number - 2]:
                indentation = lines[number + 1].partition(b"<version>")[0]
                lines[number + 1] = indentation + b"<version>9.9</version>\n"
        saved = (folder / style / original.relative_to(REAL)).read_bytes()
        assert saved == SAVED_AS[style](b"".join(lines))


@needs_real
def test_one_attribute_of_a_layout_is_two_lines(call):
    result = call(
        "xml_edit",
        xml=(REAL / "android" / "layout.xml").read_text(encoding="utf-8"),
        namespaces={"a": "http://schemas.android.com/apk/res/android"},
        edits=edit("/*/@a:layout_width", "wrap_content"),
    )
    lines = result["structuredContent"]["patch"].splitlines()[2:]
    assert [line for line in lines if line[0] in "+-"] == [
        '-    android:layout_width="match_parent"',
        '+    android:layout_width="wrap_content"',
    ]


def test_documents_are_one_context_and_a_bad_one_is_skipped(call):
    result = call("xml_edit", documents="small", edits=edit("(//v)[2]", "x"))
    data = result["structuredContent"]
    assert (data["changes"], data["document_count"]) == (1, 2)
    assert [each["document"] for each in data["skipped"]] == ["small/broken.xml"]
    assert data["patch"].startswith("--- a/small/b.xml")

    refused = call("xml_edit", documents="small", edits=edit("//v", "x", expect=4))
    assert refused["isError"] and "small/broken.xml" in refused["content"][0]["text"]


def test_the_result_is_a_handle_to_compare_and_the_file_stays(call, folder):
    edited = call("xml_edit", document="small/a.xml", edits=edit("//v", "2"))["structuredContent"]
    assert "xml" not in edited
    result = call("xml_diff", document="small/a.xml", other_document=edited["document"])
    assert result["content"][0]["text"] == '1 change:\nchanged /r/v (line 1): "1" → "2"'
    assert (folder / "small" / "a.xml").read_text() == "<r><v>1</v></r>"

    again = call("xml_edit", documents=[edited["document"]], edits=edit("//v", "3"))
    [handle] = again["structuredContent"]["handles"].values()
    assert call("xml_query", document=handle, xpath="//v")["structuredContent"]["values"] == ["3"]


def test_a_packed_file_gets_a_hint(call):
    result = call("xml_edit", document="packed.xml.gz", edits=edit("/r", "1"))
    assert "is packed" in result["structuredContent"]["hints"][0]


@pytest.mark.parametrize("host", ["server", "command"])
def test_a_patch_applies_below_the_top_of_a_repository_and_through_links(tmp_path, host):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    folder = tmp_path / "module"
    folder.mkdir()
    codecs_by_name = {"plain.xml": "utf-8", "wide.xml": "utf-16"}
    for name, codec in codecs_by_name.items():
        (folder / name).write_bytes("<r>1</r>".encode(codec))
    with suppress(OSError):  # Windows may not allow it
        (folder / "to-plain.xml").symlink_to("plain.xml")
    if host == "server":
        with blocking(stdio_client("--documents", folder)) as ask:
            result = ask("call_tool", "xml_edit", {"documents": "*.xml", "edits": edit("/r", "2")})
        patch = result["structuredContent"]["patch"].encode()
    else:
        patch = subprocess.check_output([*COMMAND, "edit", "-s", "/r", "2", "*.xml"], cwd=folder)
    subprocess.run(["git", "apply"], input=patch, cwd=folder, check=True)
    for name, codec in codecs_by_name.items():
        assert (folder / name).read_bytes() == "<r>2</r>".encode(codec)
