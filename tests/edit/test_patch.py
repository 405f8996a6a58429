"""`git apply` turns each file into exactly what the edit made of it."""

import codecs
import os
import shutil
import subprocess
from random import Random

import pytest

from oxml_mcp.edit import ACTIONS, Edit, EditError
from tests.edit.editing import edited
from tests.edit.random_xml import random_document
from tests.edit.test_against_lxml import random_edit

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

ROUNDS = 150 * int(os.environ.get("OXML_ROUNDS", 1))


def assert_git_applies(folder, drafts, autocrlf="false"):
    for draft in drafts:
        (folder / draft.name).write_bytes(draft.saved.data)
    patch = "".join(draft.patch() for draft in drafts).encode()
    command = ["git", "-c", f"core.autocrlf={autocrlf}", "apply", "--whitespace=nowarn"]
    subprocess.run(command, input=patch, cwd=folder, check=True)
    for draft in drafts:
        assert (folder / draft.name).read_bytes() == draft.saved.encode(draft.text), draft.name


def test_random_edits_in_a_row(tmp_path):
    drafts = []
    for seed in range(ROUNDS):
        random = Random(seed)
        encoding = random.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])
        data = random_document(random).encode(encoding)
        edits = [random_edit(random, random.choice(ACTIONS)) for _ in range(random.randint(1, 3))]
        try:
            drafts.append(edited(data, *edits, name=f"{seed}.xml"))
        except EditError:
            continue
    assert len(drafts) > ROUNDS / 3
    assert_git_applies(tmp_path, drafts)


@pytest.mark.parametrize("autocrlf", ["true", "false"])
def test_a_binary_patch_of_a_crlf_file_applies_in_a_repository(tmp_path, autocrlf):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    head = b'<?xml version="1.0" encoding="ISO-8859-1"?>\r\n'
    bodies = [b"<r>\r\n<a>caf\xe9</a>\r\n</r>\r\n", b"<r><a>caf\xe9</a></r>\r\n"]
    edit = Edit("//a", "set", "thé")
    drafts = [edited(head + body, edit, name=f"{n}.xml") for n, body in enumerate(bodies)]
    assert_git_applies(tmp_path, drafts, autocrlf)


def test_a_patch_has_only_the_changed_lines_and_their_context():
    xml = "<r>\n" + "".join(f"<a>{number}</a>\n" for number in range(20)) + "</r>"
    edits = Edit("//a[2]", "delete"), Edit("//a[last()]", "set", "x")
    assert edited(xml, *edits).patch() == (
        "--- a/a.xml\n+++ b/a.xml\n"
        "@@ -1,6 +1,5 @@\n <r>\n <a>0</a>\n-<a>1</a>\n <a>2</a>\n <a>3</a>\n <a>4</a>\n"
        "@@ -18,5 +17,5 @@\n <a>16</a>\n <a>17</a>\n <a>18</a>\n-<a>19</a>\n+<a>x</a>\n"
        " </r>\n\\ No newline at end of file\n"
    )


def test_edits_that_cancel_out_have_no_patch():
    assert edited("<r>1</r>", Edit("/r", "set", "22"), Edit("/r", "set", "1")).patch() == ""


def test_other_encodings_are_binary_only_where_text_would_not_match(tmp_path):
    latin = b'<?xml version="1.0" encoding="ISO-8859-1"?>\n<r>\n<a>1</a>\n\n\n\n<b>\xe9</b>\n</r>\n'
    large = codecs.BOM_UTF16_BE + f"<r>{'<b>é</b>' * 20_000}\n\n\n\n<a/></r>".encode("utf-16-be")
    drafts = [
        edited(latin, Edit("//a", "set", "2"), name="plain.xml"),
        edited(latin, Edit("//a", "set", "ü"), name="new.xml"),
        edited(latin, Edit("//b", "rename", "c"), name="old é.xml"),
        edited(large, Edit("//a", "set", "2"), name="wide.xml"),
    ]
    assert ["GIT binary patch" in draft.patch() for draft in drafts] == [False, True, True, True]
    assert "# +<a>ü</a>" in drafts[1].patch()
    assert len(drafts[3].patch()) < 500
    assert_git_applies(tmp_path, drafts)


def test_odd_names_and_line_ends(tmp_path):
    names = ["with space.xml", "é.xml"] + ['q"\\.xml', "new\n--- a.xml"] * (os.name != "nt")
    text = "<r>\r<a>\u2028\x85</a>\r</r>".encode()
    assert_git_applies(tmp_path, [edited(text, Edit("//a", "delete"), name=each) for each in names])
