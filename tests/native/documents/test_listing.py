import os
import sys

import pytest

from oxml_mcp.errors import ArgumentError
from oxml_mcp.native.documents import files
from oxml_mcp.native.documents.listing import Listing

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")


@pytest.fixture
def folder(tmp_path):
    for name in ("in/a.xml", "in/sub/b", "in/.hidden.xml", "in/.git/c.xml", "out/b", "out/a.xml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"<a>{name}</a>")
    return tmp_path / "in"


def test_only_visible_regular_files_that_begin_as_xml_are_listed(folder):
    (folder / "notes.xml").write_text("not markup")
    (folder / "empty.xml").touch()
    (folder / "wide.dat").write_text("\n<a/>", encoding="utf-16")
    os.mkfifo(folder / "pipe.xml")
    assert Listing([folder]).scan() == ["a.xml", "sub/b", "wide.dat"]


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
    assert listing.scan() == ["a.xml", "alias/b", "inside", "sub/b"]
    with listing.find("inside").open() as stream:
        assert stream.read() == b"<a>in/sub/b</a>"


def test_a_name_is_never_made_a_path(folder):
    listing = Listing([folder])
    for name in ("../out/b", "sub/../a.xml", "./a.xml", str(folder / "a.xml"), "sub", "", "a\0"):
        assert listing.find(name) is None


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
    assert Listing(paths).scan() == ["a.xml", "b", "shortcut", "sub/b"]


def test_a_clash_is_an_error_at_start_and_later(folder):
    with pytest.raises(ArgumentError, match=r'clash as "a\.xml"'):
        Listing([folder, folder.parent / "out"])
    listing = Listing([folder, folder / "sub"])
    (folder / "b").write_text("<b/>")
    with pytest.raises(ArgumentError, match="Several listed files"):
        listing.find("b")


def test_a_file_that_is_not_xml_cannot_be_listed_by_itself(folder):
    (folder / "a.xml").write_text("plain")
    with pytest.raises(ArgumentError, match="begins as XML"):
        Listing([folder / "a.xml"])


def test_a_change_to_a_settled_file_is_seen(folder, monkeypatch):
    monkeypatch.setattr(files, "_CLOCK_TICK_SECONDS", 0)
    listing = Listing([folder])
    assert listing.find("a.xml")
    (folder / "a.xml").write_text("no longer markup")
    assert listing.find("a.xml") is None
