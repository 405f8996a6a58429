import os
import re
import sys

import pytest

from oxml_mcp.disk import files
from oxml_mcp.disk.listing import Listing
from oxml_mcp.disk.walking import Walk
from oxml_mcp.errors import ArgumentError
from oxml_mcp.store.globs import Glob

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")


@pytest.fixture
def folder(tmp_path):
    for name in ("in/a.xml", "in/sub/b", "in/.hidden.xml", "in/.git/c.xml", "out/b", "out/a.xml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"<a>{name}</a>")
    return tmp_path / "in"


def names(*paths):
    return list(Listing(paths).names())


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that are opened, and of the folders that are read."""
    seen = []
    open_file, scandir = files.ListedFile.open, os.scandir
    monkeypatch.setattr(
        files.ListedFile, "open", lambda f: seen.append(f.steps[-1]) or open_file(f)
    )
    monkeypatch.setattr(os, "scandir", lambda p: seen.append(os.path.basename(p)) or scandir(p))
    monkeypatch.setattr(files, "_COARSE_TICK_SECONDS", 0)
    monkeypatch.setattr(files, "_FINE_TICK_SECONDS", 0)
    return seen


def test_visible_regular_files_are_listed_by_their_extension_or_else_their_start(folder):
    for name in ("notes.dat", "empty.xml", "x.dtd", "go.mod", "s.xml.gz", "x.tar.gz", "r.docx"):
        (folder / name).write_text("not markup")
    (folder / "wide.dat").write_text("\n<a/>", encoding="utf-16")
    os.mkfifo(folder / "pipe.xml")
    expected = ["a.xml", "empty.xml", "r.docx", "s.xml.gz", "sub/b", "wide.dat", "x.dtd"]
    assert names(folder) == expected
    assert Listing([folder]).open("notes.dat") is None


def test_a_file_is_opened_only_when_it_is_needed(folder, opened):
    (folder / "photo.jpg").write_text("<a/>")
    listing = Listing([folder])
    listing.check()
    assert listing.find("sub/b")
    assert opened == []
    assert listing.certain_names() == ["a.xml"]
    assert opened == ["in", "sub"]
    for _ in range(2):
        assert list(listing.names()) == ["a.xml", "sub/b"]
        assert listing.near("a.xlm") == ["a.xml"]
    assert opened == ["in", "sub", "b"]
    assert listing.has("photo.jpg")


def test_a_glob_reads_only_the_folders_that_can_match(folder, opened):
    (folder / "other").mkdir()
    assert Listing([folder]).match(Walk(Glob("sub/*.xml"))) == []
    assert opened == ["in", "sub"]


def test_a_search_opens_only_what_it_finds_and_sees_new_files_in_the_next_question(folder, opened):
    listing, pattern = Listing([folder]), re.compile(r"\.xml$")
    assert listing.search(pattern) == ["a.xml"]
    assert opened == ["in", "sub"]
    (folder / "b.xml").touch()
    os.utime(folder, (1, 1))  # since the clock may not have ticked
    listing.end_question()
    assert listing.search(pattern) == ["a.xml", "b.xml"]


def test_a_folder_that_cannot_be_read_is_reported(folder, monkeypatch):
    def scandir(path, real=os.scandir):
        if path.endswith("sub"):
            raise PermissionError
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    listing = Listing([folder])
    assert listing.match(Walk(Glob("**"))) == ["a.xml", "sub/"]
    with pytest.raises(PermissionError):
        listing.open("sub/")


def test_only_links_that_stay_inside_are_listed(folder):
    for name, target in {
        "inside": "sub/b",
        "alias": "sub",
        "outside": "../out/b",
        "outer": "../out",
        "unhidden": ".git/c.xml",
        "broken": "nothing",
        "circle": "circle",
        "here": ".",
        "sub/up": "..",
    }.items():
        (folder / name).symlink_to(target)
    listing = Listing([folder])
    assert names(folder) == ["a.xml", "inside", "sub/b"]
    assert listing.has("alias/b")
    with listing.find("inside").open() as stream:
        assert stream.read() == b"<a>in/sub/b</a>"


def test_a_name_is_never_made_a_path(folder):
    listing = Listing([folder])
    for name in (
        "../out/b",
        "sub/../a.xml",
        f"{folder}/../out/b",
        f"{folder}-2/a.xml",
        "sub",
        "",
        "a\0",
    ):
        assert listing.find(name) is None
    assert listing.find(str(folder / "a.xml")) == listing.find("./a.xml") == listing.find("a.xml")


@pytest.mark.parametrize(
    ("swapped", "target"), [("sub/b", "out/b"), ("sub", "out"), ("", "elsewhere")]
)
def test_a_link_swapped_in_after_the_look_up_is_not_followed(folder, swapped, target):
    (folder.parent / "elsewhere").mkdir()
    (folder.parent / "elsewhere/sub").symlink_to(folder.parent / "out")
    listing = Listing([folder])
    file = listing.find("sub/b")
    (folder / swapped).rename(folder.parent / "moved")
    (folder / swapped).symlink_to(folder.parent / target)
    assert (folder / "sub/b").read_text() == "<a>out/b</a>"
    with pytest.raises(OSError):
        file.open()
    assert listing.find("sub/b") is None


def test_a_named_pipe_swapped_in_does_not_block(folder):
    file = Listing([folder]).find("a.xml")
    (folder / "a.xml").unlink()
    os.mkfifo(folder / "a.xml")
    with pytest.raises(OSError):
        file.open()


def test_a_listed_file_has_its_own_name(folder):
    (folder.parent / "shortcut").symlink_to(folder / "a.xml")
    paths = [folder / "sub/b", folder.parent / "shortcut", folder / "a.xml", folder]
    assert names(*paths) == ["a.xml", "b", "shortcut", "sub/b"]


def test_a_clash_is_an_error_at_start_and_later(folder):
    with pytest.raises(ArgumentError, match=r'clash as "a\.xml"'):
        Listing([folder, folder.parent / "out"]).check()
    listing = Listing([folder, folder / "sub"])
    (folder / "b").write_text("<b/>")
    with pytest.raises(ArgumentError, match="Several listed files"):
        listing.find("b")


def test_a_file_that_is_not_xml_cannot_be_listed_by_itself(folder):
    (folder / "sub/b").write_text("plain")
    with pytest.raises(ArgumentError, match="begins as XML"):
        Listing([folder / "sub/b"]).check()


def test_changes_to_settled_files_and_folders_are_seen(folder, opened):
    listing = Listing([folder])
    assert list(listing.names()) == ["a.xml", "sub/b"]
    (folder / "sub/b").write_text("no longer markup")
    (folder / "sub/c.xml").touch()
    os.utime(folder / "sub", (1, 1))  # since the clock may not have ticked
    assert list(listing.names()) == ["a.xml", "sub/c.xml"]
