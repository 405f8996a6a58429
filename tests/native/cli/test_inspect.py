"""inspect and check, on folders, globs, archives and large files."""

import gzip
import json
from pathlib import Path

import pytest

from oxml_mcp.disk.store import expand_paths
from oxml_mcp.limits import MIB
from tests.safety.archives import zipped


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {
        "in/a.xml": b"<r><a/></r>",
        "in/[1].xml": b"<r/>",
        "in/sub/b.xml.gz": gzip.compress(b"<r><b/></r>"),
        "in/sub/c.dtd": b"<!ELEMENT r ANY>",
        "in/notes.txt": b"text",
        "in/r.docx": zipped({"word/document.xml": "<d/>", "word/styles.xml": "<s/>", "a.png": ""}),
    }.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


MEMBERS = ["in/r.docx!/word/document.xml", "in/r.docx!/word/styles.xml"]


@pytest.mark.parametrize(
    ("argument", "names"),
    [
        ("in", ["in/[1].xml", "in/a.xml", *MEMBERS, "in/sub/b.xml.gz"]),
        ("in/**", ["in/[1].xml", "in/a.xml", *MEMBERS, "in/sub/b.xml.gz"]),
        ("in/*.xml", ["in/[1].xml", "in/a.xml"]),
        ("**/*.gz", ["in/sub/b.xml.gz"]),
        ("in/[1]*", ["in/[1].xml"]),
        ("in/*.docx!/**/s*.xml", MEMBERS[1:]),
        ("nothing*", ["nothing*"]),
    ],
)
def test_what_an_argument_stands_for(files, argument, names):
    assert expand_paths([argument], MIB)[0] == names


def test_a_tilde_is_expanded(files, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "in"))
    assert expand_paths(["~/a.*"], MIB)[0] == [(tmp_path / "in/a.xml").as_posix()]


def test_inspecting_an_archive_lists_its_members(oxml, files):
    assert oxml("inspect", "in/r.docx").out.split() == MEMBERS
    assert "Root element: d\n" in oxml("inspect", MEMBERS[0]).out


def test_together_merges_the_outlines_and_reports_what_was_skipped(oxml, files):
    Path("in/sub/broken.xml").write_text("<r>")
    done = oxml("inspect", "--together", "--json", "in/a.xml", "in/sub")
    summary = json.loads(done.out)
    assert (summary["elements"], summary["document_count"]) == ({"a": 1, "b": 1, "r": 2}, 2)
    assert done.returncode == 1
    assert done.err.startswith("in/sub/broken.xml:1:4: not well-formed")


def test_a_file_past_the_limit_is_checked_in_one_pass(oxml, files):
    Path("large.xml").write_text("<r>\n" + "<a>some text</a>\n" * 80_000 + "<a></b>\n</r>")
    done = oxml("check", "--max-document-mib", "1", "large.xml")
    assert done.returncode == 1
    assert done.err.startswith("large.xml:80002:4: not well-formed: the end tag </b>")
    assert "opened at line 80002, column 1" in done.err
