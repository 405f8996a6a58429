import os
import resource
import stat

import pytest

FLAT = "<r><a>x</a><b/></r>"
INDENTED = "<r>\n  <a>x</a>\n  <b/>\n</r>\n"


def declared(label, body):
    return f'<?xml version="1.0" encoding="{label}"?>\n{body}'


def test_indents_by_two(oxml):
    assert oxml("format", stdin=FLAT).out == INDENTED


def test_takes_the_tools_options(oxml):
    done = oxml("format", "--indent", "0", "--empty-elements", "spaced", stdin=INDENTED)
    assert done.out == "<r><a>x</a><b /></r>\n"


@pytest.mark.parametrize(
    ("label", "text"),
    [("ISO-8859-1", "é &#8364;"), ("Shift_JIS", "表示"), ("UTF-16", "é€𝄞"), ("UTF-16BE", "é")],
)
def test_writes_the_encoding_that_the_output_declares(oxml, label, text):
    done = oxml("format", stdin=declared(label, FLAT.replace(">x<", f">{text}<")).encode(label))
    assert done.stdout == declared(label, INDENTED.replace(">x<", f">{text}<")).encode(label)


def test_output_that_declares_nothing_is_utf_8(oxml):
    assert oxml("format", stdin="<r>é</r>".encode("utf-16")).stdout == "<r>é</r>\n".encode()


def test_a_file_that_cannot_be_rewritten_faithfully_is_left_alone(oxml, save):
    contents = {
        "euro.xml": declared("ISO-8859-1", "<r><!--雪--><a/></r>").encode("utf-8-sig"),
        "label.xml": declared("klingon", FLAT).encode("utf-8-sig"),
        "yen.xml": declared("Shift_JIS", "<r><a>¥</a></r>").encode("utf-8-sig"),
        "broken.xml": b"<r><a></r>",
    }
    paths = {name: save(name, content) for name, content in contents.items()}
    good = save("good.xml", FLAT)
    done = oxml("format", "--in-place", *contents, good)
    assert (done.returncode, done.out) == (1, "")
    assert "euro.xml:2:8: ISO-8859-1 has no character U+96EA" in done.err
    assert 'label.xml:1:31: the declared encoding "klingon" is unknown' in done.err
    assert {name: path.read_bytes() for name, path in paths.items()} == contents
    assert good.read_text() == INDENTED


def test_in_place_swaps_in_a_new_file_behind_the_link_with_the_same_mode(oxml, save, tmp_path):
    target = save("real/a.xml", FLAT)
    target.chmod(0o640)
    os.symlink("real/a.xml", "link.xml")
    with target.open() as reader_from_before:
        done = oxml("format", "--in-place", "link.xml")
        assert reader_from_before.read() == FLAT
    assert (done.returncode, done.out, done.err) == (0, "", "")
    assert target.read_text() == INDENTED
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert os.readlink("link.xml") == "real/a.xml"
    assert os.listdir("real") == ["a.xml"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_in_place_keeps_the_owner(oxml, save):
    path = save("a.xml", FLAT)
    os.chown(path, 1234, 5678)
    oxml("format", "-i", path)
    assert (path.read_text(), path.stat().st_uid, path.stat().st_gid) == (INDENTED, 1234, 5678)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file")
def test_in_place_respects_a_read_only_file(oxml, save):
    path = save("a.xml", FLAT)
    path.chmod(0o444)
    assert (oxml("format", "-i", path).returncode, path.read_text()) == (2, FLAT)


def test_in_place_does_not_touch_a_file_that_is_already_formatted(oxml, save):
    path = save("a.xml", INDENTED)
    os.utime(path, (0, 0))
    assert (oxml("format", "-i", path).returncode, path.stat().st_mtime) == (0, 0)


def test_a_write_that_fails_half_way_loses_nothing(oxml, save):
    def allow_only_tiny_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    path = save("a.xml", FLAT)
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    done = oxml("format", "-i", "a.xml", preexec_fn=allow_only_tiny_files, env=environment)
    assert (done.returncode, done.err) == (2, "a.xml: File too large\n")
    assert (path.read_text(), os.listdir()) == (FLAT, ["a.xml"])


def test_in_place_refuses_a_pipe(oxml):
    os.mkfifo("pipe")
    assert oxml("format", "-i", "pipe").err == "pipe: --in-place needs a regular file\n"
