from xml.etree.ElementTree import tostring

import pytest

from oxml_mcp.document import parse, read_as_written
from oxml_mcp.document.nodes import COMMENT, INSTRUCTION, string_value
from oxml_mcp.errors import LimitError, NotWellFormedError, TransformError, UnavailableEntityError
from oxml_mcp.limits import Limits


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("<!DOCTYPE r [<!ENTITY % p \"<!ENTITY e 'in'>\">%p;]><r>&e;</r>", "in"),
        ('<!DOCTYPE r [<!ENTITY e "1"><!ENTITY e "2">]><r>&e;</r>', "1"),
        ("<!DOCTYPE r [<!ENTITY e '\"50&#37;\" &#38;#60;&#13;'>]><r>&e;</r>", '"50%" <\r'),
        ('<!DOCTYPE r SYSTEM "r.dtd" [<!ENTITY copy "mine">]><r>&copy;&LT;</r>', "mine<"),
        ('<!DOCTYPE r SYSTEM "r.dtd" [<!ENTITY e "a&nbsp;b">]><r>&e;</r>', "a\xa0b"),
        ('<!DOCTYPE r SYSTEM "r.dtd"><r><!-- &no; --><![CDATA[&no;]]></r>', "&no;"),
        ('<?xml version="1.0" encoding="UTF-16"?><r>é</r>', "é"),
        ("<r>a<!--x-->b<?p y?>c<i>d<!--z--></i></r>", "abcd"),
    ],
)
def test_text_of_the_root(text, value):
    assert string_value(parse(text).root) == value


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('<!DOCTYPE r SYSTEM "r.dtd" [<!ATTLIST r a CDATA "&e;">]><r/>', "not declared"),
        ('<!DOCTYPE r SYSTEM "r.dtd" [<!ENTITY f "&e;">]><r a="&f;"/>', "not declared"),
        ('<!DOCTYPE r [<!ENTITY % p SYSTEM "p">%p;<!ENTITY e "x">]><r>&e;</r>', "unread part"),
        ('<!DOCTYPE r [<!ENTITY e SYSTEM "e.txt">]><r>&e;</r>', "e.txt"),
    ],
)
def test_unavailable_text_is_never_dropped(text, reason):
    with pytest.raises(UnavailableEntityError, match=f"&e; .*{reason}"):
        parse(text)
    assert parse(text, need_values=False).root.tag == "r"


def test_declared_attributes_are_defaulted_normalised_and_known_as_ids():
    document = parse(
        '<!DOCTYPE r [<!ATTLIST r key ID #IMPLIED t CDATA " a&#10;&lt;" xmlns CDATA "urn:d">]>'
        '<r key=" k "><e xml:id="x"/></r>'
    )
    assert (document.root.tag, document.root.attrib) == ("{urn:d}r", {"key": "k", "t": " a\n<"})
    assert document.ids == {"k": document.root, "x": document.root[0]}


def test_comments_around_the_root_are_nodes_but_those_in_the_doctype_are_not():
    top = parse("<!--a--><!DOCTYPE r [<!--b--><?c?>]><?d?><r/><!--e-->").top
    assert [node.tag for node in top] == [COMMENT, INSTRUCTION, "r", COMMENT]


def test_fifth_edition_names_leave_text_alone():
    # 一 and 丁 would be the first stand-ins.
    document = parse('<ስ:ም xmlns:ስ="urn:{ስ}" a‿="ም">一&#x4E01;ስ<?ስ ም?></ስ:ም>')
    assert document.root.tag == "{urn:{ስ}}ም"
    assert document.names.qualified(document.root) == "ስ:ም"
    assert document.root.attrib == {"a‿": "ም"}
    assert (document.root.text, document.root[0].text) == ("一丁ስ", "ስ ም")


def test_a_fifth_edition_name_can_be_spelled_by_reference_in_an_entity():
    assert parse('<!DOCTYPE r [<!ENTITY e "<&#x1235;/>">]><r>&e;</r>').root[0].tag == "ስ"


@pytest.mark.parametrize("read", [parse, read_as_written])
def test_depth(read):
    read("<a>" * 256 + "<!--not an element-->" + "</a>" * 256)
    for text in ("<a>" * 257 + "</a>" * 257, "<a>" * 1_000_000):
        with pytest.raises(LimitError, match="256"):
            read(text)


@pytest.mark.parametrize(
    ("doctype", "use"),
    [
        (f'<!ENTITY e "{"x" * 103}">', "&e;"),
        (f'<!ATTLIST i a CDATA "{"x" * 95}">', "<i/>"),
    ],
)
def test_expansion_limit(doctype, use):
    limits = Limits(expansion_bytes=1000)
    parse(f"<!DOCTYPE r [{doctype}]><r>{use * 10}<i a=''/></r>", limits)
    with pytest.raises(LimitError, match="1,000 bytes"):
        parse(f"<!DOCTYPE r [{doctype}]><r>{use * 11}</r>", limits)


def test_as_written_keeps_prefixes_and_declarations_in_order():
    root, hints = read_as_written('<p:a z="1" xmlns:p="urn:p" p:y="2">x<!--c-->y</p:a>')
    assert (root.tag, root.text, hints) == ("p:a", "xy", [])
    assert root.items() == [("z", "1"), ("xmlns:p", "urn:p"), ("p:y", "2")]


def test_as_written_refuses_entities():
    with pytest.raises(TransformError, match="&nbsp;"):
        read_as_written('<!DOCTYPE r SYSTEM "r.dtd"><r a="&nbsp;"/>')


@pytest.mark.parametrize("prolog", ["", "<?xml version='1.0'?>", "<!--c-->", "<?p?>"])
def test_as_written_is_the_same_by_the_fast_and_the_plain_path(prolog):
    body = '<r b="1" a="&#10;">x<![CDATA[<]]>\r\n<項目１/>y</r>'
    fast, plain = (read_as_written(prolog + body + end)[0] for end in ("", "<!---->"))
    assert tostring(fast) == tostring(plain)


def test_xml_11_allows_references_to_control_characters():
    document = parse(
        "<?xml version='1.1'?><!DOCTYPE r [<!ENTITY e '&#2;&#38;#3;'><!ATTLIST r d CDATA '&#4;'>]>"
        "<r a='&#1;'>\ue000&#x001b;[0m<![CDATA[&#1;]]>&e;<!--&#1;--></r>"
    )
    assert document.root.text == "\ue000\x1b[0m&#1;\x02\x03"
    assert (document.root.attrib, document.root[0].text) == ({"a": "\x01", "d": "\x04"}, "&#1;")


@pytest.mark.parametrize(
    ("version", "content", "column"),
    [("1.0", "&#1;", 25), ("1.1", "&#1;&#0;", 29), ("1.1", "&#1;\x01", 29), ("1.1", "&#1;<", 29)],
)
def test_other_control_characters_are_refused(version, content, column):
    with pytest.raises(NotWellFormedError) as raised:
        parse(f"<?xml version='{version}'?><r>{content}</r>")
    assert raised.value.column == column


@pytest.mark.parametrize("before", [0, 1, 2036, 2037, 2038, 2048, 4000])
def test_a_long_namespace_is_refused_wherever_it_starts(before):
    text = f'<r>{"<a/>" * (before // 4)}{" " * (before % 4)}<b xmlns="%s"/></r>'
    assert parse(text % ("u" * 4096)).bindings == [("", "u" * 4096)]
    with pytest.raises(LimitError, match="namespace URI is longer"):
        parse(text % ("u" * 4097))
