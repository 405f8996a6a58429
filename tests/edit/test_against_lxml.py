"""Any edit equals the same change made with lxml, and leaves the other characters alone."""

import os
from copy import deepcopy
from random import Random

import pytest
from lxml import etree

from oxml_mcp.document import parse
from oxml_mcp.document.nodes import Attribute, Text
from oxml_mcp.edit import ACTIONS, Edit, EditError
from tests.edit.editing import edited
from tests.edit.random_xml import random_document, random_text

ROUNDS = 60 * int(os.environ.get("OXML_ROUNDS", 1))
MARKUP = ["<n/>", "<n a='1'>\n  <m>1\n2</m>\n</n>", "<!--c--><n/>", "t<p:n>&lt;</p:n> u"]
KINDS = {
    "set": ["*[not(node()[not(self::text())])]", "@*", "text()"],
    "set_attribute": ["*"],
    "rename": ["*", "@id"],
    "delete": ["*/*", "r/*", "@*", "text()", "*/comment()"],
    "prepend": ["*"],
    "append": ["*"],
    "unwrap": ["*/*", "*/*[not(*)]"],
}
VALUES = {
    "rename": ["z", "p:z"],
    "delete": [None],
    "unwrap": [None],
    "wrap": ["<p:z a='1'/>", "<z></z>"],
}
BESIDE = ["*/*", "r/*", "*/*[not(*)]", "*/comment()", "*/processing-instruction()"]
ALLOWED_REFUSALS = ("overlap", "selects no node", "comes from an entity")


def random_edit(random, action):
    nodes = f"(//{random.choice(KINDS.get(action, BESIDE))})"
    xpath = f"{nodes}[position() mod {random.randint(1, 4)} = 0]"
    if action in ("set", "set_attribute"):
        name = random.choice(["id", "new", "p:k"]) if action == "set_attribute" else None
        return Edit(xpath, action, random_text(random), name=name)
    return Edit(xpath, action, random.choice(VALUES.get(action, MARKUP)))


def expanded(name, element, *, is_attribute):
    prefix, _, local = name.rpartition(":")
    uri = element.nsmap.get(prefix or None) if prefix or not is_attribute else None
    return f"{{{uri}}}{local}" if uri else local


def add_text(parent, index, text, *, first=False):
    """To the run before the child at `index`."""
    owner, side = (parent[index - 1], "tail") if index else (parent, "text")
    old, new = getattr(owner, side) or "", text or ""
    setattr(owner, side, new + old if first else old + new)


def insert(parent, index, markup, *, before_text):
    declarations = "".join(
        f' xmlns{f":{prefix}" if prefix else ""}="{uri}"' for prefix, uri in parent.nsmap.items()
    )
    new = etree.fromstring(f"<w{declarations}>{markup}</w>")
    moved = ""
    if before_text:
        owner, side = (parent[index - 1], "tail") if index else (parent, "text")
        moved = getattr(owner, side)
        setattr(owner, side, None)
    add_text(parent, index, new.text)
    parent[index:index] = map(deepcopy, new)
    add_text(parent, index + len(new), moved)


def change_with_lxml(node, edit):
    action, value, parent = edit.action, edit.value, node.getparent()
    if isinstance(node, str) and node.is_attribute:
        old = parent.attrib.pop(node.attrname)
        if action == "set":
            parent.set(node.attrname, value)
        elif action == "rename":
            parent.set(expanded(value, parent, is_attribute=True), old)
    elif isinstance(node, str):
        setattr(parent, "tail" if node.is_tail else "text", value)
    elif action == "set":
        node.text = value
    elif action == "set_attribute":
        node.set(expanded(edit.name, node, is_attribute=True), value)
    elif action == "rename":
        node.tag = expanded(value, node, is_attribute=False)
    elif action == "wrap":
        insert(parent, parent.index(node), value, before_text=False)
        wrapper = node.getprevious()
        wrapper.tail, node.tail = node.tail, None
        wrapper.append(node)
    elif action == "unwrap":
        node.tag = "unwrapped"
        etree.strip_tags(parent, "unwrapped")
    elif action in ("prepend", "append"):
        insert(node, len(node) * (action == "append"), value, before_text=action == "prepend")
    else:
        if action != "delete":
            is_after = action == "after"
            insert(parent, parent.index(node) + is_after, value, before_text=is_after)
        if action in ("delete", "replace"):
            add_text(parent, parent.index(node), node.tail)
            parent.remove(node)


def as_tree(element, clean):
    runs = [element.text or "", *(child.tail or "" for child in element)]
    children = [as_tree(child, clean) for child in element]
    return element.tag, dict(element.attrib), clean(runs), children


def without_layout(runs):
    return runs if "".join(runs).strip(" \t\n") else []


def without_space(runs):
    """Deleting a node that has its own line removes the line, in mixed content too."""
    return ["".join(run.split()) for run in runs]


def spans_of(nodes, root, document):
    ours = dict(zip(root.iter(), document.root.iter(), strict=True))
    for node in nodes:
        if isinstance(node, str):
            owner = ours[node.getparent()]
            node = (
                Attribute(owner, node.attrname) if node.is_attribute else Text(owner, node.is_tail)
            )
        yield document.positions.span(ours.get(node, node))


def assert_rest_is_kept(old, new, spans, strips_space):
    pieces, done = [], 0
    for start, end in [*sorted(spans), (len(old), len(old))]:
        pieces.append(old[done:start].strip(" \t\r\n" if strips_space else ""))
        done = max(done, end)
    assert new.startswith(pieces[0]) and new.rstrip().endswith(pieces[-1].rstrip())
    place = 0
    for piece in pieces:
        place = new.index(piece, place) + len(piece)


@pytest.mark.parametrize("action", ACTIONS)
def test_an_edit_equals_that_of_lxml(action):
    made = 0
    for seed in range(ROUNDS):
        random = Random(f"{action}{seed}")
        xml, edit = random_document(random), random_edit(random, action)
        try:
            draft = edited(xml, edit)
        except EditError as error:
            assert any(reason in str(error) for reason in ALLOWED_REFUSALS), (xml, edit)
            continue
        root = etree.fromstring(xml.encode())
        nodes = root.xpath(edit.xpath)
        spans = list(spans_of(nodes, root, parse(xml)))
        for node in nodes:
            change_with_lxml(node, edit)
        clean = list if action in ("set", "set_attribute", "rename") else without_layout
        clean = without_space if action in ("delete", "unwrap") else clean
        ours = etree.fromstring(draft.text.encode())
        assert as_tree(ours, clean) == as_tree(root, clean), (xml, edit)
        assert draft.changes == len(nodes)
        assert_rest_is_kept(xml, draft.text, spans, action in ("delete", "unwrap"))
        made += 1
    assert made > ROUNDS / 3
