"""Simple types, above all where xmlschema as it comes gives the other verdict."""

import pytest

from oxml_mcp.tools import call_tool
from tests.safety.calls import schema, text_of, validate

# The base type, its facets, a valid text, an invalid one, and what the violation says.
CASES = [
    ("int", "", " 12 ", "1_2", "is not a valid xs:int"),
    ("int", "", "-0", "١٢", "is not a valid xs:int"),
    ("int", "", "12\n", "12\u00a0", "is not a valid xs:int"),
    ("byte", "", "127", "128", "from -128 to 127"),
    ("decimal", "", "+.5", "1e3", "such as 12.5"),
    ("double", "", "-INF", "inf", "is not a valid xs:double"),
    ("double", '<xs:minInclusive value="0"/>', "INF", "NaN", "must be at least 0"),
    ("boolean", "", "1", "True", "true or false"),
    ("date", "", "2024-02-29", "2023-02-29", "such as 2024-12-31"),
    ("date", '<xs:maxInclusive value="2024-01-01Z"/>', "2023-12-30", "2024-01-01", "at most"),
    ("duration", '<xs:maxInclusive value="P30D"/>', "P29D", "P1M", "at most P30D"),
    ("decimal", '<xs:totalDigits value="3"/>', "012.300", "12.34", "has 4 digits"),
    ("decimal", '<xs:fractionDigits value="1"/>', "1.50", "1.55", "2 digit(s) after the point"),
    ("decimal", '<xs:enumeration value="1.0"/>', "01", "2", 'it must be "1.0"'),
    ("string", r'<xs:pattern value="\w+"/>', "é$", "a_b", "does not match"),
    ("string", r'<xs:pattern value="\W"/>', "_", "$", "does not match"),
    ("string", r'<xs:pattern value="a\sb"/>', "a b", "a\u00a0b", "does not match"),
    ("string", r'<xs:pattern value="[^a\W]"/>', "b", "-", "does not match"),
    ("string", '<xs:pattern value="[a-z-[aeiou]]+"/>', "xyz", "xa", "does not match"),
    ("string", '<xs:pattern value="^a$"/>', "^a$", "a", "does not match"),
    ("string", '<xs:pattern value="a"/>', "a", "a\n", "does not match"),
    ("token", '<xs:length value="3"/>', " a  b ", "a\u2003\u2003b", "has length 4"),
    ("hexBinary", '<xs:length value="1"/>', "0f", "0f0f", "has length 2"),
    ("NCName", "", "項目１", "a:b", "is not a valid xs:NCName"),
    ("QName", "", "xml:lang", "p:a", "its prefix is not declared"),
    ("int", '<xs:assertion test="$value mod 2 = 0"/>', "4", "5", "fails the assertion"),
]


@pytest.mark.parametrize(("base", "facets", "good", "bad", "says"), CASES)
def test_value(base, facets, good, bad, says):
    restriction = f'<xs:restriction base="xs:{base}">{facets}</xs:restriction>'
    xsd = schema(f'<xs:element name="r"><xs:simpleType>{restriction}</xs:simpleType></xs:element>')
    accepted, refused = (call_tool(*validate(f"<r>{text}</r>", xsd)) for text in (good, bad))
    assert not accepted["isError"], text_of(accepted)
    [violation] = refused["structuredContent"]["violations"]
    assert says in violation["message"]


def test_xsd_1_1_has_a_year_zero():
    facets = (
        '<xs:minInclusive value="-0001-12-31"/><xs:assertion test="month-from-date($value) = 2"/>'
    )
    restriction = f'<xs:restriction base="xs:date">{facets}</xs:restriction>'
    xsd = schema(f'<xs:element name="r"><xs:simpleType>{restriction}</xs:simpleType></xs:element>')
    dates = ("0000-02-29", "-0001-02-01", "0000-03-01")
    refused = [call_tool(*validate(f"<r>{date}</r>", xsd))["isError"] for date in dates]
    assert refused == [False, True, True]


@pytest.mark.parametrize(
    "declaration",
    [
        '<xs:element name="r" type="xs:int" default="1_0"/>',
        '<xs:element name="r" type="xs:integer" fixed="١٢"/>',
        '<xs:element name="r" default="1_0"><xs:complexType><xs:simpleContent>'
        '<xs:extension base="xs:long"/></xs:simpleContent></xs:complexType></xs:element>',
        '<xs:element name="r"><xs:complexType><xs:attribute name="a" type="xs:int" default="1_0"/>'
        "</xs:complexType></xs:element>",
        '<xs:element name="r"><xs:complexType><xs:sequence><xs:element name="a" minOccurs="0" '
        'type="xs:short" default="1_0"/></xs:sequence></xs:complexType></xs:element>',
    ],
)
def test_a_default_or_fixed_value_is_read_as_a_documents_value_is(declaration):
    result = call_tool("xml_validate", {"xml": "<r/>", "xsd": schema(declaration)})
    assert "valid" not in result.get("structuredContent", {})
    assert "is not a valid xs:" in text_of(result)


@pytest.mark.parametrize("simple_type", ['type="xs:IDREFS"', 'type="Either"'])
def test_a_reference_inside_a_list_or_a_union_must_resolve(simple_type):
    xsd = schema(
        '<xs:simpleType name="Either"><xs:union memberTypes="xs:int xs:IDREF"/></xs:simpleType>'
        '<xs:element name="r"><xs:complexType><xs:attribute name="id" type="xs:ID"/>'
        f'<xs:attribute name="to" {simple_type}/></xs:complexType></xs:element>'
    )
    assert not call_tool(*validate('<r id="a" to="a"/>', xsd))["isError"]
    assert '"b" is no ID' in text_of(call_tool(*validate('<r id="a" to="b"/>', xsd)))


def test_an_assertion_on_the_leap_day_of_the_year_zero():
    early = """<xs:assertion test="$value lt xs:date('2000-01-01')"/>"""
    xsd = schema(
        f'<xs:element name="r"><xs:simpleType><xs:restriction base="xs:date">{early}'
        "</xs:restriction></xs:simpleType></xs:element>"
    )
    assert not call_tool(*validate("<r>0000-02-29</r>", xsd))["isError"]
