"""What a folder or a glob stands for, on the server and on the command line."""

import json
import lzma
import os
import subprocess
import sys
from pathlib import Path

import pytest

from oxml_mcp import XmlCollection
from oxml_mcp.store import MemoryStore
from tests.disk.hosts import served
from tests.safety.archives import zipped
from tests.servers import stdio_server

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links")

PAGE = '<html><head><script src="a.js"></script></head></html>'
COPIES = ["a.xml.bak", "a.xml.orig", "a.xml~", "#a.xml#", "pom.xml.versionsBackup", "a.xml.bak.2"]
COPIES += ["a.xml-e", "a.xml_bak", "a.xml.original", "a.xml.r1204", "._a.xml", ".#a.xml"]


@pytest.fixture
def both(oxml):
    """The server's result, once the command has given the same."""

    def ask(pattern, xpath="count(/*)"):
        server = served("xml_query", documents=pattern, xpath=xpath)
        shell = json.loads(oxml("query", "--together", "--json", xpath, pattern).out)
        for result in (server, shell):
            result["skipped"] = [entry["document"] for entry in result.get("skipped", [])]
        for key in ("values", "skipped", "hints"):
            assert server.get(key) == shell.get(key)
        return server

    return ask


def test_every_xml_file_of_a_random_folder_is_counted_once_or_reported():
    rounds = str(40 * int(os.environ.get("OXML_ROUNDS", "1")))
    command = [sys.executable, "-m", "tests.disk.random_folders", "1", rounds]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stdout.split() == [rounds], done.stderr


def test_a_folder_takes_no_backups_lock_files_or_html(both, save):
    for name in ["a.xml", "notes", *COPIES]:
        save(name, "<v>1</v>")
    save("~$r.docx", "owner"), save("index.html", PAGE), save("index", PAGE)
    assert (both(".")["values"], both("**")["skipped"], both(".").get("hints")) == (["2"], [], None)
    assert both("*.bak")["values"] == ["1"]
    assert served("xml_query", document="a.xml~", xpath="/v")["values"] == ["1"]
    assert MemoryStore(dict.fromkeys(["a.xml", "b.html", *COPIES], "")).select(["**"]) == ["a.xml"]


@pytest.mark.parametrize("command", [("format",), ("edit", "-s", "//v", "2")])
def test_in_place_a_folder_stands_only_for_files_with_an_extension_of_xml(oxml, save, command):
    others = dict.fromkeys(["index.html", "notes", "view.vue", *COPIES], b"<r><v>1</v></r>")
    others |= {"r.docx": zipped({"a.xml": "<r><v>1</v></r>"})}
    for name, content in others.items():
        save(name, content)
    save("B.XML", "<r><v>1</v></r>")
    Path("link.xml").symlink_to("notes")
    done = oxml(*command, "-i", ".")
    assert done.returncode == 0 and '"r.docx", "view.vue"' in done.err
    assert Path("B.XML").read_text() != "<r><v>1</v></r>"
    assert {name: Path(name).read_bytes() for name in others} == others


def test_format_checks_the_files_that_it_would_rewrite(oxml, save):
    save("a.xml", "<r><v/></r>"), save("web.config", "<r><v/></r>")
    assert oxml("format", "--check", ".").out == "a.xml\n"
    oxml("format", "-i", ".")
    assert oxml("format", "--check", ".").returncode == 0
    Path("gone.xml").symlink_to("none")
    done = oxml("format", "-i", ".")
    assert done.returncode == 2 and "gone.xml" in done.err


def test_a_backup_is_rewritten_only_when_it_is_named_alone(oxml, save):
    save("a.xml", "<v>1</v>")
    backup = save("a.xml.bak", "<v>1</v>")
    assert '"a.xml.bak"' in oxml("edit", "-i", "-s", "/v", "2", "a.xml", "a.xml.bak").err
    assert backup.read_text() == "<v>1</v>"
    oxml("edit", "-i", "-s", "/v", "3", "a.xml.bak")
    assert backup.read_text() == "<v>3</v>"


def test_the_library_takes_a_folder_as_the_server_does(save):
    save("a.xml", "<v>1</v>"), save("a.xml.bak", "<v>1</v>"), save(".mvn/e.xml", "<v>2</v>")
    save("dtd/v.dtd", '<!ENTITY n "8">')
    save("in/b.xml", '<!DOCTYPE v SYSTEM "../dtd/v.dtd"><v>&n;</v>')
    Path("l.xml").symlink_to("a.xml"), Path("gone.xml").symlink_to("none")
    server, matches = (
        served("xml_query", documents=".", xpath="sum(/v)"),
        XmlCollection(".").query("sum(/v)"),
    )
    assert matches.values == server["values"] == ["9"]
    assert matches.hints[1:] == server["hints"]
    assert [entry["document"] for entry in matches.skipped] == ["gone.xml"]
    assert server["hints"][-1] in XmlCollection(".").validate().hints
    assert XmlCollection([Path("l.xml"), Path("a.xml")]).query("sum(/v)").values == ["1"]
    assert XmlCollection("in/*.xml", resolve="dtd").query("sum(/v)").values == ["8"]


def test_a_name_that_is_not_listed_gets_the_reason(save):
    save("a.xml", "<a/>"), save(".mvn/e.xml", "<e/>"), save("p.csv", "a\n1")
    for name in (".mvn/e.xml", ".mvn", "**/e.xml"):
        assert 'passed over: ".mvn/"' in served("xml_check", documents=name)["text"]
    assert "--include" in served("xml_query", document="p.csv", xpath="//a")["text"]
    assert served("xml_query", include=["*.csv"], document="p.csv", xpath="//a")["values"] == ["1"]


def test_a_schema_that_is_not_xml_is_listed_and_is_no_document(both, save):
    save("a.xml", "<r>x</r>"), save("s.rnc", 'include "lib/t.rnc"'), save("q.xq", "<a>{1}</a>")
    save("lib/t.rnc", "start = element r { xsd:int }")
    assert served("xml_validate", document="a.xml", relaxng="s.rnc")["valid"] is False
    assert served("xml_inspect")["documents"] == ["a.xml", "lib/t.rnc", "q.xq", "s.rnc"]
    assert both(".")["values"] == ["1"]


def test_an_extension_matches_in_any_case(oxml, save):
    save("inv/a.xml", "<a/>"), save("inv/B.XML", "<b/>"), save("inv/C.XML", "<c>")
    assert served("xml_check", documents="inv/*.xml")["text"].startswith("1 of 3 documents")
    assert "inv/C.XML:1" in oxml("check", "inv/*.xml").err
    assert "No listed file" in served("xml_check", documents="inv/b*.xml")["text"]


def test_a_file_counts_once_under_its_own_name(both, oxml, save):
    save("run1.xml", "<v>5</v>")
    Path("latest.xml").symlink_to("run1.xml")
    assert served("xml_inspect", documents="*.xml")["documents"] == ["run1.xml"]
    os.link("run1.xml", "hard.xml")
    assert both("*.xml", "sum(/v)")["values"] == ["5"]
    assert oxml("query", "--together", "sum(/v)", "latest.xml", "run1.xml").out == "5\n"
    assert oxml("diff", "latest.xml", "run1.xml").returncode == 0


def test_what_cannot_be_read_is_reported(both, save, tmp_path, monkeypatch):
    save("in/a.xml", "<a/>"), save("in/secret.txt", "pw=1"), save("out/b.xml", "<b/>")
    save("in/.mvn/extensions.xml", "<e/>"), save("in/.env", "pw=1")
    monkeypatch.chdir("in")
    links = {"b.xml": "../out/b.xml", "more": "../out", "gone.xml": "none", "sec.xml": "secret.txt"}
    for name, target in links.items():
        Path(name).symlink_to(target)
    os.mkfifo("pipe.xml")
    result = both("**")
    assert result["values"] == ["1"]
    assert result["skipped"] == ["b.xml", "gone.xml", "more/", "pipe.xml", "sec.xml"]
    assert result["hints"] == ['Hidden folders and files were passed over: ".mvn/".']
    assert "pw=1" not in served("xml_check", document="sec.xml")["text"]


def test_a_glob_on_the_command_line_may_name_a_hidden_folder(oxml, save):
    save("a/.mvn/x.xml", "<x/>")
    assert oxml("query", "name(/*)", "**/.mvn/*.xml").out == "x\n"


@pytest.mark.parametrize(("typed", "stored"), [("ä", "a\u0308"), ("a\u0308", "ä")])
def test_a_name_is_found_whether_it_is_composed_or_not(both, save, typed, stored):
    save(f"{stored}/M{stored}rz.xml", "<a/>"), save("z.zip", zipped({f"{stored}.xml": "<a/>"}))
    for name in (f"{typed}/M{typed}rz.xml", f"{typed}/M{typed}*", typed, f"z.zip!/{typed}.xml"):
        assert both(name)["values"] == ["1"]
    assert MemoryStore({stored: "<a/>"}).read(typed) == "<a/>"


def test_a_lock_file_is_no_document(both, oxml, save):
    save("r.docx", zipped({"a.xml": "<a/>"})), save("~$r.docx", "owner")
    assert (both("*.docx")["values"], both("*.docx")["skipped"]) == (["1"], [])
    assert oxml("check", "r.docx", "~$r.docx").returncode == 0


def test_a_member_name_in_utf8_needs_no_flag():
    archive = zipped({"M__rz.xml": "<a/>"}).replace(b"M__rz", "März".encode())
    assert MemoryStore({"z.zip": archive}).select(["z.zip"]) == ["z.zip!/März.xml"]


def test_zeros_may_stand_between_xz_streams():
    parts = b"<a>", b"x" * 200_000, b"</a>"
    packed = b"".join(lzma.compress(part) + bytes(12) for part in parts)
    assert MemoryStore({"a.xml.xz": packed}).read_bytes("a.xml.xz") == b"".join(parts)


def test_an_absolute_path_means_its_own_listed_folder(save, tmp_path):
    save("one/a.xml", "<a/>"), save("two/b.xml", "<b/>"), save("c.xml", "<c/>")

    def roots(*names):
        documents = [f"{tmp_path}/{name}" for name in names]
        result = served("xml_query", listed=["one", "two"], documents=documents, xpath="/*/name()")
        return result.get("values")

    assert roots("one/a.xml") == roots("one") == roots("one/*.xml", "one/a.xml") == ["a"]
    assert roots("c.xml") is roots("one/../c.xml") is roots("*.xml") is None


def test_csv_json_and_text_are_listed_only_on_request(save, tmp_path):
    secrets = ["p.csv", "p.tsv", "sub/P.CSV", "k.json", "k.jsonl", "n.txt"]
    for name in secrets:
        save(name, "name,password\nann,hunter2\n")
    save("a.xml", "<a/>"), save("z.zip", zipped({"p.csv": "password\nhunter2"}))
    save("p.csv.xz", lzma.compress(b"password\nhunter2"))
    links = {"l.xml": "p.csv", "l.html": "k.json", "l.pdf": "n.txt", "l.dtd": "n.txt"}
    for name, target in links.items():
        Path(name).symlink_to(target)
    with stdio_server("--documents", tmp_path) as server:
        assert server.call("xml_inspect")["structuredContent"]["documents"] == ["a.xml", "z.zip"]
        for name in [*secrets, *links, "p.csv.xz", "z.zip!/p.csv", "*.csv", "**", "**/*.*"]:
            calls = [{"document": name}, {"documents": name}]
            calls += [{"xml": "<a/>", "xpath": f"{f}('{name}')"} for f in ("doc", "unparsed-text")]
            for arguments in calls:
                result = str(server.call("xml_query", **{"xpath": "/*", **arguments}))
                assert "hunter2" not in result and "password" not in result
    with stdio_server("--documents", tmp_path, "--include", "*.csv") as server:
        names = server.call("xml_inspect")["structuredContent"]["documents"]
        assert names == ["a.xml", "l.xml", "p.csv", "sub/P.CSV", "z.zip"]
        assert server.call("xml_check", documents="sub")["isError"]  # a folder takes no CSV
    assert served("xml_inspect", listed=["k.json"])["documents"] == ["k.json"]
