"""The server and the command line, tested with only what every system has.

The other tests of `native/` use signals, pipes and terminals that Windows lacks.
"""

import codecs
import gzip
import json
import os
import subprocess
import zipfile
from pathlib import Path

import psutil
import pytest

from tests.servers import (
    COMMAND,
    PATIENCE,
    RUNAWAY,
    blocking,
    stdio_client,
    stdio_server,
    wait_until,
)

UNDER_WINE = os.name == "nt" and "WINEPREFIX" in os.environ
CRLF = codecs.BOM_UTF8 + "<r>\r\n\t<v>é</v>\r\n\t<w>\u4e2d</w>\r\n</r>".encode()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "sub dir").mkdir()
    (tmp_path / "a.xml").write_bytes(CRLF)
    (tmp_path / "sub dir" / "ü\u4e2d.xml").write_bytes("<r><v>2</v></r>".encode("utf-16"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def oxml(*arguments, stdin=b"", status=0):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=PATIENCE)
    assert done.returncode == status, done.stderr
    return done


def test_listed_files_have_the_same_names_everywhere(folder):
    (folder / "c.xml.gz").write_bytes(gzip.compress(b"<r><v>3</v></r>"))
    with zipfile.ZipFile(folder / "d.docx", "w") as archive:
        archive.writestr("word/document.xml", "<r><v>4</v></r>")
    with blocking(stdio_client("--documents", folder)) as ask:
        found = ask("call_tool", "xml_query", {"documents": "**", "xpath": "//v"})
        assert found["structuredContent"]["values"] == ["é", "3", "4", "2"]
        assert found["structuredContent"]["sources"] == [
            *("a.xml", "c.xml.gz", "d.docx!/word/document.xml", "sub dir/ü\u4e2d.xml")
        ]
        # The server holds no file open, which on Windows would stop its owner from replacing it.
        (folder / "d.docx").unlink()
        (folder / "a.xml").write_bytes(b"<r><v>new</v></r>")
        again = ask("call_tool", "xml_query", {"document": "a.xml", "xpath": "//v"})
        assert again["structuredContent"]["values"] == ["new"]


def test_no_spelling_of_a_path_leaves_the_listed_folder(folder):
    outside = ["../a.xml", "..\\a.xml", str(folder / "a.xml"), "NUL", "ü\u4e2d.xml::$DATA"]
    with stdio_server("--documents", folder / "sub dir") as server:
        for name in outside:
            result = server.call("xml_query", document=name, xpath="//v")
            assert result["isError"] and "No listed file" in result["content"][0]["text"], name


def test_a_runaway_call_is_stopped_and_the_server_goes_on():
    with stdio_server("--timeout", 3) as server:
        assert "time limit" in server.call("xml_query", **RUNAWAY)["content"][0]["text"]
        assert server.call("xml_check", xml="<a/>")["structuredContent"]["well_formed"]


def test_a_call_past_the_memory_limit_is_stopped():
    greedy = "count(distinct-values((1 to 9000000) ! concat(., 'abcdefghijklmnopqrstuvwxyz')))"
    with stdio_server("--max-memory-mib", 300, "--timeout", PATIENCE) as server:
        result = server.call("xml_query", xml="<a/>", xpath=greedy)
        assert "memory limit" in result["content"][0]["text"]


def test_the_server_and_its_workers_end_with_the_input():
    with stdio_server() as server:
        server.call("xml_check", xml="<a/>")
        workers = psutil.Process(server.process.pid).children(recursive=True)
        server.process.stdin.close()
        assert server.process.wait(PATIENCE) == 0
        assert workers
        wait_until(lambda: not any(map(psutil.Process.is_running, workers)))


def test_output_is_utf8_with_plain_line_ends():
    assert oxml("query", "//v | //w", "-", stdin=CRLF).stdout == "é\n\u4e2d\n".encode()
    assert json.loads(oxml("to-json", "a.xml").stdout)["r"]["w"] == "\u4e2d"
    assert "\u4e2d".encode() in oxml("check", stdin="<\u4e2d>".encode(), status=1).stderr


def test_globs_need_no_shell():
    assert oxml("query", "//v", os.path.join("**", "*.xml")).stdout == "é\n2\n".encode()


@pytest.mark.skipif(UNDER_WINE, reason="under Wine 8, any ProcessPoolExecutor hangs")
def test_a_folder_is_read_in_parallel():
    assert oxml("query", "--jobs", 2, "//v", ".").stdout == "é\n2\n".encode()


def test_files_are_replaced_as_they_were_saved(folder):
    oxml("edit", "-i", "--set", "//v", "ß", "a.xml", "sub dir")
    oxml("format", "-i", "--tabs", "a.xml")
    assert (folder / "a.xml").read_bytes() == CRLF.replace("é".encode(), "ß".encode()) + b"\r\n"
    assert next((folder / "sub dir").iterdir()).read_bytes() == "<r><v>ß</v></r>".encode("utf-16")
    assert sorted(os.listdir(folder)) == ["a.xml", "sub dir"]


def test_a_patch_names_files_with_slashes():
    patch = oxml("edit", "--patch", "--delete", "//v", next(Path("sub dir").iterdir())).stdout
    assert "--- a/sub dir/ü\u4e2d.xml".encode() in patch


def test_diff():
    done = oxml("diff", "a.xml", "-", stdin="<r><v>é</v></r>".encode(), status=1)
    assert done.stdout == "removed /r/w (line 3): <w>\u4e2d</w>\n".encode()


def test_schemas_and_dtds_are_found_beside_their_files(folder):
    schema = '<schema xmlns="http://www.w3.org/2001/XMLSchema">{}</schema>'
    main = folder / "sub dir" / "main.xsd"
    main.write_text(schema.format('<include schemaLocation="../part.xsd"/>'))
    (folder / "part.xsd").write_text(schema.format('<element name="r" type="int"/>'))
    for path in (main, main.relative_to(folder)):
        assert b"xs:int" in oxml("validate", "--xsd", path, stdin=b"<r>x</r>", status=1).stderr

    (folder / "sub dir" / "e.dtd").write_text('<!ENTITY e "found">')
    (folder / "sub dir" / "book.xml").write_text('<!DOCTYPE r SYSTEM "e.dtd"><r>&e;</r>')
    for path in (main.with_name("book.xml"), Path("sub dir", "book.xml")):
        assert oxml("query", "--resolve", folder, "/r", path).stdout == b"found\n"


def test_a_reader_that_leaves_ends_the_command_quietly(folder):
    (folder / "many.xml").write_text(f"<r>{'<v>0123456789</v>' * 50_000}</r>")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "query", "//v", "many.xml"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", 141)


def test_the_gateway_starts_an_upstream_and_converts_its_result(folder):
    decode = {"direction": "xml_to_json", "pointer": "/structuredContent/xml", "phase": "result"}
    config = {
        "plugins": [{"id": "decode", "class": "transform", "config": decode}],
        "upstreams": [{"name": "own", "command": COMMAND, "timeout_ms": PATIENCE * 1000}],
    }
    (folder / "gateway.yaml").write_text(json.dumps(config))
    with blocking(stdio_client("gateway", folder / "gateway.yaml")) as ask:
        wait_until(lambda: ask("list_tools")["tools"])
        result = ask("call_tool", "xml_format", {"xml": "<a> <b>é</b> </a>"})
        assert result["structuredContent"]["xml"] == {"a": {"b": "é"}}
