import os
import random
import re
from xml.sax.saxutils import escape

import pytest
from lxml import etree

from oxml_mcp import NotWellFormedError, Schema, XmlCollection
from tests.conformance.samples import libxml2_schema
from tests.schema_tools.asking import ask, refusal

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))
_BINDINGS = (
    'xmlns:p="urn:p" xmlns:q="urn:q" xmlns:xs="http://www.w3.org/2001/XMLSchema" '
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
)
_NAMES = ["a", "b", "c", "d", "A", "p:a", "p:e", "q:a", "xs:element"]
_ATTRIBUTES = ["x", "y", "a", "p:x", "q:x", "xml:lang", "xml:id"]
_VALUES = [
    ["1", "-20", " 3 ", "0"],
    ["1", "2.50", "1.5e3", "007", "+1", "1" * 30],
    ["true", "false", "1"],
    ["2024-02-29", "2023-02-29", "0000-01-01", " 2024-01-01", "2024-01-01Z"],
    ["2024-01-01T10:00:00", "24:00:00", "10:00:00", "PT5M", "P1DT"],
    ["", " ", "word", "a < b", "\n"],
]


def _element(generator, names, depth):
    name = generator.choice(names)
    undeclares = len(names) % 2  # under xmlns="", libxml2 cannot find a type without a prefix
    usual = _VALUES[_NAMES.index(name) % len(_VALUES)]
    values = usual if generator.random() < 0.8 else generator.choice(_VALUES)
    xml_values = {"xml:id": f"i{generator.getrandbits(60)}", "xml:lang": "en"}
    attributes = {
        key: xml_values.get(key) or generator.choice(values)
        for key in generator.sample(_ATTRIBUTES, generator.choice([0, 0, 0, 1, 2]))
    }
    content, chance = escape(generator.choice(values)), generator.random()
    if chance < 0.04:
        attributes["xsi:nil"], content = "true", ""
    elif chance < 0.07:
        attributes, content = {"xsi:type": "xs:int"}, "5"
    elif chance < 0.55 and depth:
        gap = generator.choice(["", "\n", "\n", "<!--c-->", "text"])
        content = gap.join(
            _element(generator, names, depth - 1) for _ in range(generator.randrange(6))
        )
    if 0.07 < chance < 0.12:
        attributes["xsi:type"] = generator.choice(["p:T", "q:T" if undeclares else "T"])
    if generator.random() < 0.05:
        attributes["xmlns"] = generator.choice(["urn:p", "" if undeclares else "urn:q"])
    written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return f"<{name}{written}>{content}</{name}>"


def _document(generator, names):
    children = "".join(_element(generator, names, 3) for _ in range(generator.randrange(5)))
    name = generator.choice([it for it in names if not it.startswith("xs:")])
    return f"<{name} {_BINDINGS}>{children}</{name}>"


def infer(*documents):
    return XmlCollection({f"{n}.xml": xml for n, xml in enumerate(documents)}).infer_schema()


@pytest.mark.parametrize("seed", range(60 * ROUNDS))
def test_every_document_satisfies_the_schema_inferred_from_it(seed):
    generator = random.Random(seed)
    names = generator.sample(_NAMES, generator.randint(2, 6))
    documents = [_document(generator, names) for _ in range(generator.randint(1, 3))]
    if "xs:element" in names:  # the two together are refused
        documents = [re.sub(' xsi:type="[^"]*"', "", xml) for xml in documents]
    inferred = infer(*documents)
    ours, theirs = Schema(inferred.xsd, schemas=inferred.schemas), libxml2_schema(*inferred)
    for xml in documents:
        assert [each.message for each in ours.validate(xml).violations] == []
        theirs.assertValid(etree.fromstring(xml))


@pytest.mark.parametrize(
    ("values", "name"),
    [
        ("1 -2", "integer"),
        ("1 2.5", "decimal"),
        ("1 007", "string"),
        ("+4912345", "string"),
        ("true false", "boolean"),
        ("2024-01-31 2024-02-29", "date"),
        ("2024-02-30", "string"),
        ("2024-01-31T10:00:00Z", "dateTime"),
    ],
)
def test_plain_types(values, name):
    schema = Schema(infer(*(f"<v>{value}</v>" for value in values.split())).xsd)
    assert schema.outline("/v")["type"] == f"xs:{name}"


@pytest.mark.parametrize(
    ("documents", "valid", "invalid"),
    [
        (["abc", "ac", "abbc"], "abbbc", ["acb", "ab", "aac"]),
        (["ab", "ba"], "ba", ["aab", "a"]),
        (["kvkv", "kv"], "kvkvkv", ["kkv", "vk"]),
    ],
)
def test_the_model_is_as_strict_as_the_documents(documents, valid, invalid):
    def xml(names):
        return f"<r>{''.join(f'<{name}/>' for name in names)}</r>"

    schema = Schema(infer(*map(xml, documents)).xsd)
    assert schema.validate(xml(valid))
    assert [names for names in invalid if schema.validate(xml(names))] == []


def test_a_document_that_no_schema_can_accept_is_refused():
    assert "is on an element with content" in refusal(xml=f'<r {_BINDINGS} xsi:nil="true">1</r>')


def test_an_invalid_xml_lang_is_allowed_unless_a_partly_typed_element_holds_it():
    xml = f'<r {_BINDINGS}><a><b xml:lang="en_US"/></a>{{}}</r>'
    assert Schema(infer(xml.format("")).xsd).validate(xml.format(""))
    assert "only in places" in refusal(xml=xml.format('<a xsi:type="xs:int">1</a>'))


def test_an_include_is_read_or_nothing_is_inferred():
    xml = '<r><include xmlns="http://www.w3.org/2001/XInclude" href="a.xml"/></r>'
    assert '"a.xml"' in refusal(xml=xml)
    assert 'name="a" type="xs:integer"' in ask(xml=xml, schemas={"a.xml": "<a>1</a>"})["xsd"]


def test_the_library_leaves_out_no_document():
    with pytest.raises(NotWellFormedError):
        infer("<a/>", "<a>")
