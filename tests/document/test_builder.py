"""Built trees: namespace fix-up, parentless nodes, limits, and XPath over them."""

import gc
import weakref
from dataclasses import replace

import pytest
from hypothesis import given

from oxml_mcp.document import parse
from oxml_mcp.document.builder import Builder, ElementName
from oxml_mcp.document.built import Budget, built_tree
from oxml_mcp.document.nodes import Attribute, Text, is_element
from oxml_mcp.errors import LimitError, TransformError
from oxml_mcp.limits import ELEMENT_DEPTH, KIB, NATIVE
from oxml_mcp.serialization.fragments import write_node
from oxml_mcp.xpath import DynamicContext, StaticContext, XPath
from oxml_mcp.xpath.axes import AXES
from tests.document.random_documents import documents


def written(builder):
    return [write_node(built_tree(item), item, NATIVE) for item in builder.items]


def names_in(document):
    names = document.names
    return [
        (
            names.qualified(element),
            dict(names.in_scope(element)),
            [(names.qualified(Attribute(element, key)), value) for key, value in element.items()],
        )
        for element in filter(is_element, document.top.iter())
    ]


@given(documents)
def test_a_copy_and_its_copy_have_the_same_names_and_content(text):
    original = document = parse(text)
    for _ in range(2):
        builder = Builder(NATIVE)
        builder.copy(document, document.top)
        document = builder.document
        assert names_in(document) == names_in(original) == names_in(parse(*written(builder)))
        assert [(each.tag, each.text or "", each.tail or "") for each in document.top.iter()] == [
            (each.tag, each.text or "", each.tail or "") for each in original.top.iter()
        ]


def test_declares_what_names_need():
    builder = Builder(NATIVE)
    builder.start("{urn:d}r")
    builder.attribute("{urn:a}x", "1")
    builder.start("{urn:p}a", "p")
    builder.attribute("{urn:other}y", "<", "p")
    builder.attribute("{urn:p}z", "")
    builder.start("plain")
    builder.value("1")
    builder.value("2")
    builder.text("&")
    for _ in range(3):
        builder.end()
    assert written(builder) == [
        '<r xmlns="urn:d" xmlns:ns0="urn:a" ns0:x="1">'
        '<p:a xmlns:p="urn:p" xmlns:p_0="urn:other" p_0:y="&lt;" p:z="">'
        '<plain xmlns="">1 2&amp;</plain></p:a></r>'
    ]


def test_a_copy_can_leave_out_namespaces_and_an_element_can_keep_its_own():
    source = parse('<a xmlns:p="urn:p" xmlns:q="urn:q"><b q:k="1"/></a>')
    builder = Builder(NATIVE)
    builder.open(ElementName("r", "", {"n": "urn:n"}, is_inherited=False))
    builder.copy(source, source.root, keeps_namespaces=False)
    builder.end()
    assert [scope for _, scope, _ in names_in(builder.document)] == [
        {"n": "urn:n"},
        {},
        {"q": "urn:q"},
    ]


def test_in_xslt_the_last_attribute_wins_and_a_name_gives_way_to_a_namespace():
    builder = Builder(NATIVE)
    builder.replaces_attributes = True
    builder.start("{urn:a}r", "p")
    builder.attribute("k", "1")
    builder.attribute("k", "2")
    builder.namespace("p", "urn:b")
    builder.end()
    assert written(builder) == ['<p_0:r xmlns:p="urn:b" xmlns:p_0="urn:a" k="2"/>']


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        ([("start", "a"), ("text", "t"), ("attribute", "k", "")], "must come before"),
        ([("start", "a"), ("attribute", "k", ""), ("attribute", "k", "")], "two attributes"),
        ([("start_document",), ("attribute", "k", "")], "child of a document"),
        ([("start", "a", "", {"p": "urn:a"}), ("namespace", "p", "urn:b")], "two namespaces"),
        ([("start", "a"), ("namespace", "", "urn:b")], "cannot have a default"),
    ],
)
def test_refuses_what_is_no_tree(events, cause):
    builder = Builder(NATIVE)
    for name, *arguments in events[:-1]:
        getattr(builder, name)(*arguments)
    with pytest.raises(TransformError, match=cause):
        getattr(builder, events[-1][0])(*events[-1][1:])


@pytest.mark.parametrize("axis", AXES)
def test_axes_from_parentless_nodes(axis):
    document = parse('<a k="1">t<a><b/>u</a><!--c--><b/></a>')
    context = DynamicContext([document])
    builder = Builder(context.budget(NATIVE))
    builder.copy(document, document.root)
    builder.attribute("k", "1")
    builder.text("")
    builder.text("t")
    builder.comment("c")
    builder.namespace("p", "urn:p")
    variables = {"n": builder.items}

    def run(source, *, fast=True):
        xpath = XPath(source, StaticContext(version="3.1", variables=["n"]), fast=fast)
        return list(xpath.evaluate(context, variables=variables))

    assert run("$n/..") == []
    assert run("$n ! root()") == run("reverse($n)/.") == builder.items
    for test in ("a", "*", "node()", "text()", "comment()"):
        for source in (f"$n/{axis}::{test}", f"($n//node() | /a)/{axis}::{test}[1]"):
            assert run(source) == run(source, fast=False), source


def test_places_are_optional():
    builder = Builder(NATIVE)
    builder.start("a")
    builder.place(3, 5)
    builder.attribute("k", "")
    builder.start("b")
    builder.end()
    builder.text("t")
    builder.place(4)
    builder.end()
    top, positions = builder.document.top, builder.document.positions
    nodes = top, Attribute(top, "k"), top[0], Text(top[0], True)
    assert list(map(positions.line, nodes)) == [3, 3, 3, 4]
    builder.comment("c")
    assert builder.document.positions.line(builder.document.top) == 0


def test_depth_is_bounded_as_for_parsed_text():
    deepest = parse("<a>" * ELEMENT_DEPTH + "</a>" * ELEMENT_DEPTH)
    builder = Builder(NATIVE)
    builder.copy(deepest, deepest.top)
    builder.start("a")
    with pytest.raises(LimitError, match="256 deep"):
        builder.copy(deepest, deepest.top)
    builder = Builder(NATIVE)
    for _ in range(ELEMENT_DEPTH):
        builder.start("a")
    with pytest.raises(LimitError, match="256 deep"):
        builder.start("a")


def test_only_trees_in_use_count_towards_the_limit():
    budget = Budget(replace(NATIVE, output_bytes=100 * KIB))

    def tree():
        builder = Builder(budget)
        builder.text("x" * 10 * KIB)
        return builder.document

    first = weakref.ref(tree())
    for _ in range(30):
        tree()
    gc.collect()
    assert first() is None
    with pytest.raises(LimitError, match="limit of 100 KiB"):
        [tree() for _ in range(30)]
