"""WSDL files, supplied schemas, lenient loads and pickles."""

import pickle

import pytest

from oxml_mcp.document import parse
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import SchemaError
from oxml_mcp.validation.errors import IncorrectSchemaError
from oxml_mcp.validation.xsd import Schema
from tests.safety.calls import schema

XS = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'
XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
ENCODING = "http://schemas.xmlsoap.org/soap/encoding/"


def wsdl(types="", before=""):
    return (
        f'<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" {XS} xmlns:a="urn:a" '
        f'xmlns:b="urn:b" xmlns:e="{ENCODING}">{before}<types>{types}</types></definitions>'
    )


def inner(namespace, body):
    return f'<xs:schema targetNamespace="urn:{namespace}">{body}</xs:schema>'


def standalone(namespace, body):
    return schema(body, f'targetNamespace="urn:{namespace}" xmlns:a="urn:a" xmlns:b="urn:b"')


def messages(loaded, xml):
    return [each.message for each in loaded.validate(parse(xml)).violations]


NUMBER = '<xs:simpleType name="n"><xs:restriction base="xs:int"/></xs:simpleType>'
USER = '<xs:element name="r" type="b:n"/>'
GOOD, BAD = '<r xmlns="urn:a">1</r>', '<r xmlns="urn:a">x</r>'


class Files(dict):
    read, is_listed = dict.get, dict.__contains__

    def search_names(self, pattern):
        return list(filter(pattern.search, self))


@pytest.mark.parametrize(
    "text",
    [
        wsdl(inner("a", USER) + inner("b", NUMBER)),
        wsdl(inner("a", '<xs:import namespace="urn:b"/>' + USER) + inner("b", NUMBER)),
        wsdl(inner("a", USER), '<import location="b.wsdl"/>'),
        wsdl(inner("a", USER), '<import location="b.xsd"/>'),
        wsdl(inner("a", '<xs:import namespace="urn:b" schemaLocation="b.xsd"/>' + USER)),
    ],
)
def test_a_wsdl_stands_for_its_schemas(text):
    files = Files({"b.wsdl": wsdl(inner("b", NUMBER)), "b.xsd": standalone("b", NUMBER)})
    loaded = Schema(File("a.wsdl", text, listed=True), resolver=Resolver({}, files))
    for each in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert (len(messages(each, GOOD)), len(messages(each, BAD))) == (0, 1)


def test_a_wsdl_whose_import_is_missing_gives_no_verdict():
    loaded = Schema(wsdl(before='<import location="b.wsdl"/>'))
    with pytest.raises(SchemaError, match=r'missing: "b\.wsdl"'):
        loaded.validate(parse(GOOD))


def test_soap_encoding_is_built_in():
    array = (
        '<xs:element name="r"><xs:complexType><xs:complexContent><xs:restriction base="e:Array">'
        '<xs:sequence><xs:element name="i" type="e:int" maxOccurs="9"/></xs:sequence>'
        '<xs:attribute ref="e:arrayType"/></xs:restriction></xs:complexContent></xs:complexType>'
        "</xs:element>"
    )
    loaded = Schema(wsdl(inner("a", array)))
    assert len(messages(loaded, '<a:r xmlns:a="urn:a"><i>1</i><i>x</i></a:r>')) == 1


def test_a_supplied_schema_that_is_not_reached_never_makes_the_root_valid():
    other = standalone("b", NUMBER + '<xs:element name="r"/>')
    loaded = Schema(standalone("a", '<xs:element name="r"/>'), schemas={"b.xsd": other})
    for xml in ('<r xmlns="urn:b"/>', f'<x {XSI} xmlns:b="urn:b" xsi:type="b:n">1</x>'):
        [message] = messages(loaded, xml)
        assert '"b.xsd"' in message


def test_an_import_by_namespace_alone_reaches_a_supplied_schema():
    schemas = {"any name": standalone("b", '<xs:element name="r"/>'), "codes.xml": "<codes/>"}
    loaded = Schema(standalone("a", '<xs:import namespace="urn:b"/>'), schemas=schemas)
    assert messages(loaded, '<r xmlns="urn:b"/>') == []
    assert loaded.unused == ["codes.xml"]


def importing(*locations):
    return "".join(f'<xs:import namespace="urn:b" schemaLocation="{at}"/>' for at in locations)


def test_of_two_copies_the_first_in_depth_is_used():
    schemas = {
        "c.xsd": standalone("c", importing("1.xsd")),
        "1.xsd": standalone("b", NUMBER),
        "2.xsd": standalone("b", '<xs:include schemaLocation="3.xsd"/>'),
        "3.xsd": standalone("b", NUMBER.replace("xs:int", "xs:string")),
    }
    imports = '<xs:import namespace="urn:c" schemaLocation="c.xsd"/>' + importing("2.xsd")
    report = Schema(standalone("a", imports + USER), schemas=schemas).validate(parse(BAD))
    assert not report.valid
    assert '"2.xsd": it is a second copy' in report.hints[0]


def test_two_halves_of_a_namespace_are_both_loaded():
    schemas = {"1": standalone("b", '<xs:element name="x"/>'), "2": standalone("b", NUMBER)}
    loaded = Schema(standalone("a", importing("1", "2") + USER), schemas=schemas)
    assert len(messages(loaded, BAD)) == 1


@pytest.mark.parametrize("version", ["1.0", "1.1"])
@pytest.mark.parametrize("base", ["", '<xs:sequence><xs:element name="i"/></xs:sequence>'])
@pytest.mark.parametrize("added", ["", "<xs:sequence/>"])
def test_mixed_content_is_inherited(version, base, added):
    xsd = schema(
        f'<xs:complexType name="A" mixed="true">{base}</xs:complexType><xs:element name="r">'
        f'<xs:complexType><xs:complexContent><xs:extension base="A">{added}<xs:attribute name="b"/>'
        "</xs:extension></xs:complexContent></xs:complexType></xs:element>"
    )
    assert messages(Schema(xsd, version=version), f"<r>text{base and '<i/>'}</r>") == []


def test_a_lenient_load_allows_anything_for_what_is_undefined():
    body = (
        '<xs:element name="r"><xs:complexType><xs:sequence><xs:element name="n" type="xs:int"/>'
        '<xs:element name="u" type="b:gone"/><xs:element ref="b:gone"/><xs:group ref="b:gone"/>'
        '<xs:any minOccurs="0"/><xs:element name="o" minOccurs="0"><xs:simpleType>'
        '<xs:restriction base="xs:string"><xs:pattern value="(?=x)"/></xs:restriction>'
        '</xs:simpleType></xs:element></xs:sequence><xs:attribute ref="b:gone"/></xs:complexType>'
        '</xs:element><xs:element name="r"/>'
    )
    with pytest.raises(SchemaError):
        Schema(wsdl(inner("a", body)))
    loaded = Schema(wsdl(inner("a", body)), lenient=True)
    xml = '<a:r xmlns:a="urn:a"><n>x</n><u><any/></u><gone xmlns="urn:b"/><o>1</o></a:r>'
    assert messages(loaded, xml) == [
        '"x" is not a valid xs:int, which is a whole number from -2147483648 to 2147483647.'
    ]


def test_a_lenient_load_reads_1_0_as_1_0():
    """Only XSD 1.0 lets complex content extend a type with simple content."""
    body = (
        '<xs:complexType name="t"><xs:simpleContent><xs:extension base="xs:int"/>'
        '</xs:simpleContent></xs:complexType><xs:element name="r"><xs:complexType>'
        '<xs:complexContent><xs:extension base="a:t"/></xs:complexContent></xs:complexType>'
        "</xs:element>"
    )
    assert len(messages(Schema(wsdl(inner("a", body)), lenient=True), BAD)) == 1


def test_chosen_elements_are_validated_against_a_type():
    loaded, document = Schema(standalone("b", NUMBER)), parse("<call><p>1</p><q>x</q></call>")
    roots = [(part, loaded.grammar.maps.types["{urn:b}n"]) for part in document.root]
    assert [each.path for each in loaded.validate(document, roots).violations] == ["/call/q"]


def test_an_error_says_which_file_and_where():
    schemas = {"t.xsd": schema('\n  <xs:element name="r" type="absent"/>')}
    with pytest.raises(IncorrectSchemaError) as caught:
        Schema(schema('<xs:include schemaLocation="t.xsd"/>'), schemas=schemas)
    assert (caught.value.file, caught.value.line, caught.value.column) == ("t.xsd", 2, 3)


@pytest.mark.parametrize("own", [False, True])
def test_a_schemas_own_xml_xsd_replaces_the_built_in_one(own):
    xml_namespace = "http://www.w3.org/XML/1998/namespace"
    preserve = '<xs:restriction base="xs:token"><xs:enumeration value="preserve"/></xs:restriction>'
    xml_xsd = schema(
        '<xs:attribute name="lang"/>'
        f'<xs:attribute name="space"><xs:simpleType>{preserve}</xs:simpleType></xs:attribute>',
        f'targetNamespace="{xml_namespace}"',
    )
    uses = "".join(f'<xs:attribute ref="xml:{name}"/>' for name in ("lang", "space", "base"))
    main = schema(
        f'<xs:import namespace="{xml_namespace}" schemaLocation="xml.xsd"/>'
        f'<xs:element name="r"><xs:complexType>{uses}</xs:complexType></xs:element>'
    )
    loaded = Schema(File("", main), resolver=Resolver({"xml.xsd": xml_xsd} if own else {}))
    assert bool(messages(loaded, '<r xml:space="default"/>')) == own
    assert bool(messages(loaded, '<r xml:lang="en_US" xml:base="a"/>')) != own


@pytest.mark.parametrize(
    ("selector", "field", "says"),
    [
        ("attribute::a", "@a", "is not allowed here"),
        ("a//b", "@a", "is not allowed here"),
        ("a", "@a/b", "and end in an attribute"),
        ("q:a", "@a", 'the prefix "q" is not declared'),
    ],
)
def test_a_wrong_path_of_an_identity_constraint(selector, field, says):
    paths = f'<xs:selector xpath="{selector}"/><xs:field xpath="{field}"/>'
    xsd = schema(f'<xs:element name="r"><xs:unique name="u">{paths}</xs:unique></xs:element>')
    with pytest.raises(IncorrectSchemaError, match=says):
        Schema(xsd)
    assert Schema(xsd, lenient=True).validate(parse("<r><a/></r>")).valid
