"""Each action's exact output, and each refusal."""

import pytest

from oxml_mcp.document.resolver import Resolver
from oxml_mcp.edit import Edit, EditError
from tests.edit.editing import edited

LATIN = '<?xml version="1.0" encoding="ISO-8859-1"?>'
ENTITIES = '<!DOCTYPE r [<!ENTITY co "Acme"><!ENTITY sign "<b>x</b>y">]>'
DEFAULTS = '<!DOCTYPE r [<!ATTLIST r d CDATA "1">]>'
LIST = "<r>\n\t<a/>\n\t<b/>\n</r>"


def attribute(xpath, name, value):
    return Edit(xpath, "set_attribute", value, name=name)


# fmt: off
RESULTS = [
    # set
    ("<r >x</r >", Edit("/r", "set", "a<&]]>\r"), "<r >a&lt;&amp;]]&gt;&#13;</r >"),
    ("<r a='1' />", Edit("/r", "set", "x"), "<r a='1'>x</r>"),
    ("<r/>", Edit("/r", "set", ""), "<r/>"),
    ("<r>&#65;</r>", Edit("/r", "set", "A"), "<r>&#65;</r>"),
    ("<r>\r\n<a/></r>", Edit("//a", "set", "1\n2"), "<r>\r\n<a>1\r\n2</a></r>"),
    ("<r><![CDATA[x]]></r>", Edit("/r", "set", "<b>]]>"), "<r><![CDATA[<b>]]]]><![CDATA[>]]></r>"),
    ("<r> <!--c--> 1 <?p?> </r>", Edit("/r", "set", "2"), "<r><!--c-->2<?p?></r>"),
    ("<r>a<b/>c</r>", Edit("/r/text()[2]", "set", "&"), "<r>a<b/>&amp;</r>"),
    ("<r a = 'x'/>", Edit("//@a", "set", "'\"\n<"), "<r a = '&apos;\"&#10;&lt;'/>"),
    ("<r><!--a--></r>", Edit("//comment()", "set", " <b> "), "<r><!-- <b> --></r>"),
    ("<?p\ta?><r/>", Edit("/node()[1]", "set", "b"), "<?p\tb?><r/>"),
    (f"{ENTITIES}<r>&co;</r>", Edit("/r", "set", "x"), f"{ENTITIES}<r>x</r>"),
    (f"{DEFAULTS}<r/>", Edit("/r/@d", "set", "2"), f'{DEFAULTS}<r d="2"/>'),
    (f"{LATIN}<r/>", Edit("/r", "set", "é€"), f"{LATIN}<r>é&#8364;</r>"),
    (f"{LATIN}<r><![CDATA[x]]></r>", Edit("/r", "set", "é€<"),
     f"{LATIN}<r><![CDATA[é]]>&#8364;<![CDATA[<]]></r>"),
    ("<r><p>2</p><p>0.1</p></r>", Edit("//p", "set", value_xpath=". + 1"),
     "<r><p>3</p><p>1.1</p></r>"),
    # set_attribute
    ("<r a='1'/>", attribute("/r", "b", "2"), "<r a='1' b='2'/>"),
    ("<r a='1' />", attribute("/r", "a", "2"), "<r a='2' />"),
    ('<r\r\n    a="1">x</r>', attribute("/r", "b", "2"), '<r\r\n    a="1"\r\n    b="2">x</r>'),
    ("<r/>", attribute("/r", "xml:lang", "en"), '<r xml:lang="en"/>'),
    ("<r/>", attribute("/r", "n:a", "1"), '<r xmlns:n="urn:n" n:a="1"/>'),
    ('<r xmlns:q="urn:n" q:a="0"/>', attribute("/r", "n:a", "1"), '<r xmlns:q="urn:n" q:a="1"/>'),
    ('<r xmlns:n="urn:x"/>', attribute("/r", "n:a", "1"),
     '<r xmlns:n="urn:x" xmlns:n2="urn:n" n2:a="1"/>'),
    ('<r xmlns="urn:n"/>', attribute("/*", "n:a", "1"),
     '<r xmlns="urn:n" xmlns:n="urn:n" n:a="1"/>'),
    ('<r xmlns="urn:old"/>', attribute("/*", "xmlns", "urn:new"), '<r xmlns="urn:new"/>'),
    # rename
    ("<a x='1'><a/></a >", Edit("//a", "rename", "bb"), "<bb x='1'><bb/></bb >"),
    ('<r xmlns="urn:n"><a/></r>', Edit("//n:a", "rename", "n:b"), '<r xmlns="urn:n"><b/></r>'),
    ("<r>x</r>", Edit("/r", "rename", "n:r"), '<n:r xmlns:n="urn:n">x</n:r>'),
    ("<r a = '&#65;'/>", Edit("//@a", "rename", "b"), "<r b = '&#65;'/>"),
    ("<?p a?><r/>", Edit("/node()[1]", "rename", "q"), "<?q a?><r/>"),
    # delete
    (LIST, Edit("//a", "delete"), "<r>\n\t<b/>\n</r>"),
    ("<r>\r\n <a/> <a/> \r\n</r>", Edit("//a", "delete"), "<r>\r\n</r>"),
    ("<r>\n <a/> <b/>\n</r>", Edit("//a", "delete"), "<r>\n  <b/>\n</r>"),
    (LIST, Edit("/r/node()", "delete"), "<r></r>"),
    ("<!--a-->\n<r/>\n<!--b-->\n<!--c-->", Edit("//comment()", "delete"), "<r/>"),
    ("\ufeff<!--a-->\n<r/>", Edit("//comment()", "delete"), "\ufeff<r/>"),
    ('<r xml:space="preserve">\n <a/>\n</r>', Edit("//a", "delete"),
     '<r xml:space="preserve">\n \n</r>'),
    ("<r>x\r<a/>y<a/>\r<a/>\nz</r>", Edit("//a[1]", "delete"), "<r>x\ry<a/>\r<a/>\nz</r>"),
    ("<r a='1' b='2'/>", Edit("//@*", "delete"), "<r/>"),
    ("<r\n  a='1'\n  b='2'/>", Edit("//@a", "delete"), "<r\n  b='2'/>"),
    ("<r\n  a='1' b='2'/>", Edit("//@a", "delete"), "<r\n  b='2'/>"),
    ('<r xmlns:u="urn:u"/>', Edit("/r/namespace::u", "delete"), "<r/>"),
    # markup
    (LIST, Edit("//b", "before", "<c/>"), "<r>\n\t<a/>\n\t<c/>\n\t<b/>\n</r>"),
    (LIST, Edit("//a", "after", " <c/><d/>\n"), "<r>\n\t<a/>\n\t<c/>\n\t<d/>\n\t<b/>\n</r>"),
    (LIST, Edit("/r", "prepend", "<c/>"), "<r>\n\t<c/>\n\t<a/>\n\t<b/>\n</r>"),
    (LIST.replace("\n", "\r\n"), Edit("/r", "append", "<c>\n  <d>1\n 2</d>\n</c>"),
     "<r>\r\n\t<a/>\r\n\t<b/>\r\n\t<c>\r\n\t\t<d>1\r\n 2</d>\r\n\t</c>\r\n</r>"),
    (LIST, Edit("//a", "replace", "<c\n  x='1'/>"), "<r>\n\t<c\n\t\tx='1'/>\n\t<b/>\n</r>"),
    (LIST, Edit("//a", "append", "<c/>"), "<r>\n\t<a>\n\t\t<c/>\n\t</a>\n\t<b/>\n</r>"),
    (LIST, Edit("//a", "append", "x <c/>"), "<r>\n\t<a>x <c/></a>\n\t<b/>\n</r>"),
    ("<r>\n</r>", Edit("/r", "append", "<c/>"), "<r>\n  <c/>\n</r>"),
    ("<r><a/></r>\n", Edit("//*", "append", "<c/>"), "<r><a><c/></a><c/></r>\n"),
    ("<p>x\n <b/>y</p>", Edit("//b", "before", "<i/>"), "<p>x\n <i/><b/>y</p>"),
    ("<r/>\n", Edit("/r", "before", "<!--c-->"), "<!--c-->\n<r/>\n"),
    ("<r/>", Edit("/r", "replace", "<s/>"), "<s/>"),
    ('<r xmlns="urn:n"/>', Edit("/*", "append", "<n:a><b/></n:a>"),
     '<r xmlns="urn:n"><a><b/></a></r>'),
    ("<r/>", Edit("/r", "append", "<n:a n:b='1'><n:c/></n:a>"),
     """<r><n:a xmlns:n="urn:n" n:b='1'><n:c/></n:a></r>"""),
    ("<r/>", Edit("/r", "append", "<n:a xmlns:n='urn:own'/>"), "<r><n:a xmlns:n='urn:own'/></r>"),
    (f"{ENTITIES}<r/>", Edit("/r", "append", "<a>&co;</a>"), f"{ENTITIES}<r><a>&co;</a></r>"),
    (f"{LATIN}<r/>", Edit("/r", "append", "<a b='€'>€</a>"),
     f"{LATIN}<r><a b='&#8364;'>&#8364;</a></r>"),
    ('<r xmlns="urn:n"><a>&lt;</a><b/></r>', Edit("//n:b", "append", value_xpath="../n:a"),
     '<r xmlns="urn:n"><a>&lt;</a><b><a>&lt;</a></b></r>'),
    ('<r><a/><b xmlns="urn:n"/></r>', Edit("//n:b", "append", value_xpath="../a"),
     '<r><a/><b xmlns="urn:n"><a xmlns=""/></b></r>'),
    ("<r><a>x<b/></a></r>", Edit("//a", "replace", value_xpath="node()"), "<r>x<b/></r>"),
]

REFUSALS = [
    (f"{ENTITIES}<r>&sign;</r>", Edit("//b", "set", "z"), "comes from an entity"),
    (f"{ENTITIES}<r>a&sign;</r>", Edit("/r/text()[1]", "set", "z"), "comes from an entity"),
    (f"{ENTITIES}<r>&co;</r>", Edit("/r/text()", "delete"), "comes from an entity"),
    (f"{DEFAULTS}<r/>", Edit("//@d", "delete"), "default"),
    (f"{DEFAULTS}<r d='2'/>", Edit("//@d", "delete"), "default"),
    (f"{DEFAULTS}<r/>", Edit("//@d", "rename", "e"), "default"),
    ("<r/>", Edit("/r", "delete"), "root element cannot be deleted"),
    ("<r><a/></r>", Edit("/r", "set", "x"), "has child elements"),
    ("<r><a><a/></a></r>", Edit("//a", "delete"), "overlap"),
    ("<r><a b='1'/></r>", Edit("//a | //@b", "delete"), "overlap"),
    ("<r><a/></r>", Edit("(//a, //a)", "after", "<b/>"), "overlap"),
    (f"{LATIN}<r/>", Edit("/r", "rename", "α"), "ISO-8859-1, lacks it"),
    (f"{LATIN}<r/>", Edit("/r", "append", "<a α=''/>"), "ISO-8859-1, lacks it"),
    (f"{LATIN}<r/>", Edit("/r", "append", "<!--€-->"), "ISO-8859-1, lacks it"),
    ("<r/>", Edit("/r", "rename", 'a b="1"'), "not an XML name"),
    ("<r/>", attribute("/r", "u:a", "1"), "prefix `u` is not declared"),
    ("<r a='1' b='2'/>", Edit("//@a", "rename", "b"), "already has"),
    ("<r a='1' b='2'/>", Edit("//@*", "rename", "c"), "result could not be read"),
    ("<r><a/></r>", Edit("//a", "after", "</r><r>"), "end tag has no start tag"),
    ("<r><a/></r>", Edit("//a", "append", "</value><value>"), "not well-formed"),
    ("<r/>", Edit("/r", "append", "<a>"), "<a> is not closed"),
    ("<r/>", Edit("/r", "append", "<a><b></a>"), "column 7: this end tag comes while <b> is"),
    ("<r/>", Edit("/r", "append", "a & b"), "not well-formed at line 1, column 3"),
    ("<r/>", Edit("/r", "append", "&nbsp;"), "result could not be read"),
    ("<r/>", Edit("/r", "append", '<?xml version="1.0"?><a/>'), "XML declaration"),
    ("<r/>", Edit("/r", "after", "<s/>"), "exactly one root"),
    ("<r a=''/>", Edit("//@a", "replace", "<s/>"), "cannot apply to an attribute"),
    ("<r>]]<a/>></r>", Edit("//a", "delete"), "result could not be read"),
    ("<r><!--a--></r>", Edit("//comment()", "set", "--><b/><!--"), "cannot hold"),
    ("<r><?p a?></r>", Edit("/r/node()", "set", "?><b/><?q"), "cannot hold"),
    ("<r/>", Edit("/r", "set", "\0"), "U\\+0000"),
    ("<r/>", Edit("/r", "set"), "needs a value"),
    ("<r/>", Edit("/r", "set", value_xpath="@missing"), "gives no items"),
    ("<r><a/><a/></r>", Edit("/r", "set_attribute", value_xpath="a", name="b"), "gives 2 items"),
    ("<r/>", Edit("count(/r)", "delete"), "must select nodes"),
    ("<r/>", Edit("//a", "delete"), "selects no node"),
    ("<r><a/><a/></r>", Edit("//a", "delete", expect=1), r"2 nodes, not 1: /r/a\[1\] \(line 1\)"),
]
# fmt: on


@pytest.mark.parametrize(("xml", "edit", "expected"), RESULTS)
def test_result(xml, edit, expected):
    assert edited(xml, edit, namespaces={"n": "urn:n"}).text == expected


@pytest.mark.parametrize(("xml", "edit", "reason"), REFUSALS)
def test_refusal(xml, edit, reason):
    with pytest.raises(EditError, match=reason):
        edited(xml, edit)


def test_each_edit_sees_the_one_before():
    edits = Edit("/r", "append", "<a/>"), Edit("//a", "rename", "b"), Edit("//b", "set", "1")
    draft = edited("<r/>", *edits, Edit("//a", "delete", expect=0))
    assert (draft.text, draft.changes) == ("<r><b>1</b></r>", 3)


def test_an_error_tells_the_edit_and_the_field():
    with pytest.raises(EditError) as caught:
        edited("<r/>", Edit("/r", "set", "1"), Edit("/r", "set", value_xpath="1 +"))
    assert (caught.value.index, caught.value.field) == (1, "value_xpath")


INCLUDING = (
    '<!DOCTYPE r [<!ENTITY e SYSTEM "e.xml">]><r xmlns:xi="http://www.w3.org/2001/XInclude">\n'
    ' &e;\n <xi:include href="i.xml"/>\n <own>1</own>\n'
    ' <t><xi:include href="t.txt" parse="text"/></t>\n</r>'
)
INCLUDED = {"e.xml": "<e a='1'/>", "i.xml": "<i>x</i>", "t.txt": "text"}


@pytest.mark.parametrize("xpath", ["//e", "//@a", "//i", "//i/text()", "//t", "//t/text()"])
def test_a_node_from_another_file_is_refused(xpath):
    with pytest.raises(EditError, match="comes from"):
        edited(INCLUDING, Edit(xpath, "set", "2"), resolver=Resolver(INCLUDED))


def test_the_nodes_around_other_files_can_be_edited():
    edits = (
        Edit("//own", "set", value_xpath="../i"),
        Edit("/r", "append", "<z/>"),
        Edit("/r/xi:include", "delete"),
    )
    namespaces = {"xi": "http://www.w3.org/2001/XInclude"}
    draft = edited(INCLUDING, *edits, namespaces=namespaces, resolver=Resolver(INCLUDED))
    assert draft.text == (
        INCLUDING.replace(">1<", ">x<")
        .replace("</r>", " <z/>\n</r>")
        .replace(' <xi:include href="i.xml"/>\n', "")
    )
