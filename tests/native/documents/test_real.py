"""Real documents through the tools, sent inline and named as listed files."""

import pytest
from lxml import etree

from tests.outside_data import REAL, needs_real
from tests.servers import blocking, stdio_client

pytestmark = needs_real

SCHEMAS = {
    "maven/pom.xml": "maven/maven-4.0.0.xsd",
    "ubl/invoice.xml": "ubl/maindoc/UBL-Invoice-2.1.xsd",
    "soap/request.xml": "soap/soap-envelope.xsd",
    "junit/report.xml": "junit/junit-10.xsd",
}
DOCUMENTS = [*SCHEMAS, "rss/feed.xml", "svg/mascot.svg", "jats/article.xml", "android/layout.xml"]
UNRELATED = '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="other"/></schema>'

WHOLE = {"max_characters": 1_000_000}

either_way = pytest.mark.parametrize("is_inline", [True, False], ids=["inline", "listed"])


@pytest.fixture(scope="module")
def call():
    with blocking(stdio_client("--documents", REAL, "--timeout", 120)) as ask:

        def call(tool, is_error=False, **arguments):
            result = ask("call_tool", tool, arguments)
            assert result["isError"] == is_error, result["content"][0]["text"]
            return result["structuredContent"]

        yield call


def text_of(name):
    return (REAL / name).read_bytes().decode()


def given(name, is_inline, inline="xml", stored="document"):
    return {inline: text_of(name)} if is_inline else {stored: name}


def content(xml):
    """Elements, attributes and text in order, without layout, as libxml2 reads them."""
    root = etree.fromstring(xml.encode())
    etree.strip_tags(root, etree.Comment, etree.PI)
    return [
        (node.tag, dict(node.attrib), (node.text or "").strip(), (node.tail or "").strip())
        for node in root.iter()
    ]


@either_way
@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_answers_are_those_of_libxml2(call, name, is_inline):
    document, oracle = given(name, is_inline), etree.parse(REAL / name)
    assert call("xml_check", **document)["well_formed"]

    summary = call("xml_inspect", **document)
    prefixes = summary["prefixes"]
    assert summary["outline"]
    for entry in summary["outline"]:
        expected = [
            node.xpath("string()") for node in oracle.xpath(entry["path"], namespaces=prefixes)
        ]
        found = call("xml_query", **document, xpath=entry["path"], namespaces=prefixes, **WHOLE)
        assert (entry["count"], found["values"]) == (len(expected), expected)

    formatted = call("xml_format", **document, indent=2, **WHOLE)["xml"]
    value = call(
        "xml_transform", **given(name, is_inline, "value"), direction="xml_to_json", **WHOLE
    )
    written = call("xml_transform", value=value["value"], direction="json_to_xml")["value"]
    assert content(formatted) == content(written) == content(text_of(name))


@either_way
@pytest.mark.parametrize("name", DOCUMENTS)
def test_validation(call, name, is_inline):
    document = given(name, is_inline)
    if name not in SCHEMAS:
        assert not call("xml_validate", is_error=True, **document, xsd=UNRELATED)["valid"]
        return
    schema = given(SCHEMAS[name], is_inline, "xsd", "xsd_document")
    if is_inline and name.startswith("ubl/"):
        schema["schemas"] = {path.name: text_of(path) for path in REAL.glob("ubl/common/*.xsd")}
    assert call("xml_validate", **document, **schema)["valid"]


def test_which_modules_use_guava(call):
    table = call(
        "xml_query",
        documents="gson/**/pom.xml",
        xpath="//*:dependency[*:groupId = 'com.google.guava']",
        columns={"artifact": "*:artifactId", "version": "*:version"},
    )
    expected = [
        (
            path.relative_to(REAL).as_posix(),
            [node.findtext("{*}artifactId"), node.findtext("{*}version")],
        )
        for path in sorted(REAL.glob("gson/**/pom.xml"), key=str)
        for node in etree.parse(path).iterfind(".//{*}dependency")
        if node.findtext("{*}groupId") == "com.google.guava"
    ]
    assert list(zip(table["sources"], table["rows"], strict=True)) == expected != []
