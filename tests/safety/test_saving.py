"""`save_as` replaces nothing, stays in its folder, and leaves nothing behind a failed call."""

import errno
import os
from pathlib import Path

import pytest

from oxml_mcp.disk.saving import SaveFolder
from oxml_mcp.errors import OxmlError
from tests.servers import RUNAWAY, stdio_server, tool_call, wait_until

QUERY = {"xml": "<a>new</a>", "xpath": "/a"}
XSL = """<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:param name="href"/><xsl:template match="/"><xsl:result-document href="first.xml"><a/>
</xsl:result-document><xsl:result-document href="{$href}"><b/></xsl:result-document>
</xsl:template></xsl:stylesheet>"""


def snapshot(folder):
    paths = [Path(top, name) for top, folders, files in os.walk(folder) for name in folders + files]
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    top = tmp_path_factory.mktemp("saving")
    for folder in ("out/folder", "elsewhere", "listed/saved"):
        (top / folder).mkdir(parents=True)
    for name in ("out/old.xml", "elsewhere/old.xml", "listed/a.xml", "listed/saved/twin.xml"):
        (top / name).write_text("<old/>")
    for name in ("out/secret.csv", "listed/secret.csv", "listed/secret.json"):
        (top / name).write_text("secret\n1\n")
    (top / "out/link").symlink_to(top / "elsewhere")
    (top / "out/link.xml").symlink_to(top / "elsewhere/old.xml")
    (top / "out/dangling.xml").symlink_to(top / "elsewhere/new.xml")
    return top


@pytest.fixture(scope="module")
def server(top):
    flags = "--documents", top / "listed", "--save-to", top / "out", "--max-document-mib", 1
    with stdio_server(*flags) as server:
        yield server


@pytest.mark.parametrize(
    "name",
    [
        *("..", "../new.xml", "folder/../../new.xml", "..\\new.xml", "TOP/new.xml", "~/new.xml"),
        *("C:new.xml", "file:new.xml", ".git/config", "folder/", "a//b", "nul.txt", "a\0b", "a\nb"),
        *("link/new.xml", "link/deep/new.xml", "link.xml", "dangling.xml", "old.xml/new.xml"),
        *("old.xml", "folder", "twin.xml", "x" * 256, "a/" * 40 + "b", "table.xlsx", "a.xml.gz"),
    ],
)
def test_a_bad_or_taken_name_changes_nothing(server, top, name):
    before = snapshot(top)
    result = server.call("xml_query", **QUERY, save_as=name.replace("TOP", str(top / "out")))
    assert result["isError"]
    assert "fault of its own" not in result["content"][0]["text"]
    assert snapshot(top) == before


@pytest.mark.parametrize(
    "href", ["../new.xml", "../../new.xml", "TOP/new.xml", "first.xml/a", ".a"]
)
def test_a_result_document_stays_below_the_name(server, top, href):
    before, parameters = snapshot(top), {"href": href.replace("TOP", str(top))}
    arguments = {"xml": "<r/>", "stylesheet": XSL, "parameters": parameters, "save_as": "new/site"}
    assert server.call("xml_transform", **arguments)["isError"]
    assert snapshot(top) == before


@pytest.mark.parametrize("name", ["link/new.xml", "dangling.xml", "link.xml", "old.xml", "folder"])
@pytest.mark.parametrize("below", ["", "/a.xml"])
def test_what_appears_after_the_check_is_left_alone_too(top, name, below):
    before = snapshot(top)
    with pytest.raises(OxmlError):
        SaveFolder(top / "out").save(name, {name + below: b"new"})
    assert snapshot(top) == before


def test_a_full_disk_leaves_nothing(top, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left")

    before = snapshot(top)
    monkeypatch.setattr(os, "rename", fail)
    with pytest.raises(OxmlError, match="No space left"):
        SaveFolder(top / "out").save("a/b/c.xml", {"a/b/c.xml": b"new"})
    assert snapshot(top) == before


def test_of_two_calls_at_once_one_wins_whole(server, top):
    xpath = "(1 to 20000) ! {}".format
    server.send(
        *(tool_call(n, "xml_query", xml="<a/>", xpath=xpath(n), save_as="race.txt") for n in (1, 2))
    )
    replies = server.receive(), server.receive()
    (winner,) = [reply["id"] for reply in replies if not reply["result"]["isError"]]
    assert (top / "out/race.txt").read_text() == f"{winner}\n" * 20000


def test_the_limit_of_size_is_named(server, top):
    def save(size, name):
        xpath = f"string-join((1 to {size} idiv 64) ! '{'x' * 64}') => substring(2)"
        return server.call("xml_query", xml="<a/>", xpath=xpath, save_as=name)

    assert save(2**20, "fits.txt")["structuredContent"]["saved"][0]["bytes"] == 2**20
    before = snapshot(top)
    assert "1 MiB" in save(2**20 + 64, "over.txt")["content"][0]["text"]
    endless = server.call("xml_query", xml="<a/>", xpath="1 to 9000000", save_as="over.txt")
    assert "1 MiB" in endless["content"][0]["text"]
    assert snapshot(top) == before


def test_only_what_was_saved_becomes_readable(server, top):
    server.call("xml_query", **QUERY, columns={"v": "."}, save_as="own.csv")
    listed = server.call("xml_inspect")["structuredContent"]["documents"]
    assert "saved/own.csv" in listed
    unlisted = "secret.csv", "secret.json", "saved/secret.csv", "saved/old.xml", "saved/link.xml"
    for name in (*unlisted, str(top / "out/secret.csv")):
        assert name not in listed
        assert server.call("xml_query", document=name, xpath="/")["isError"]
    values = server.call("xml_query", documents="saved/*.csv", xpath="//v")["structuredContent"]
    assert values["values"] == ["new"]
    (top / "out/own.csv").unlink()
    (top / "out/own.csv").symlink_to(top / "out/secret.csv")
    assert server.call("xml_query", document="saved/own.csv", xpath="/")["isError"]


def test_a_killed_worker_leaves_nothing_or_the_whole_file(tmp_path):
    with stdio_server("--save-to", tmp_path, "--timeout", 0.5) as server:
        assert server.call("xml_query", **RUNAWAY, save_as="a/b.txt")["isError"]
        assert list(tmp_path.iterdir()) == []
    with stdio_server("--save-to", tmp_path) as server:
        server.call("xml_check", xml="<a/>")
        (worker,) = server.workers()
        start = worker.cpu_times().user
        server.send(tool_call(1, "xml_query", xml="<a/>", xpath="1 to 200000", save_as="n.txt"))
        wait_until(lambda: worker.cpu_times().user > start + 0.05)
        worker.kill()
        assert server.receive()["result"]["structuredContent"]["count"] == 200_000
        assert [path.read_text().count("\n") for path in tmp_path.iterdir()] == [200_000]
