"""Damaged XML, whole and in one pass, and the patch of xml_check."""

import os
import shutil
import subprocess
from random import Random

import pytest
from hypothesis import given, settings

import oxml_mcp
from oxml_mcp.document import sections
from oxml_mcp.inputs.repair.fixes import Tally
from oxml_mcp.inputs.repair.repairer import Repairer
from oxml_mcp.limits import NATIVE
from oxml_mcp.store import MemoryStore, content
from oxml_mcp.streaming import repairing
from oxml_mcp.tools import Host, call_tool
from tests.document.random_documents import documents
from tests.inputs.samples import EXPORTS, call, hints, refusal, values

ROUNDS = 60 * int(os.environ.get("OXML_ROUNDS", 1))
#: Each blemish with what it means.
BLEMISHES = {
    "&#55357;&#56832;": "😀",
    "&#xD83D;&#xDE00;": "😀",
    "&#55357;": "\ufffd",
    "\x01": "",
    "&#x1B;": "",
    "\x0b": " ",
    "R&D ": "R&D ",
    "?a=1&b=2 ": "?a=1&b=2 ",
    "&nbsp;&eacute;": "\xa0é",
    "&amp;lt;": "&lt;",
    "word": "word",
}


def as_xml(text, **arguments):
    return values("a.xml", text.encode(), "/*", output="xml", **arguments)[0]


@settings(max_examples=40)
@given(documents)
def test_a_sound_document_gets_no_repair(text):
    for guesses in (False, True):
        assert Repairer(NATIVE, Tally(), guesses=guesses).find(text) == ([], len(text))


@pytest.mark.parametrize(
    ("damaged", "repaired"),
    [
        ("<r><![CDATA[a&b &nbsp;]]><!-- & -->&</r>", "<r>a&amp;b &amp;nbsp;<!-- & -->&amp;</r>"),
        ('<!DOCTYPE r [<!ENTITY copy "c">]><r>&copy;&reg;</r>', "<r>c®</r>"),
        ('<?xml version="1.0" encoding="utf-16"?><r>é</r>', "<r>é</r>"),
        ('<?xml version="1.0" encoding="US-ASCII"?><r>é</r>', "<r>é</r>"),
        ("<a><a/></a>\ufeff<?xml version='1.0'?><b/>", "<documents><a><a/></a><b/></documents>"),
    ],
)
def test_what_has_one_meaning_is_repaired_unasked(damaged, repaired):
    assert as_xml(damaged) == repaired
    assert "Damaged XML was repaired" in hints("a.xml", damaged.encode())


@pytest.mark.parametrize(
    ("damaged", "recovered"),
    [
        ("<r><a>1</a><a>2", "<r><a>1</a><a>2</a></r>"),
        ('<r><a n="1"/><a n="2', '<r><a n="1"/></r>'),
        ("<r><a>1<a>2</a><a>3</a></r>", "<r><a>1</a><a>2</a><a>3</a></r>"),
        ("<r><a>1</A><b>2</b></r>", "<r><a>1</a><b>2</b></r>"),
        ("<r>a<br>b</r>", "<r>a<br/>b</r>"),
        ("<r>1 < 2</r>", "<r>1 &lt; 2</r>"),
        ("<r a=1 b c='2'c='3'/>", '<r a="1" b="" c="2"/>'),
        ("<r>&co;</r>", "<r>&amp;co;</r>"),
        ("<x:r/>", '<x:r xmlns:x="urn:undeclared:x"/>'),
        ("Warning: low memory\n<r/>", "<r/>"),
        ('<!DOCTYPE r [<!ATTLIST r k CDATA "d"> oops ]><r/>', "<r/>"),
    ],
)
def test_a_guess_is_made_only_if_it_is_asked_for(damaged, recovered):
    refusal("a.xml", damaged.encode())
    assert as_xml(damaged, recover=True) == recovered


def test_a_broken_doctype_that_an_entity_needs_is_not_passed_over():
    text = b'<!DOCTYPE r [<!ENTITY copy "mine"> oops ]><r>&copy;</r>'
    assert "&copy; is declared in a DOCTYPE that is broken" in refusal("a.xml", text)


@pytest.mark.parametrize("tool", ["xml_check", "xml_validate", "xml_format", "xml_edit"])
def test_these_never_repair_even_after_a_query(tool):
    host = Host(documents=MemoryStore({"a.xml": b"<r>&</r>"}))
    assert not call_tool("xml_query", {"document": "a.xml", "xpath": "/r"}, host)["isError"]
    more = {
        "xml_edit": {"edits": [{"xpath": "/r", "action": "set", "value": "x"}]},
        "xml_validate": {"dtd": "<!ELEMENT r ANY>"},
    }
    result = call_tool(tool, {"document": "a.xml", **more.get(tool, {})}, host)
    assert result["isError"] and "line 1, column 4" in result["content"][0]["text"]


def test_lines_are_those_of_the_file():
    text = EXPORTS["export.xml"].replace('<Record type="Heart', "<Record a='&' type=\"Heart")
    nodes = oxml_mcp.parse(text, recover=True).query("//Record").items
    assert [node.line for node in nodes] == [13, 14, 15]
    assert "line 15, column 20" in refusal("a.xml", text.replace('Count" value="380', "<").encode())


def damaged_export(random):
    """A text, and the values of its records."""
    records = [random.choices(list(BLEMISHES), k=3) for _ in range(random.randint(40, 80))]
    is_sound = random.randrange(len(records))  # so far, which one pass reads with no repairs
    records[:is_sound] = [["word"]] * is_sound
    forms = ['<i v="{}"/>\r\n', "<i><v>{}</v></i>", "<g><!-- & --><i v='{}'>x</i></g>\n"]
    parts = [random.choice(forms).format("".join(record)) for record in records]
    if random.random() < 0.3:
        text = "".join(f"<?xml version='1.0'?>\n<r>{part}</r>\n" for part in parts)
    else:
        text = f"<r>{''.join(parts)}</r>"
    return text, ["".join(BLEMISHES[each] for each in record) for record in records]


@pytest.mark.parametrize("recover", [False, True])
def test_one_pass_repairs_as_the_whole_tree_does(monkeypatch, recover):
    monkeypatch.setattr(sections, "SECTION_CHARACTERS", 60)
    monkeypatch.setattr(content, "PIECE_BYTES", 70)
    monkeypatch.setattr(repairing, "MIB", 150)
    for seed in range(ROUNDS // 5):
        text, expected = damaged_export(Random(seed))
        ask = {"document": "a.xml", "xpath": "//i/(@v | v)", "recover": recover}
        stores = (MemoryStore({"a.xml": text.encode()}, limit) for limit in (10**6, 500))
        whole, streamed = (call_tool("xml_query", ask, Host(documents=each)) for each in stores)
        assert whole["structuredContent"]["values"] == expected, seed
        assert streamed["structuredContent"]["values"] == expected, seed
        said = (each["structuredContent"].get("hints", [""])[0] for each in (whole, streamed))
        assert len(set(said)) == 1, seed


def mutated(random):
    text = random.choice([*EXPORTS.values(), damaged_export(random)[0][-900:]])
    text = text.replace("\x03", "")
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(text))
        text = (
            text[:at]
            + random.choice(["", "", "<", ">", '"', "&", "</x>", "<y>"])
            + text[at + random.randint(0, 9) :]
        )
    return text[: random.choice([None, None, random.randrange(len(text) + 1)])]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_the_patch_gives_the_tree_that_recover_reads(tmp_path):
    texts = {f"{seed}.xml": mutated(Random(seed)).encode() for seed in range(ROUNDS)}
    patches = {}
    for name, text in texts.items():
        result = call("xml_check", {name: text}, document=name, recover=True)
        if "repairs them all" in result["content"][0]["text"]:
            patches[name] = result["structuredContent"]["patch"]
            (tmp_path / name).write_bytes(text)
    assert len(patches) > len(texts) / 2  # the others have lost their prolog or their root
    command = ["git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"]
    subprocess.run(command, input="".join(patches.values()).encode(), cwd=tmp_path, check=True)
    for name in patches:
        patched = (tmp_path / name).read_bytes()
        assert not call("xml_check", {name: patched}, document=name)["isError"], name
        # What `recover` leaves out keeps its line ends, and what the patch removes does not.
        tree = "translate(serialize(/), codepoints-to-string((10, 32)), '')"
        assert values(name, patched, tree) == values(name, texts[name], tree, recover=True), name


def test_a_text_with_a_lone_surrogate_gets_its_faults_and_no_patch():
    result = call_tool("xml_check", {"xml": "<b>\udcff\nx", "recover": True})
    assert result["structuredContent"]["failure_count"] == 2
    assert "patch" not in result["structuredContent"]
    assert "\udcff" not in result["content"][0]["text"]


def test_a_fault_that_the_patch_leaves_is_listed_last():
    result = call("xml_check", {}, xml='<r>&<a xmlns:xml="u"/></r>', recover=True)
    assert "is not enough" in result["content"][0]["text"]
    assert [each["column"] for each in result["structuredContent"]["failures"]] == [4, 5]
