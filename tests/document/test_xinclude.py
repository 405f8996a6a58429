import pytest
from lxml import etree

from oxml_mcp.document import parse
from oxml_mcp.document.nodes import Attribute, Text
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.document.xinclude import IncludeError
from oxml_mcp.errors import LimitError, NotWellFormedError
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.serialization.fragments import write_node

XI = 'xmlns:xi="http://www.w3.org/2001/XInclude"'
FILES = {
    "a.xml": '<?xml version="1.0"?>\n<a n="1">\n<p xml:id="x">one</p>-<p>two</p></a>',
    "ns.xml": '<p:a xmlns:p="urn:other" xmlns="urn:inner"><b p:c="1"/></p:a>',
    "dtd.xml": '<!DOCTYPE a [<!ENTITY e "text"><!ATTLIST b k ID #IMPLIED>]><a><b k="y">&e;</b></a>',
    "sub/outer.xml": f'<outer {XI}><xi:include href="inner.xml"/></outer>',
    "sub/inner.xml": "<inner/>",
    "t.txt": "1 < 2\n",
}


def book(content):
    return f'<book {XI} xmlns:p="urn:p">{content}</book>'


def read(content, limits=NATIVE, **more):
    return parse(book(content), limits, resolver=Resolver({**FILES, **more}))


def infoset(text):
    root = etree.fromstring(text, etree.XMLParser(collect_ids=False))
    return [
        (node.tag, node.prefix, dict(node.attrib), node.text, node.tail) for node in root.iter()
    ]


@pytest.mark.parametrize(
    "content",
    [
        'x<xi:include href="a.xml"/>y<xi:include href="a.xml"/>',
        'x<xi:include href="t.txt" parse="text"/>y<b/><xi:include href="t.txt" parse="text"/>',
        '<xi:include href="ns.xml"/>',
        '<xi:include href="sub/outer.xml"/>',
        '<xi:include href="a.xml" xpointer="x"/>',
        '<xi:include href="dtd.xml" xpointer="y"/>',
        '<xi:include href="a.xml" xpointer="element(/1/2)"/>',
        '<xi:include href="a.xml" xpointer="element(none)element(x)"/>',
        '<xi:include href="a.xml" xpointer="xpointer(/*/*)"/>',
        '<xi:include href="a.xml" xpointer="xpointer(/*/node())"/>',
        """<xi:include href="a.xml" xpointer="xpointer(id('x'))"/>""",
        '<b xml:id="own">x</b><c><xi:include xpointer="element(/1/1)"/></c>',
        '<xi:include href="none.xml"><xi:fallback>x<b/>y</xi:fallback></xi:include>z',
        '<xi:include href="none.xml"><xi:fallback/></xi:include>',
        '<xi:include href="no"><xi:fallback><xi:include href="a.xml"/></xi:fallback></xi:include>',
        '<xi:include href="a.xml"><xi:fallback><xi:include href="no"/></xi:fallback></xi:include>',
    ],
)
def test_the_tree_is_that_of_libxml2(content, tmp_path):
    (tmp_path / "sub").mkdir()
    for name, text in {**FILES, "book.xml": book(content)}.items():
        (tmp_path / name).write_bytes(text.encode())
    theirs = etree.parse(tmp_path / "book.xml", etree.XMLParser(no_network=True))
    theirs.xinclude()
    document = read(content)
    ours = write_node(document, document.root, NATIVE)
    assert infoset(ours) == infoset(etree.tostring(theirs))


def test_an_included_element_does_not_take_the_default_namespace():
    document = read('<in xmlns="urn:d"><xi:include href="sub/inner.xml"/></in>')
    assert parse(write_node(document, document.top, NATIVE)).root[0][0].tag == "inner"


def test_comments_around_an_included_root_come_with_it():
    document = read('<xi:include href="x"/>', x="<!--1-->\n<a>2</a>\n<?p 3?>")
    assert [(node.text, node.tail) for node in document.root] == [
        ("1", None),
        ("2", None),
        ("p 3", None),
    ]


def test_positions_name_the_included_file():
    include = '<xi:include href="a.xml"/>'
    document = read(f"\n<own/>{include}tail")
    own, included = document.root
    positions = document.positions

    def described(node):
        return positions.file(node), positions.line(node), positions.origin(node)

    assert described(own) == (None, 2, "document")
    assert described(Attribute(included, "n")) == ("a.xml", 2, "file")
    assert described(Text(included[0], False)) == ("a.xml", 3, "file")
    assert described(Text(included, True)) == (None, 2, "document")
    assert document.text[slice(*positions.span(included[0]))] == include
    assert positions.node_at(document.text.index("<own")) is own
    assert positions.node_at(document.text.index("href")) is included
    assert document.ids == {"x": included[0]}
    assert document.without_includes.root[1].get("href") == "a.xml"


def test_included_text_is_not_taken_for_the_documents_own():
    document = read('a<xi:include href="w.txt" parse="text"/>', **{"w.txt": "\ufeffb\r\nc"})
    assert document.root.text == "ab\nc"
    assert document.positions.origin(Text(document.root, False)) == "entity"


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [
        ('href="none.xml"', ""),
        ('href="a.xml#x"', "xpointer"),
        ('href="a.xml" parse="html"', "parse"),
        ('href="a.xml" xpointer="none"', 'nothing at "none"'),
        ('href="a.xml" xpointer="xpointer(//p/..)"', "not supported"),
    ],
)
def test_an_include_that_fails_stays_and_is_listed(attributes, reason):
    document = read(f'<xi:include href="t.txt" parse="text"/><xi:include {attributes}/>')
    [unread] = document.unread
    assert unread.node is document.root[0]
    assert reason in unread.reason


def test_a_fallback_is_listed_and_needs_a_place_where_the_file_could_have_been():
    text = book('<xi:include href="b.xml"><xi:fallback><b/></xi:fallback></xi:include>')
    used, unused = parse(text, resolver=Resolver(FILES)), parse(text, resolver=Resolver())
    assert (used.root[0].tag, used.unread[0].node) == ("b", used.root)
    assert unused.unread[0].node is unused.root[0]
    assert not unused.is_current(Resolver(FILES))
    assert not used.is_current(Resolver({"b.xml": "<b/>"}))


def test_the_root_may_be_included():
    resolver = Resolver(FILES)
    assert parse(f'<xi:include {XI} href="a.xml"/>', resolver=resolver).root.tag == "a"
    with pytest.raises(IncludeError, match="exactly one element"):
        parse(f'<xi:include {XI} href="t.txt" parse="text"/>', resolver=resolver)


def test_a_loop_is_an_error():
    with pytest.raises(IncludeError, match=r'of x: "y" includes itself'):
        read(
            '<xi:include href="x"/>',
            x=book('<xi:include href="y"/>'),
            y=book('<xi:include href="x"/>'),
        )


def test_a_fault_in_an_included_file_names_it():
    with pytest.raises(NotWellFormedError, match="line 2, column 1 of x"):
        read('<xi:include href="x"><xi:fallback/></xi:include>', x="<a>\n</b>")


def test_limits():
    with pytest.raises(LimitError, match="1,000 bytes"):
        read('<xi:include href="x" parse="text"/>' * 11, Limits(expansion_bytes=1000), x="x" * 100)
    read('<xi:include href="x"/>', x="<a>" * 255 + "</a>" * 255)
    with pytest.raises(LimitError, match="256"):
        read('<xi:include href="x"/>', x="<a>" * 256 + "</a>" * 256)
