import bz2
import gzip
import lzma

import pytest

from oxml_mcp.remedies import Wording
from oxml_mcp.store import ArchiveError, MemoryStore, Selection, Stream, UnknownNameError
from oxml_mcp.store.globs import Glob
from oxml_mcp.store.near_names import NearNames
from tests.safety.archives import zipped

DOCX = zipped(
    {
        "[Content_Types].xml": "<Types/>",
        "word/document.xml": "<d>é</d>",
        "word/media/a.png": "\x89PNG",
        "word/part": "<part/>",
        "word/plain": "text",
    }
)


@pytest.fixture
def store():
    names = ["a.xml", "b/a.xml", "b/c/d.xml", "b/x.dtd", "wow!/e.xml", "what?.xml", "whats.xml"]
    return MemoryStore({**dict.fromkeys(names, b"<a/>"), "r.docx": DOCX, "s.docx": DOCX})


@pytest.mark.parametrize(
    ("pattern", "name", "matches"),
    [
        ("*.xml", "a.xml", True),
        ("*.xml", "b/a.xml", False),
        ("*.xml", "a.xml.gz", False),
        ("**/*.xml", "a.xml", True),
        ("**.xml", "b/c/a.xml", True),
        ("b/**", "b/c/a.xml", True),
        ("b/**", "b", False),
        ("**/**/c/**/?.xml", "c/a.xml", True),
        ("?.xml", "ab.xml", False),
        ("[ab]*", "a.xml", False),
        ("[ab]*", "[ab].xml", True),
        ("*a" * 40 + "b", "a" * 200, False),
        ("**/a/" * 40 + "b", "a/" * 200 + "c", False),
    ],
)
def test_globs(pattern, name, matches):
    assert Glob(pattern).matches(name) == matches


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["b/a.xml", "a.xml", "?.xml"], ["a.xml", "b/a.xml"]),
        (["b"], ["b/a.xml", "b/c/d.xml"]),
        (["b/*"], ["b/a.xml"]),
        (["**/*.dtd"], ["b/x.dtd"]),
        (["what?.xml"], ["what?.xml"]),
        (["wow!/*"], ["wow!/e.xml"]),
        (
            ["r.docx"],
            [f"r.docx!/{m}" for m in ("[Content_Types].xml", "word/document.xml", "word/part")],
        ),
        (["r.docx!/word/*.xml"], ["r.docx!/word/document.xml"]),
        (["*.docx!/word/part"], ["r.docx!/word/part", "s.docx!/word/part"]),
    ],
)
def test_what_names_and_globs_stand_for(store, patterns, names):
    assert store.select(patterns) == names


@pytest.mark.parametrize(
    ("pattern", "near"),
    [
        ("d.xml", "b/c/d.xml"),
        ("b\\a.xml", "b/a.xml"),
        ("d*.xml", "b/c/d.xml"),
        ("b/*.xlm", "b/a.xml"),
        ("r.docx!/document.xml", "r.docx!/word/document.xml"),
        ("r.docx!/word/plain", "r.docx!/word/part"),
        ("r.dcox!/word/document.xml", "r.docx"),
    ],
)
def test_what_stands_for_nothing_gets_near_names(store, pattern, near):
    with pytest.raises(UnknownNameError) as raised:
        store.select(["a.xml", pattern])
    assert raised.value.near[0] == near


@pytest.mark.parametrize(
    "slip", ["rnus/017/TEST-00317.xml", "runs/017/TETS-00317.xml", "runs/017/TEST-00317.xlm"]
)
def test_near_names_are_found_among_thousands(slip):
    names = sorted(f"runs/{number % 100:03}/TEST-{number:05}.xml" for number in range(3000))
    assert NearNames(names).find(slip)[0] == "runs/017/TEST-00317.xml"


@pytest.mark.parametrize("codec", [gzip, bz2, lzma])
@pytest.mark.parametrize("name", ["a.xml.gz", "a.xml"])
def test_a_compressed_file_is_read_as_its_content(codec, name):
    data = "<a>é</a>".encode("utf-16")
    store = MemoryStore({name: codec.compress(data[:6]) + codec.compress(data[6:])})
    assert (store.read(name), store.is_packed(name)) == ("<a>é</a>", True)


def test_a_member_is_read_by_its_name_and_an_archive_names_its_members(store):
    assert store.read("r.docx!/word/document.xml") == "<d>é</d>"
    assert store.read("r.docx!/word/plain") is None
    with pytest.raises(ArchiveError, match=r"3 XML members: .*r\.docx!/word/document\.xml"):
        store.read("r.docx")


def test_content_past_the_limit_comes_as_a_stream():
    data = b"".join(b"<a>%d</a>" % number for number in range(100_000))
    files = {"a": data, "b": gzip.compress(data, 1), "c.zip": zipped({"d.xml": data})}
    store = MemoryStore(files, file_bytes=1000)
    for name in ("a", "b", "c.zip!/d.xml"):
        stream = store.load(name)
        assert isinstance(stream, Stream)
        assert b"".join(stream) == data


def test_a_file_that_cannot_be_read_does_not_stop_the_rest(tmp_path):
    files = {"a.xml": b"\xff", "b.xml": "<b/>", "c.xml": tmp_path / "gone", "d.zip": DOCX[:-9]}
    store = MemoryStore(files)
    selection = Selection(store, ["*"])
    assert list(selection.each(store.text)) == [("b.xml", "<b/>")]
    first, second, third = (entry["message"] for entry in selection.skipped(Wording()))
    assert "0xFF are not UTF-8" in first
    assert second == '"c.xml" cannot be read: No such file or directory.'
    assert "cut off" in third
    assert selection.document_count == 1


def test_a_member_can_be_read_on_after_another_archive_was_opened():
    data = b"".join(b"<a>%d</a>" % number for number in range(100_000))
    store = MemoryStore({"a.zip": zipped({"a.xml": data}), "r.docx": DOCX})
    stream = store.load("a.zip!/a.xml", whole_bytes=0)
    assert store.read("r.docx!/word/part") == "<part/>"
    assert b"".join(stream) == data
