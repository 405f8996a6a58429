import re

import pytest

from oxml_mcp.errors import TransformError
from oxml_mcp.json_text import decode_json
from oxml_mcp.limits import NATIVE
from oxml_mcp.typed_json.writing import write_typed
from tests.typed_json.mapping import document, schema_of, tree, write

ORDER = """<sequence>
  <element name="line" minOccurs="0" maxOccurs="2"><complexType>
    <sequence>
      <element name="price" type="decimal"/><element name="n" type="int" minOccurs="0"/>
    </sequence>
    <attribute name="rush" type="boolean"/>
  </complexType></element>
  <element name="tags" type="NMTOKENS" minOccurs="0"/>
  <element name="note" type="string" minOccurs="0"/>
  <element name="any" minOccurs="0"/>
</sequence>"""
PAIRS = """<sequence maxOccurs="unbounded">
  <element name="k" type="string"/><element name="v" type="int"/>
</sequence>"""


@pytest.mark.parametrize(
    ("value", "xml"),
    [
        (
            {"note": 7, "line": {"n": "2", "price": 1.5, "@rush": "1"}},
            '<line rush="1"><price>1.5</price><n>2</n></line><note>7</note>',
        ),
        ({"line": '[{"price": 1e3, "n": 2.0}]'}, "<line><price>1000</price><n>2</n></line>"),
        (
            decode_json('{"line": [{"price": 0.1234567890123456789012}]}'),
            "<line><price>0.1234567890123456789012</price></line>",
        ),
        ({"tags": ["a", "b"], "note": None, "line": []}, "<tags>a b</tags>"),
        ({"note": '{"a": 1}'}, '<note>{"a": 1}</note>'),
    ],
)
def test_either_form_is_accepted(value, xml):
    assert tree(write(schema_of(ORDER), {"r": value})) == tree(document(xml))


def test_a_repeated_group_takes_turns():
    written = write(schema_of(PAIRS), {"r": {"v": [1, 2], "k": ["a", "b"]}})
    assert written == '<r xmlns="urn:t"><k>a</k><v>1</v><k>b</k><v>2</v></r>'
    with pytest.raises(TransformError, match=r"At /r.*<v> is missing"):
        write(schema_of(PAIRS), {"r": {"v": [1], "k": ["a", "b"]}})


def test_a_key_may_be_added_beside_the_order_of_an_all():
    schema = schema_of('<all><element name="a"/><element name="b"/><element name="c"/></all>')
    written = write(schema, {"r": {"a": "", "b": "", "c": "", "#order": ["c", "a"]}})
    assert written == '<r xmlns="urn:t"><c/><a/><b/></r>'


@pytest.mark.parametrize(
    ("value", "pointer", "mention"),
    [
        ({"line": [{"price": 1}, {"price": "1,5"}]}, "/r/line/1/price", "xs:decimal"),
        ({"line": [{"price": 1, "@rush": "yes"}]}, "/r/line/0/@rush", "xs:boolean"),
        ({"line": [{"price": 1, "n": 2**31}]}, "/r/line/0/n", "xs:int"),
        ({"line": [{"price": 1, "rush": True}]}, "/r/line/0/rush", 'Did you mean "@rush"?'),
        ({"line": [{"n": 1}]}, "/r/line/0/price", "missing"),
        ({"line": [{"price": 1}] * 3}, "/r/line", "at most 2"),
        ({"line": [None]}, "/r/line/0", "not nillable"),
        ({"line": [5]}, "/r/line/0", "Expected an object"),
        ({"line": [{"price": 1, "@type": "Nope"}]}, "/r/line/0/@type", "no type"),
        ({"note": ["a", "b"]}, "/r/note", "one value"),
        ({"note": {"a": 1}}, "/r/note/a", "#text"),
        ({"note": "\x00"}, "/r/note", "U+0000"),
        ({"tags": ["a b"]}, "/r/tags", "spaces"),
        ({"@xmlns": "urn:other"}, "/r/@xmlns", "Leave it out"),
        ({"#text": "x"}, "/r/#text", "no text"),
        ({"any": {"a><b": 1}}, "/r/any/a><b", "no XML name"),
        ({"any": {"a": {"#namespace": [1]}}}, "/r/any/a/#namespace", "Expected a string"),
        ({"any": {"@a b": 1}}, "/r/any/@a b", "no XML name"),
        ({"note": "", "#order": ["note", "tags"]}, "/r/#order", '"tags" 1 time'),
        ({"any": {"#text": "new", "#order": [{"#text": "old"}]}}, "/r/any/#order", "differs"),
    ],
)
def test_a_fault_has_its_pointer(value, pointer, mention):
    with pytest.raises(TransformError, match=f"^At {re.escape(pointer)}: .*{re.escape(mention)}"):
        write(schema_of(ORDER), {"r": value})


def test_the_root():
    schema = schema_of(ORDER)
    assert write_typed(schema, {}, "r", NATIVE) == '<r xmlns="urn:t"/>'
    with pytest.raises(TransformError, match="At /body/note: Expected one"):
        write_typed(schema, {"note": [1, 2]}, "r", NATIVE, place=["body"])
    with pytest.raises(TransformError, match=r'no root element "order". Use one of: r.'):
        write(schema, {"order": {}})
    with pytest.raises(TransformError, match="one key"):
        write(schema, {"r": {}, "s": {}})


def test_all_faults_come_at_once_each_with_what_is_allowed():
    lines = [{"@rush": [], "n": "x"}, "cheap", {"price": 1}]
    with pytest.raises(TransformError) as raised:
        write(schema_of(ORDER), {"r": {"line": lines, "nte": "", "note": {"#text": []}}})
    assert str(raised.value).splitlines() == [
        "At /r/line: Expected at most 2 items, not an array of 3.",
        "At /r/line/0/@rush: Expected a single value, not an array. It takes xs:boolean.",
        'At /r/line/0/price: The required "price" is missing. It takes xs:decimal.',
        "At /r/line/1: Expected an object, not a string. "
        "It takes an object that needs price; it may have n, @rush.",
        'At /r/nte: The schema has no "nte" here. Did you mean "note"?',
        "At /r/note/#text: Expected a single value, not an array. It takes xs:string.",
        'At /r/line/0/n: "x" is not a valid xs:int, '
        "which is a whole number from -2147483648 to 2147483647.",
    ]


def test_a_recurring_fault_does_not_hide_another():
    with pytest.raises(TransformError, match=r"(?s)At /r/k/499: .*And \d+ more") as raised:
        write(schema_of(PAIRS), {"r": {"v": [[]] * 500, "k": [*"a" * 499, []]}})
    assert len(str(raised.value)) < 10_000


def test_keys_may_have_the_schemas_own_prefixes_as_a_sample_has():
    schema = schema_of(PAIRS + '<attribute name="a" form="qualified"/>')
    copied = {"t:r": {"@xmlns": "urn:t", "@t:a": "x", "t:v": [1, 2], "t:k": ["a", "b"]}}
    assert write(schema, copied) == write(schema, {"r": {"@a": "x", "k": ["a", "b"], "v": [1, 2]}})
    with pytest.raises(TransformError, match='no "other:k" here'):
        write(schema, {"r": {"other:k": "a", "v": 1}})


def test_a_fault_says_that_a_choice_is_required():
    schema = schema_of('<choice><element name="day"/><element name="time"/></choice>')
    with pytest.raises(TransformError, match="needs a choice from day, time"):
        write(schema, {"r": "2024-01-01"})
