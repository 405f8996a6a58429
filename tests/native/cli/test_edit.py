"""oxml-mcp edit and oxml-mcp diff."""

import gzip
import json
import os
import shlex
import shutil
import subprocess

import pytest

from tests.servers import COMMAND

SIGNED = '<r><v>1</v><Signature xmlns="http://www.w3.org/2000/09/xmldsig#"/></r>'


def test_edits_apply_in_the_order_given(oxml):
    edits = "--append /r <b>2</b> -a //b n '. * 2' -x --expect 1 -r //b c -d //a -s //c -1"
    done = oxml("edit", *shlex.split(edits), stdin="<r xmlns='urn:d'><a/></r>")
    assert done.out == """<r xmlns='urn:d'><c n="4">-1</c></r>"""


def test_in_place_keeps_each_file_as_it_was_saved(oxml, save):
    texts = {
        "utf-8-sig": "<r>\r\n<v>{}</v>\r\n</r>",
        "utf-16": "<r xmlns='urn:other'><v>{}</v></r>\n",
        "cp1252": '<?xml version="1.0" encoding="windows-1252"?><r a="€"><v>{}</v></r>',
    }
    paths = {
        codec: save(f"{codec}.xml", text.format(1).encode(codec)) for codec, text in texts.items()
    }
    assert (
        oxml("edit", "-i", "-s", "//v", "é", "--expect", "3", "*.xml", "cp1252.xml").returncode == 0
    )
    for codec, text in texts.items():
        assert paths[codec].read_bytes() == text.format("é").encode(codec)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("<r>", "z.xml:1:"),
        ("<r><v><c/></v></r>", "/r/v (line 1 of z.xml)"),
        (SIGNED, "--force"),
        (gzip.compress(b"<r><v/></r>", mtime=0)[:-9], "cut off"),
    ],
)
def test_one_bad_file_leaves_all_as_they_were(oxml, save, content, reason):
    good, _ = save("a.xml", "<r><v>1</v></r>"), save("z.xml", content)
    done = oxml("edit", "-i", "-s", "//v", "2", "a.xml", "z.xml")
    assert done.returncode and reason in done.err
    assert good.read_text() == "<r><v>1</v></r>"
    assert sorted(os.listdir()) == ["a.xml", "z.xml"]


def test_force_changes_a_signed_file(oxml, save):
    path = save("a.xml", SIGNED)
    assert "signature" in oxml("edit", "-i", "--force", "-s", "//v", "2", "a.xml").err
    assert path.read_text() == SIGNED.replace("<v>1", "<v>2")


def test_several_files_give_a_patch_and_a_prefix_works_in_all(oxml, save):
    first = save("a.xml", "<p:r xmlns:p='urn:p'/>\n")
    save("b.xml", "<q:r xmlns:q='urn:p'/>\n")
    done = oxml("edit", "-s", "/p:r", "1", str(first), "./b.xml")
    assert [line for line in done.out.splitlines() if line[0] == "+"] == [
        *("+++ b/a.xml", "+<p:r xmlns:p='urn:p'>1</p:r>"),
        *("+++ b/b.xml", "+<q:r xmlns:q='urn:p'>1</q:r>"),
    ]


@pytest.mark.parametrize(
    ("arguments", "status"), [(["-d", "//none"], 1), (["-d", "//["], 2), (["--expect", "1"], 2)]
)
def test_edit_status(oxml, arguments, status):
    done = oxml("edit", *arguments, stdin="<r/>")
    assert (done.returncode, done.out) == (status, "")


def test_diff_status_and_options(oxml, save):
    save("a.xml", "<r xmlns='urn:d'><v>1</v><at>1</at></r>")
    other = "<d:r xmlns:d='urn:d'><d:at>2</d:at><d:v>1</d:v></d:r>"
    done = oxml("diff", "--ignore-order", "--json", "a.xml", "-", stdin=other)
    assert (done.returncode, json.loads(done.out)["changes"][0]["path"]) == (1, "/r/at")
    equal = oxml("diff", "--ignore", "//at", "a.xml", "-", stdin=other)
    assert (equal.returncode, equal.out) == (0, "")
    assert oxml("diff", "a.xml", "-", stdin="<r>").returncode == 2


def test_diff_is_coloured_at_a_terminal_only(oxml, save):
    pty = pytest.importorskip("pty")
    save("a.xml", "<r/>"), save("b.xml", "<r><a/></r>")
    controller, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    oxml("diff", "a.xml", "b.xml", stdout=terminal, env=environment)
    assert os.read(controller, 100).startswith(b"\x1b[32madded /r/a")
    os.close(controller), os.close(terminal)
    assert oxml("diff", "a.xml", "b.xml").out == "added /r/a (line 1): <a/>\n"


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_the_git_diff_driver(save):
    def git(*arguments):
        driver = f"diff.xml.command={shlex.join(COMMAND)} diff --git"
        return subprocess.check_output(["git", "-c", driver, *arguments], encoding="utf-8")

    git("init", "--quiet")
    save(".gitattributes", "*.xml diff=xml\n")
    for name in ("a", "broken", "gone", "same"):
        save(f"{name}.xml", "<r><v>1</v></r>")
    git("add", ".")
    save("a.xml", "<r>\n  <v>2</v>\n</r>"), save("broken.xml", "<r>"), os.remove("gone.xml")
    save("same.xml", "<r> <v>1</v> </r>")
    assert [line for line in git("diff").splitlines() if not line.startswith("+++")] == [
        *("--- a/a.xml", 'changed /r/v (line 1 → 2): "1" → "2"'),
        *("--- a/broken.xml", "@@ -1 +1 @@", "-<r><v>1</v></r>", "+<r>"),
        *("--- a/gone.xml", "@@ -1 +0,0 @@", "-<r><v>1</v></r>"),
        *("--- a/same.xml", "No difference in meaning."),
    ]


def test_wrap_unwrap_and_an_optional_edit(oxml):
    edits = "--wrap", "//a", "g", "--unwrap", "//b", "--delete", "//none", "--optional"
    assert oxml("edit", *edits, stdin="<r><a><b>t</b></a></r>").out == "<r><g><a>t</a></g></r>"
