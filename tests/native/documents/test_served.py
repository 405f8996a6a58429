"""Handles and listed files as the official client sees them."""

import pytest
from mcp import MCPError

from oxml_mcp.limits import MIB
from tests.servers import blocking, http_server, post_stateless, request, stdio_client

TEXT = '<?xml version="1.0" encoding="{}"?>\n<r>\n  <t a="1\n2">one\n{}</t>\n</r>\n'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "listed"
    (folder / "sub").mkdir(parents=True)
    (folder / "sub/first é%.xml").write_text("<r><t>1</t></r>")
    (folder.parent / "secret.xml").write_text("<a>classified</a>")
    return folder


@pytest.fixture(scope="module")
def ask(folder):
    client = stdio_client("--documents", folder, "--keep-mib", 1, "--max-document-mib", 1)
    with blocking(client) as ask:
        assert "sub/first é%.xml" in client.instructions
        yield ask


def query(ask, document, xpath="/*"):
    result = ask("call_tool", "xml_query", {"document": document, "xpath": xpath})
    return result["content"][0]["text"]


def handle_of(ask, xml):
    return ask("call_tool", "xml_inspect", {"xml": xml})["structuredContent"].get("document")


def test_a_model_can_find_the_names_but_never_the_handles(ask):
    handle = handle_of(ask, "<a/>")
    for listing in (ask("call_tool", "xml_inspect", {}), ask("list_resources")):
        assert "sub/first é%.xml" in str(listing)
        assert handle not in str(listing)
    assert "sub/first é%.xml" in query(ask, "first é%.xml")
    assert "A folder or a glob goes in `documents`" in query(ask, "sub")


def test_reading_a_resource_gives_its_summary(ask):
    name = "sub/first é%.xml"
    [uri] = (each["uri"] for each in ask("list_resources")["resources"] if each["name"] == name)
    summary = ask("call_tool", "xml_inspect", {"document": name})["content"][0]["text"]
    assert ask("read_resource", uri)["contents"][0]["text"] == summary
    for wrong in ("oxml://documents/../secret.xml", f"oxml://documents/{handle_of(ask, '<a/>')}"):
        with pytest.raises(MCPError, match="No listed file"):
            ask("read_resource", wrong)


def test_nothing_outside_is_read(ask, folder):
    secret = folder.parent / "secret.xml"
    (folder / "swapped.xml").write_text("<a>public</a>")
    assert query(ask, "swapped.xml") == "public"
    (folder / "swapped.xml").unlink()
    (folder / "swapped.xml").symlink_to(secret)
    for name in ("swapped.xml", "../secret.xml", str(secret), secret.as_uri()):
        answer = query(ask, name)
        assert answer.startswith("No listed file")
        assert "classified" not in answer


def test_files_added_changed_and_removed_are_seen(ask, folder):
    for digit in "123":  # of one size, and perhaps within one tick of the file system's clock
        (folder / "new.xml").write_text(f"<a>{digit}</a>")
        assert query(ask, "new.xml") == digit
    (folder / "new.xml").unlink()
    assert query(ask, "new.xml").startswith("No listed file")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("codec", "label", "word"),
    [
        ("utf-8", "UTF-8", "é😀"),
        ("utf-8-sig", "UTF-8", "é😀"),
        ("utf-16", "UTF-16", "é😀"),
        ("latin-1", "ISO-8859-1", "é"),
        ("shift_jis", "Shift_JIS", "日本語"),
        ("gbk", "GBK", "中文"),
    ],
)
def test_a_file_gives_the_same_answers_however_it_was_saved(
    ask, folder, codec, label, word, newline
):
    (folder / "saved.xml").write_text(TEXT.format(label, word), codec, newline=newline)
    assert query(ask, "saved.xml", "concat(//t/@a, '|', //t)") == f"1 2|one\n{word}\n(1 value)"


def test_bytes_that_do_not_fit_get_their_place_and_encoding(ask, folder):
    (folder / "wrong.xml").write_bytes(b"<a>\ncaf\xe9</a>")
    assert "line 2, column 4: the bytes 0xE9 are not UTF-8" in query(ask, "wrong.xml")


def test_a_file_is_held_whole_up_to_the_limit(ask, folder):
    (folder / "large.xml").write_text("<a>fits</a>".ljust(MIB))
    assert query(ask, "large.xml", "string(/)") == "fits"
    (folder / "large.xml").write_text("<a>fits</a>".ljust(MIB + 1))
    assert "1 MiB for a file (--max-document-mib)" in query(ask, "large.xml", "string(/)")


def test_an_evicted_handle_asks_for_the_text_although_a_worker_has_its_tree(ask):
    first = handle_of(ask, "<a>1</a>".ljust(600_000))
    assert query(ask, first) == "1"
    second = handle_of(ask, "<a>2</a>".ljust(600_000))
    assert "Send the text again" in query(ask, first)
    assert handle_of(ask, "<a>3</a>".ljust(MIB + 1)) is None
    assert query(ask, second) == "2"


def test_a_new_client_is_told_of_new_files_page_by_page(tmp_path):
    names = [f"{number:03}.xml" for number in range(501)]
    with http_server("--documents", tmp_path) as server, server.client() as http:
        for name in names:
            (tmp_path / name).write_text("<a/>")
        assert names[0] in post_stateless(http, request(1, "server/discover")).text
        first = post_stateless(http, request(2, "resources/list")).json()["result"]
        rest = post_stateless(http, request(3, "resources/list", cursor=first["nextCursor"]))
    resources = first["resources"] + rest.json()["result"]["resources"]
    assert [resource["name"] for resource in resources] == names
