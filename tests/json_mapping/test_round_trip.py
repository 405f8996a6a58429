"""Properties of the two directions together, with lxml as the judge."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from oxml_mcp.document import parse
from oxml_mcp.document.decoding import decode
from oxml_mcp.errors import OxmlError
from oxml_mcp.formatting.formatter import prose_names_in_source
from oxml_mcp.json_mapping import NodeConverter, json_to_xml, xml_to_json
from oxml_mcp.limits import NATIVE
from tests.outside_data import REAL, needs_real

TAGS = ["a", "b", "c", "p:a", "q:é"]
RUNS = ["", "", "", " ", "\n  ", "x", " y ", "&#13;", "&amp;&lt;", "<![CDATA[]]]]>x", "<!--c-->😀"]
ATTRIBUTES = [
    'k="1"',
    'p:k=" a\tb&#9;&#10;&#13;"',
    "z='\"&lt;'",
    'xml:space="preserve"',
    'xmlns="urn:d"',
    'xmlns:q="urn:other"',
]
KEYS = [*TAGS, "@k", "@p:k", "@q:k", "@xmlns", "@xmlns:p", "@xmlns:q", "#text", "#order", "a b"]


def random_element(random, depth, runs, declarations=""):
    tag = random.choice(TAGS)
    attributes = " ".join(random.sample(ATTRIBUTES, random.choice([0, 0, 0, 1, 2])))
    children = [random_element(random, depth - 1, runs) for _ in range(random.randint(0, depth))]
    content = "".join(child + random.choice(runs) for child in ["", *children])
    return f"<{tag} {attributes}{declarations}>{content}</{tag}>"


@st.composite
def documents(draw):
    random = draw(st.randoms(use_true_random=True))
    runs = random.choice([RUNS, ["", "\n "], ["", " "], ["\n"] * 20 + ["x", " ", "<!--c-->"]])
    root = random_element(random, 4, runs)
    return f'<r xmlns:p="urn:p" xmlns:q="urn:q">{root}</r>'


def read(xml):
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities=False)
    return etree.fromstring(xml if isinstance(xml, bytes) else xml.encode(), parser)


def runs_of(element):
    return [element.text or "", *(child.tail or "" for child in element)]


def is_mixed(element):
    first, *between, last = runs_of(element)
    spaced = not first and set("".join(between)) == {" "}
    return spaced or bool("".join([first, *between, last]).strip(" \t\n"))


def name(element):
    return ":".join(filter(None, (element.prefix, etree.QName(element).localname)))


def described(root, prose=None):
    """With `prose`, without the white space that is layout by those names."""

    def is_layout(element):
        return len(element) and not any(
            name(it) in prose or it.xpath("@xml:space='preserve'")
            for it in (element, *element.iterancestors())
        )

    return [
        (it.tag, it.prefix, it.nsmap, it.items(), len(it), "".join(runs) and runs)
        for it in root.iter()
        for runs in [[] if prose is not None and is_layout(it) else runs_of(it)]
    ]


def assert_survives(original, value):
    returned = json_to_xml(json.loads(json.dumps(value)))
    # The formatter's verdict, which comes from the text and not from a tree.
    root = read(original)
    prose = prose_names_in_source(
        parse(original if isinstance(original, str) else decode(original)).source
    )
    assert prose >= {name(element) for element in root.iter() if len(element) and is_mixed(element)}
    assert described(read(returned)) == described(root, prose)


@settings(max_examples=300)
@given(documents(), st.sampled_from([[], ["a"], ["*"]]))
def test_elements_attributes_text_and_order_survive(xml, force_list):
    value = xml_to_json(xml, force_list=force_list)
    assert_survives(xml, value)
    assert xml_to_json(json_to_xml(value), force_list=force_list) == value


@pytest.mark.parametrize(
    "xml", ["<r>&#32;<a></a></r>", "<r><a></a>&#10; <a></a></r>", "<p><b>a</b>\n<b>c</b></p>"]
)
def test_white_space_is_a_reference_only_where_it_would_pass_for_layout(xml):
    assert json_to_xml(xml_to_json(xml)) == xml


@given(documents())
def test_order_is_recorded_only_where_it_is_needed(xml):
    value = xml_to_json(xml, force_list=["*"])
    written, pending = json_to_xml(value), [value["r"]]
    while pending:
        element = pending.pop()
        if isinstance(element, dict):
            if order := element.pop("#order", None):
                assert json_to_xml(value) != written
                element["#order"] = order
            pending += (it for key in TAGS for it in element.get(key, []))


@given(documents())
def test_a_match_has_the_mapping_that_it_has_in_the_whole(xml):
    document = parse(xml)
    whole = xml_to_json(xml)
    assert json.loads(NodeConverter(NATIVE).to_json(document, document.top)) == whole
    ((tag, match),) = json.loads(NodeConverter(NATIVE).to_json(document, document.root[0])).items()
    assert match == whole["r"][tag]


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters())
keys = st.sampled_from(KEYS) | st.text(st.characters(), max_size=3)
values = st.recursive(
    st.sampled_from(["urn:x", "urn:y", "a", ""]) | scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=8,
)


@settings(max_examples=400)
@given(values)
def test_any_json_gives_well_formed_xml_or_an_error(value):
    try:
        xml = json_to_xml({"r": {"@xmlns:p": "urn:x", "a": value}})
    except OxmlError as error:
        assert " at /r/a" in str(error).encode().decode()
        return
    parser = etree.XMLParser(recover=True)
    etree.fromstring(xml.encode(), parser)
    # Namespaces in XML does not ask that a namespace's name be checked to be a URI.
    assert [fault for fault in parser.error_log if "_URI" not in fault.type_name] == []


@needs_real
@pytest.mark.parametrize(
    "folder", ["android", "jats", "junit", "maven", "rss", "soap", "svg", "ubl"]
)
def test_real_documents_survive(folder):
    paths = [path for path in (REAL / folder).rglob("*") if path.suffix in (".xml", ".svg", ".pom")]
    assert paths
    for path in paths:
        data = path.read_bytes()
        assert_survives(data, xml_to_json(decode(data)))
