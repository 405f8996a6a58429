"""What is a difference, how siblings are matched, and how a change reads."""

import pytest

from oxml_mcp.diff import compare
from oxml_mcp.document import parse
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.limits import NATIVE

XSD = "http://www.w3.org/2001/XMLSchema"
XSI = f'xmlns:i="{XSD}-instance"'


def changes(xml, other, **options):
    result = compare(parse(xml), parse(other), {}, NATIVE, **options)
    return [result.describe(difference) for difference in result.differences]


def lines(xml, other, **options):
    return [change.summary.replace(" (line 1)", "") for change in changes(xml, other, **options)]


def listed(items):
    return f"<r>{''.join(items)}</r>"


# fmt: off
EQUAL = [
    ("<r a='1' b=\"2\"><c/></r>", '<?xml version="1.0"?>\n<r b="2" a="1">\n <c></c>\n</r>'),
    ("<r>&lt;A</r>", "<r><![CDATA[<]]>&#65;</r>"),
    ('<!DOCTYPE r [<!ENTITY e "<a/>x"><!ATTLIST r d CDATA "1">]><r>&e;</r>', '<r d="1"><a/>x</r>'),
    ('<p:r xmlns:p="u" p:a="1"><p:c/></p:r>', '<r xmlns="u" xmlns:q="u" q:a="1"><c/></r>'),
    (f'<r {XSI} xmlns:p="u" i:type="p:T"/>', f'<r {XSI} xmlns:q="u" i:type="q:T"/>'),
    ("<r xmlns:p='u'>p:x</r>", "<r xmlns:q='u'>p:x</r>"),
    (f'<x:element xmlns:x="{XSD}" type="x:int"/>', f'<element xmlns="{XSD}" type="int"/>'),
    ("<r><a xId='1' yId='1'/><a yId='2' xId='1'/></r>",
     "<r><a yId='1' xId='1'/><a xId='1' yId='2'/></r>"),
    ("<r>a\r\nb</r>", "<r>a\nb</r>"),
    ("<r><a x='1'/><a x=\"1\"/><b/></r>", "<r><a x=\"1\"/><a x='1'/><b/></r>"),
]

DIFFERENT = [
    ("<r>1</r>", "<r> 1</r>", ['changed /r: "1" → " 1"']),
    ("<r>\xe9</r>", "<r>\xe8</r>", ['changed /r: "\xe9" → "\xe8"']),
    ("<r>\xe9</r>", "<r>e\u0301</r>", [r'changed /r: "\u00e9" → "e\u0301"']),
    ("<r>a b</r>", "<r>a\xa0b\u200b</r>", [r'changed /r: "a b" → "a\u00a0b\u200b"']),
    ("<r/>", "<r> </r>", ['changed /r: "" → " "']),
    ("<r a='1' b='2'/>", "<r a='3' c='4'/>",
     ['changed /r/@a: "1" → "3"', 'removed /r/@b: "2"', 'added /r/@c: "4"']),
    ("<r><!--a--></r>", "<r><!--b--></r>", ['changed /r/comment(): "a" → "b"']),
    ("<r/>", "<?p x?><r/>", ["added /processing-instruction('p'): <?p x?>"]),
    ("<r> <a/> </r>", "<r> </r>", ["removed /r/a: <a/>"]),
    ("<p><b>a</b> <i>b</i></p>", "<p><b>a</b><i>b</i></p>", ['removed /p/text(): " "']),
    ("<p>a <b>b</b> c</p>", "<p>a <b>b</b> d</p>", ['changed /p/text()[2]: " c" → " d"']),
    ("<r xml:space='preserve'><a/></r>", "<r xml:space='preserve'> <a/></r>",
     ['added /r/text(): " "']),
    ("<r><a>1</a></r>", "<r><b>1</b></r>", ["changed /r/a: <a> → <b>"]),
    ("<r><a>1</a></r>", "<r><b>2</b></r>", ["removed /r/a: <a>1</a>", "added /r/b: <b>2</b>"]),
    ("<r xmlns='u'><a>1</a></r>", "<r xmlns='v'><a>2</a></r>",
     ['changed /r: <r xmlns="u"> → <r xmlns="v">', 'changed /r/a: "1" → "2"']),
    ("<r xmlns:p='u'><a t='p:T'/></r>", "<r xmlns:p='v'><a t='p:T'/></r>",
     ['changed /r/a/@t: "{u}p:T" → "{v}p:T"']),
    ("<r xmlns:p='u'><!--c-->p:x</r>", "<r xmlns:p='v'><!--c-->p:x</r>",
     ['changed /r/text(): "{u}p:x" → "{v}p:x"']),
    ("<r xmlns:p='u'>p:x</r>", "<r xmlns:q='u'>q:x</r>", ['changed /r: "p:x" → "q:x"']),
    (f"<r {XSI} xmlns:p='u' i:type='p:T'/>", f"<r {XSI} i:type='p:T'/>",
     ['changed /r/@i:type: "{u}T" → "p:T"']),
    ("<r xmlns:p='u' s='p:a/p:b'/>", "<r xmlns:p='v' s='p:a/p:b'/>",
     ['changed /r/@s: "{u}p:a/{u}p:b" → "{v}p:a/{v}p:b"']),
    ("<r><a id='1'/><a id='2'/></r>", "<r><a id='1'/><a id='3'/></r>",
     ["""removed /r/a[@id='2']: <a id="2"/>""", """added /r/a[@id='3']: <a id="3"/>"""]),
    ("<r><a id='1'/><a id='2' x='1' y='2'/></r>", "<r><a id='1'/><a id='3' x='1' y='2'/></r>",
     ["""changed /r/a[@id='2']/@id: "2" → "3\""""]),
    ("<r><d><name>a</name><v>1</v></d><d><name>b</name><v>2</v></d></r>",
     "<r><d><name>b</name><v>1</v></d></r>",
     ["removed /r/d[name='a']: <d><name>a</name><v>1</v></d>",
      """changed /r/d[name='b']/v: "2" → "1\""""]),
    ("<r><a/><b/><c/></r>", "<r><b/><c/><a/></r>", ["moved /r/a: child 1 → child 3"]),
    ("<r><x><a n='1'/></x><y/></r>", "<r><x/><y><a n='1'/></y></r>", ["moved /r/x/a: → /r/y/a"]),
    (listed(f"<v>{n}</v>" for n in "010010"), listed(f"<v>{n}</v>" for n in "000011"),
     ['changed /r/v[2]: "1" → "0"', 'changed /r/v[6]: "0" → "1"']),
]
# fmt: on


@pytest.mark.parametrize(("xml", "other"), EQUAL)
def test_no_difference(xml, other):
    assert lines(xml, other) == lines(other, xml, ignore_order=True) == []


@pytest.mark.parametrize(("xml", "other", "expected"), DIFFERENT)
def test_difference(xml, other, expected):
    assert lines(xml, other) == expected


RECORDS = {
    "keyed": lambda n: f'<item id="{n}"><v>{n % 7}</v></item>',
    "plain": lambda n: f"<row><a>{n}</a><b>{n % 7}</b><c>x</c></row>",
    "repeated": lambda n: f"<v>{n * n % 7 if n < 1000 else n}</v>",
}


@pytest.mark.parametrize("layout", ["", "\n "])
@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_one_record_among_a_thousand_is_one_change(record, layout):
    records = list(map(record, range(1000)))

    def kinds(other):
        spelled = (layout + each.replace("><", f">{layout}<") for each in other)
        return [change.kind for change in changes(listed(records), listed(spelled))]

    assert kinds([*records[:500], record(1000), *records[500:]]) == ["added"]
    assert kinds(records[:500] + records[501:]) == ["removed"]
    assert kinds([*records[:3], *records[4:900], records[3], *records[900:]]) == ["moved"]


def test_a_changed_record_is_found_by_likeness_beside_a_new_one():
    rows = list(map(RECORDS["plain"], range(50)))
    other = [*rows[:20], "<row><a>new</a></row>", rows[20].replace("x", "y"), *rows[21:]]
    assert lines(listed(rows), listed(other)) == [
        "added /r/row[21]: <row><a>new</a></row>",
        'changed /r/row[21]/c: "x" → "y"',
    ]


def test_order_can_be_ignored():
    xml, other = "<r><a><x/><y/></a><b/><b/></r>", "<r><b/><a><y/><x/></a></r>"
    assert lines(xml, other, ignore_order=True) == ["removed /r/b[2]: <b/>"]


def test_ignored_nodes_are_as_if_absent():
    xml = "<r at='1'><p>a<!--c-->b</p><stamp>1</stamp><v>1</v><w>1</w></r>"
    other = "<r><p>ab</p><v>2</v><w>2</w></r>"
    ignore = ["//@at", "//comment()", "//stamp", "//v/text()"]
    assert lines(xml, other, ignore=ignore) == ['changed /r/w: "1" → "2"']


@pytest.mark.parametrize("key", ["@k", "//a/@k", "concat(@k, '')"])
def test_given_keys_overrule_the_guess(key):
    xml, other = "<r><a id='1' k='x'/><a id='2' k='y'/></r>", "<r><a id='1' k='y'/></r>"
    assert lines(xml, other, keys=[key]) == [
        """removed /r/a[@id='1']: <a id="1" k="x"/>""",
        """changed /r/a[@id='2']/@id: "2" → "1\"""",
    ]


def test_a_long_value_is_shown_around_its_difference():
    [change] = changes(f"<r>{'a' * 999}1{'b' * 999}</r>", f"<r>{'a' * 999}2{'b' * 999}</r>")
    assert f'"…{"a" * 40}1{"b" * 40}…" → "…{"a" * 40}2{"b" * 40}…"' in change.summary
    assert len(change.old) == 1999


def test_a_change_in_an_included_file_names_it():
    xml = '<!DOCTYPE r [<!ENTITY e SYSTEM "e.xml">]><r>&e;<b/></r>'
    documents = [parse(xml, resolver=Resolver({"e.xml": f"\n<a>{n}</a>"})) for n in (1, 2)]
    result = compare(*documents, {}, NATIVE)
    assert [result.describe(each).summary for each in result.differences] == [
        'changed /r/a (line 2 of e.xml): "1" → "2"'
    ]


def test_the_deepest_document():
    xml = "<a>" * 256 + "{}" + "</a>" * 256
    assert [change.new for change in changes(xml.format(1), xml.format(2))] == ["2"]
