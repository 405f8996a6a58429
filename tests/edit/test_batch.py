"""Edits that share a parse give what they give one at a time."""

import os
from random import Random

from oxml_mcp.edit import Edit, EditError, editor
from oxml_mcp.edit.editor import Editor
from oxml_mcp.xpath.fast import searches
from tests.edit.editing import edited

ROUNDS = 300 * int(os.environ.get("OXML_ROUNDS", 1))
XML = (
    "<r>\n<a k='1'><v>1</v><w/></a>\n<a k='2' n='1'>\n <v>2</v> <w>1</w>\n</a>\n"
    "<b>\n<v/>\n<a k='3'><v>1</v><v>2</v></a>\n</b></r>"
)
TESTS = ["", "[1]", "[2]", "[@k='1']", "[@k='2']", "[@n]", "[v='1']", "[w='2' or @n='2']"]
PATHS = ["//a{}/v", "//a{}/w", "/r/a{}/@k", "//a{}/@n", "/r[b='1']/a{}/v", "//v{}", "//b/v{}"]
TESTS += ["[w]", "[.//v]", "[a/@k='3']", "[a[v='2']]", "[v[2]]", "[/r/b/v]", "[@k='3']"]
PATHS += ["//a{}", "//b{}", "/r{}/a", "//b{}/v", "//a{}//v"]


INSERTIONS = ["before", "after", "prepend", "append"]
MARKUP = ["<x/>", "<y k='1'/>", "<v>1</v>", "<x>\n<y/>\n</x>", "1", "<!--c-->", "<x/>\n<y/>"]
PATHS += ["/r", "//b", "//a{}", "//@k"]


def random_edit(random, insertion):
    xpath, value = random.choice(PATHS).format(random.choice(TESTS)), random.choice("12")
    if insertion:
        return Edit(xpath, insertion, random.choice(MARKUP))
    if random.random() < 0.3:
        return Edit(xpath, "delete")
    if "/@" in xpath or random.random() < 0.6:
        return Edit(xpath, "set", value)
    return Edit(xpath.removesuffix("/w"), "set_attribute", value, name=random.choice("kn"))


def test_a_batch_equals_its_edits_one_at_a_time(monkeypatch):
    monkeypatch.setattr(searches, "FEW", 0)  # so that a few elements get an index
    for seed in range(ROUNDS):
        random, edits = Random(seed), []
        xml = text = random.choice(
            [XML, XML, XML.replace("\n", ""), XML.replace("</b>", "</b><!---->")]
        )
        insertions = random.choice([[None], [None, *INSERTIONS], *zip(INSERTIONS)])
        for edit in (random_edit(random, random.choice(insertions)) for _ in range(8)):
            try:
                draft = edited(text, edit)
            except EditError as error:
                if "selects no node" in str(error):
                    edits.append(Edit(**{**vars(edit), "expect": 0}))
            else:
                text = draft.text
                edits.append(Edit(**{**vars(edit), "expect": draft.changes}))
        batched = edited(xml, *edits).text
        with monkeypatch.context() as plain:
            plain.setattr(editor, "is_batchable", lambda *_: False)
            assert batched == edited(xml, *edits).text, seed


def test_independent_edits_are_not_parsed_in_between(monkeypatch):
    monkeypatch.setattr(Editor, "_parse", None)
    edits = [Edit(f"//a[@k='{k}']/{name}", "set", "x") for k in "12" for name in "vw"]
    assert edited(XML, *edits).text.count(">x<") == 4


def test_insertions_at_one_place_or_at_many_share_a_parse(monkeypatch):
    monkeypatch.setattr(Editor, "_parse", None)
    edits = [Edit("/r", "append", f"<n>{number}</n>") for number in range(3)]
    edits += [Edit(f"//a[@k='{k}']", "append", "<m k='0'/>") for k in "12"]
    assert edited("<r>\n <a k='1'/>\n <a k='2'/>\n</r>", *edits).text == (
        "<r>\n <a k='1'>\n  <m k='0'/>\n </a>\n <a k='2'>\n  <m k='0'/>\n </a>\n"
        " <n>0</n>\n <n>1</n>\n <n>2</n>\n</r>"
    )


def test_records_are_deleted_and_changed_by_key_in_one_parse(monkeypatch):
    monkeypatch.setattr(Editor, "_parse", None)
    record = " <a id='{}'><v>{}</v></a>\n".format
    before = "".join(record(n, "old") for n in range(40))
    edits = [
        Edit(f"//a[@id='{n}']/v", "set", "new") if n % 2 else Edit(f"//a[@id='{n}']", "delete")
        for n in range(40)
    ]
    after = "".join(record(n, "new") for n in range(1, 40, 2))
    assert edited(f"<r>\n{before}</r>", *edits).text == f"<r>\n{after}</r>"
