import os
import re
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


def test_output_that_its_label_cannot_hold_is_refused(oxml):
    done = oxml("format", stdin=declared("ISO-8859-1", "<r><!--雪--></r>").encode("utf-8-sig"))
    assert (done.returncode, done.out) == (1, "")
    assert "<stdin>:2:8: ISO-8859-1 has no character U+96EA" in done.err


def test_in_place_keeps_encoding_mark_and_line_ends_and_passes_over_a_bad_file(oxml, save):
    saved_as = [
        ("UTF-16", "utf-16-be", "\ufeff", "\r\n"),
        ("UTF-16", "utf-16-le", "", "\n"),
        ("ISO-8859-1", "utf-8", "\ufeff", "\r"),
        ("Shift_JIS", "cp932", "", "\r\n"),
    ]

    def content(body, label, codec, mark, end):
        text = mark + declared(label, body.replace(">x<", ">㈱\n～<"))
        return text.replace("\n", end).encode(codec)

    broken = save("broken.xml", "<r><a></r>")
    paths = [save(f"{index}.xml", content(FLAT, *way)) for index, way in enumerate(saved_as)]
    assert oxml("format", "-i", broken, *paths).returncode == 1
    assert [path.read_bytes() for path in paths] == [content(INDENTED, *way) for way in saved_as]
    assert broken.read_text() == "<r><a></r>"


def test_in_place_leaves_an_odd_line_end_in_text(oxml, save):
    path = save("a.xml", "<r>\r\n<a>x\ny</a></r>\r\n")
    oxml("format", "-i", path)
    assert path.read_bytes() == b"<r>\r\n  <a>x\ny</a>\r\n</r>\r\n"


def test_a_signed_or_hard_linked_file_needs_force(oxml, save):
    signed = '<r><s:Signature xmlns:s="http://www.w3.org/2000/09/xmldsig#"/></r>'
    paths = [save("signed.xml", signed), save("linked.xml", FLAT)]
    os.link("linked.xml", "other.xml")
    done = oxml("format", "-i", *paths)
    assert re.search("signature.*--force.*\n.*hard links.*--force", done.err)
    assert [path.read_text() for path in paths] == [signed, FLAT]
    assert "signature" in oxml("format", "signed.xml").err
    assert oxml("format", "-i", "--force", *paths).returncode == 0
    assert all(path.read_text().startswith("<r>\n  <") for path in paths)


def test_check_names_the_files_that_would_change(oxml, save):
    save("good.xml", INDENTED.replace("\n", "\r\n").encode("utf-16"))
    flat = save("flat.xml", FLAT)
    done = oxml("format", "--check", "good.xml", "flat.xml")
    assert (done.returncode, done.out, flat.read_text()) == (1, "flat.xml\n", FLAT)
    assert oxml("format", "--check", "good.xml").returncode == 0


def test_tabs_and_blank_lines(oxml):
    text = "<!--c-->\n\n<r><a>x</a>\n  \n\n <b/>\n<b/></r>"
    done = oxml("format", "--tabs", "--keep-blank-lines", stdin=text)
    assert done.out == "<!--c-->\n\n<r>\n\t<a>x</a>\n\n\n\t<b/>\n\t<b/>\n</r>\n"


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
