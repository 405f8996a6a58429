"""Seeded properties of the comparison, with lxml's canonical form as the judge."""

import os
import re
from copy import deepcopy
from itertools import pairwise
from random import Random

import pytest
from lxml import etree

from oxml_mcp.diff import compare
from oxml_mcp.diff.identical_markup import IdenticalMarkup
from oxml_mcp.diff.sequences import align, longest_increasing
from oxml_mcp.document import parse
from oxml_mcp.limits import NATIVE
from oxml_mcp.tools import call_tool
from tests.edit.random_xml import random_document

ROUNDS = 150 * int(os.environ.get("OXML_ROUNDS", 1))


def changes(xml, other, **options):
    result = compare(parse(xml), parse(other), {}, NATIVE, **options)
    return [result.describe(difference) for difference in result.differences]


def written(root):
    return etree.tostring(root.getroottree(), encoding="unicode")


def canonical(xml):
    """Without the white space between the children of elements that have no text."""
    root = etree.fromstring(xml.encode())
    for parent in root.iter(etree.Element):
        runs = [parent.text or "", *(child.tail or "" for child in parent)]
        if not "".join(runs).strip():
            parent.text = None
            for child in parent:
                child.tail = None
    return etree.tostring(root.getroottree(), method="c14n", exclusive=True)


def test_a_document_equals_its_formatted_reprefixed_and_shuffled_self():
    for seed in range(ROUNDS):
        random = Random(seed)
        xml = random_document(random)
        root = etree.fromstring(xml.encode())
        for element in root.iter(etree.Element):
            attributes = random.sample(element.items(), len(element.attrib))
            element.attrib.clear()
            element.attrib.update(attributes)
        other = re.sub(r"(?<=[</ ])p:", "q:", written(root)).replace("xmlns:p=", "xmlns:q=")
        arguments = {"xml": other, "indent": random.choice([0, 1, 4])}
        other = call_tool("xml_format", arguments)["structuredContent"]["xml"]
        assert changes(xml, other) == [], (xml, other)


def test_a_document_equals_its_reordered_self_only_when_order_is_ignored():
    for seed in range(ROUNDS):
        random = Random(seed)
        xml = random_document(random)
        root = etree.fromstring(xml.encode())
        for parent in list(root.iter("{*}r", "{*}a", "{*}item")):
            parent[:] = random.sample(list(parent), len(parent))
        other = written(root)
        assert changes(xml, other, ignore_order=True) == []
        assert bool(changes(xml, other)) == (canonical(xml) != canonical(other)), (xml, other)


def mutate(random, element, mark):
    """One edit at the element. Returns what some change must show of it."""
    parent, kind = element.getparent(), random.randrange(6)
    if kind == 0 and not len(element):
        element.text = mark
    elif kind == 1:
        element.tag = etree.QName(etree.QName(element).namespace, mark)
    elif kind == 2:
        element.insert(random.randint(0, len(element)), etree.Comment(mark))
    elif kind == 3 and parent is not None:
        element.addnext(copy := deepcopy(element))
        copy.set("copy", mark)
    elif kind == 4 and parent is not None:
        element.tail = mark
    else:
        element.set(random.choice(["id", "n", "new"]), mark)
    return mark


def test_each_edited_node_is_named_and_each_path_finds_its_node():
    for seed in range(ROUNDS):
        random = Random(seed)
        xml = random_document(random)
        root = etree.fromstring(xml.encode())
        elements = list(root.iter(etree.Element))
        chosen = random.sample(elements, min(3, len(elements)))
        marks = [mutate(random, element, f"mark{n}") for n, element in enumerate(chosen)]
        other = written(root)
        for found, side in ((changes(xml, other), "new"), (changes(other, xml), "old")):
            shown = " ".join(getattr(change, side) or "" for change in found)
            assert all(mark in shown for mark in marks), (xml, other)
        for change in changes(xml, other):
            tree = root if change.kind == "added" else etree.fromstring(xml.encode())
            assert len(tree.xpath(change.path)) == 1, change


@pytest.mark.parametrize("by_spelling", [True, False])
def test_equal_means_the_same_canonical_form(by_spelling, monkeypatch):
    """Among few distinct values, where edits often cancel out. The fast path changes nothing."""
    if not by_spelling:
        monkeypatch.setattr(IdenticalMarkup, "can_decide", lambda *_: False)
    nodes = ["<a/>", "<a />", "<a>1</a>", "<a>&#49;</a>", "<a id='1'/>", "<b><a/></b>", "<!--c-->"]
    verdicts = set()
    for seed in range(ROUNDS * 4):
        random = Random(seed)
        children = random.choices(nodes, k=random.randint(1, 6))
        others = list(children)
        for _ in range(random.randint(1, 2)):
            taken = others.pop(random.randrange(len(others)))
            others.insert(random.randint(0, len(others)), random.choice([taken, *nodes[:4]]))
        xml, other = (f"<r>{''.join(each)}</r>" for each in (children, others))
        is_equal = canonical(xml) == canonical(other)
        assert (not changes(xml, other)) == is_equal, (xml, other)
        is_shuffle = sorted(canonical(f"<r>{each}</r>") for each in children) == sorted(
            canonical(f"<r>{each}</r>") for each in others
        )
        assert (not changes(xml, other, ignore_order=True)) == is_shuffle, (xml, other)
        verdicts.add(is_equal)
    assert verdicts == {True, False}


def levenshtein(old, new):
    row = list(range(len(new) + 1))
    for number, item in enumerate(old, 1):
        above, row = row, [number]
        for place, other in enumerate(new):
            row.append(min(above[place] + (item != other), above[place + 1] + 1, row[-1] + 1))
    return row[-1]


def test_an_alignment_is_a_shortest_edit_script():
    for seed in range(ROUNDS):
        random = Random(seed)
        old, new = (random.choices(range(3), k=random.randrange(12)) for _ in range(2))
        pairs = align(old, new)
        assert all(old[one] == new[other] for one, other in pairs)
        stops = [(-1, -1), *pairs, (len(old), len(new))]
        gaps = [(c - a - 1, d - b - 1) for (a, b), (c, d) in pairwise(stops)]
        assert min(map(min, gaps)) >= 0
        assert sum(map(max, gaps)) == levenshtein(old, new)


def test_longest_increasing():
    assert longest_increasing([3, 0, 4, 1, 2, 9, 5, 6]) == [1, 3, 4, 6, 7]
