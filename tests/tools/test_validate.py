import pytest

from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool
from tests.safety.calls import schema, text_of, validate


def element(name, content):
    model = f"<xs:complexType><xs:sequence>{content}</xs:sequence></xs:complexType>"
    return f'<xs:element name="{name}">{model}</xs:element>'


def digit_type(most=9):
    restriction = (
        f'<xs:restriction base="xs:int"><xs:maxInclusive value="{most}"/></xs:restriction>'
    )
    return f'<xs:simpleType name="digit">{restriction}</xs:simpleType>'


def including(location):
    return schema(f'<xs:include schemaLocation="{location}"/><xs:element name="r" type="digit"/>')


NUMBERS = schema(element("r", '<xs:element name="n" type="xs:int" maxOccurs="unbounded"/>'))
ABC = schema(element("r", "".join(f'<xs:element name="{name}"/>' for name in "abc")))
ENVELOPE = schema(element("r", '<xs:any namespace="##other" processContents="lax"/>'))
PAYLOAD = schema('<xs:element name="n" type="xs:int"/>', 'targetNamespace="urn:p"')
# Found by fuzzing
BAD_FIELD = '<xs:unique name="k"><xs:selector xpath="a|b"/><xs:field xpath="@)*"/></xs:unique>'
COMPLEX_BASE = '<xs:simpleType><xs:restriction base="xs:restrictionType"/></xs:simpleType>'


def outcome(*given, host=None, **more):
    result = call_tool(*validate(*given, **more), host or Host())
    return result.get("structuredContent") or text_of(result)


def test_every_violation_is_reached_by_paging():
    xml, found, offset = "<r>\n" + "<n>x</n>\n" * 2_000 + "</r>", [], 0
    while offset is not None:
        page = outcome(xml, NUMBERS, offset=offset)
        assert page["violation_count"] == 2_000 > len(page["violations"])
        found += [(violation["path"], violation["line"]) for violation in page["violations"]]
        offset = page.get("next_offset")
    assert found == [(f"/r/n[{n}]", n + 1) for n in range(1, 2_001)]


@pytest.mark.parametrize(
    ("children", "path", "message"),
    [
        ("<a/><c/>", "/r/c", "<b> is missing before <c>."),
        ("<a/><b/>", "/r", "<r> is incomplete: <c> is missing."),
        ("<a/><x/><b/><c/>", "/r/x", "<x> is not allowed here. Expected <b>."),
        ("<a/><b/><c/>text", "/r", '<r> may hold elements only, not "text".'),
    ],
)
def test_one_slip_makes_one_violation(children, path, message):
    [violation] = outcome(f"<r>{children}</r>", ABC)["violations"]
    assert (violation["path"], violation["message"]) == (path, message)


def test_a_comment_does_not_cut_a_value_short():
    assert outcome("<r><n>1<!--c-->2</n></r>", NUMBERS)["valid"]
    assert not outcome("<r><n>1<!--c-->x</n></r>", NUMBERS)["valid"]


def test_a_payload_is_checked_against_a_schema_that_nothing_imports():
    xml = '<r><n xmlns="urn:p">x</n></r>'
    unchecked = outcome(xml, ENVELOPE)
    assert unchecked["valid"]
    assert "unchecked: <n>" in unchecked["hints"][0]
    assert outcome(xml, ENVELOPE, schemas={"p.xsd": PAYLOAD})["violation_count"] == 1


def test_an_undeclared_root_that_names_its_own_type_is_pointed_out():
    xsi = "http://www.w3.org/2001/XMLSchema-instance"
    xml = f'<x xmlns:xsi="{xsi}" xmlns:xs="{xsi.removesuffix("-instance")}" xsi:type="xs:int">1</x>'
    assert "does not declare the root <x>" in outcome(xml, NUMBERS)["hints"][0]


def test_a_missing_import_matters_only_where_the_verdict_needs_it():
    imports = '<xs:import namespace="urn:p" schemaLocation="p.xsd"/><xs:element'
    xsd = ENVELOPE.replace("<xs:element", imports, 1)
    assert 'a schema is missing: "p.xsd"' in outcome('<r><n xmlns="urn:p">x</n></r>', xsd)
    assert outcome('<r><n xmlns="urn:q"/></r>', xsd)["valid"]


@pytest.mark.parametrize(
    ("location", "key"),
    [
        ("../common/types.xsd", "../common/types.xsd"),
        ("../common/types.xsd", "types.xsd"),
        ("https://example.com/v1/types.xsd", "types.xsd"),
        ("https://example.com/v1/types.xsd", "vendor/types.xsd"),
        ("common\\my%20types.xsd", "my types.xsd"),
    ],
)
def test_an_include_is_found_by_its_location_or_its_file_name(location, key):
    schemas = {key: schema(digit_type())}
    assert outcome("<r>10</r>", including(location), schemas=schemas)["violation_count"] == 1


def test_a_file_of_the_same_name_in_another_folder_is_no_substitute():
    schemas = {"b/types.xsd": schema(digit_type())}
    assert "is missing" in outcome("<r>1</r>", including("a/types.xsd"), schemas=schemas)


def test_a_redefined_type_keeps_the_facets_of_the_original():
    narrower = (
        digit_type()
        .replace("xs:int", "digit")
        .replace('maxInclusive value="9"', 'minInclusive value="5"')
    )
    redefine = f'<xs:redefine schemaLocation="t.xsd">{narrower}</xs:redefine>'
    xsd, schemas = (
        schema(f'{redefine}<xs:element name="r" type="digit"/>'),
        {"t.xsd": schema(digit_type())},
    )
    verdicts = [outcome(f"<r>{n}</r>", xsd, schemas=schemas)["valid"] for n in (4, 5, 10)]
    assert verdicts == [False, True, False]


def test_a_cached_schema_is_not_used_once_an_include_differs():
    host = Host(trees=DocumentCache(MIB), compiled=Lru(128 * MIB))
    verdicts = [
        outcome("<r>5</r>", including("t"), schemas={"t": schema(digit_type(most))}, host=host)
        for most in (9, 4, 9)
    ]
    assert [verdict["valid"] for verdict in verdicts] == [True, False, True]


def test_auto_reads_a_schema_as_1_1_where_it_must():
    content = '<xs:attribute name="n" type="xs:int"/><xs:assert test="@n lt 10"/>'
    xsd = schema(f'<xs:element name="r"><xs:complexType>{content}</xs:complexType></xs:element>')
    assert outcome('<r n="9"/>', xsd)["valid"]
    assert "fails the assertion" in outcome('<r n="10"/>', xsd)["violations"][0]["message"]
    assert "The schema is incorrect" in outcome('<r n="9"/>', xsd, xsd_version="1.0")


def test_keys_are_compared_as_values():
    key = '<xs:unique name="u"><xs:selector xpath="n"/><xs:field xpath="."/></xs:unique>'
    xsd = NUMBERS.replace("</xs:complexType>", f"</xs:complexType>{key}")
    assert outcome("<r><n>1</n><n>2</n></r>", xsd)["valid"]
    assert outcome("<r><n>1</n><n>01</n></r>", xsd)["violations"][0]["path"] == "/r/n[2]"


@pytest.mark.parametrize(
    ("xsd", "says"),
    [
        (schema('\n<xs:element name="r" type="absent"/>'), "incorrect at line 2"),
        (schema('<xs:element name="r" typ="xs:int"/>'), '"typ"'),
        (schema(f'<xs:element name="r">{BAD_FIELD}</xs:element>'), "may begin with"),
        (schema(f'<xs:element name="r">{COMPLEX_BASE}</xs:element>'), "incorrect at line 1"),
        ("<schema/>", "is no XML Schema"),
        ("<xs:schema", "The schema is not well-formed"),
    ],
)
def test_an_incorrect_schema_gives_no_verdict(xsd, says):
    assert says in outcome("<r/>", xsd)


def rules(content):
    return f'<schema xmlns="http://purl.oclc.org/dsdl/schematron">{content}</schema>'


IN_LIST = rules(
    """<pattern><rule context="n">
    <assert id="L" test=". = document('list.xml')//n">Not listed.</assert></rule></pattern>"""
)


def listing(files, compiled=None):
    return Host(documents=MemoryStore(files), compiled=compiled)


def test_a_listed_name_in_schemas_finds_its_own_includes():
    files = {"v2/all.xsd": schema('<xs:include schemaLocation="d"/>'), "v2/d": schema(digit_type())}
    url = "https://example.com/types.xsd"
    result = outcome("<r>10</r>", including(url), schemas={url: "v2/all.xsd"}, host=listing(files))
    assert result["violation_count"] == 1


def test_cached_rules_follow_a_listed_code_list():
    compiled, verdicts = Lru(128 * MIB), []
    for code in "121":
        host = listing({"a/r.sch": IN_LIST, "a/list.xml": f"<n>{code}</n>"}, compiled)
        result = call_tool("xml_validate", {"xml": "<n>1</n>", "rules": "a/r.sch"}, host)
        verdicts.append(result["structuredContent"]["valid"])
    assert (verdicts, len(compiled)) == ([True, False, True], 1)


def test_many_documents_report_those_that_fail_and_count_the_rest():
    files = {f"in/{n:03}.xml": f"<r>{'<n>x</n>' * (n % 3)}<n>1</n></r>" for n in range(300)}
    host = listing({**files, "in/broken.xml": "<r>", "r.xsd": NUMBERS})
    arguments, found, offset = {"documents": "in/*.xml", "xsd_document": "r.xsd"}, [], 0
    while offset is not None:
        result = call_tool("xml_validate", {**arguments, "offset": offset}, host)
        page = result["structuredContent"]
        assert len(text_of(result)) < 40_000
        found += [(each["document"], each["path"]) for each in page["violations"]]
        offset = page.get("next_offset")
    assert (page["valid"], page["document_count"], page["failure_count"]) == (False, 300, 200)
    assert [each["document"] for each in page["skipped"]] == ["in/broken.xml"]
    assert found == [(f"in/{n:03}.xml", f"/r/n[{k + 1}]") for n in range(300) for k in range(n % 3)]
    assert "200 of 300 documents are not valid against the schema, and 100 are" in text_of(result)


def test_many_documents_are_not_valid_while_one_has_no_verdict():
    host = listing({"a.xml": "<r><n>1</n></r>", "b.xml": "<r>"})
    result = call_tool("xml_validate", {"documents": "*.xml", "xsd": NUMBERS}, host)
    assert (result["isError"], result["structuredContent"]["valid"]) == (True, False)


def test_rules_sent_as_text_reach_no_listed_file():
    host = listing({"list.xml": "<n>1</n>", "other.xml": "<n/>"})
    arguments = {"xml": "<n>1</n>", "rules": IN_LIST, "schemas": {"other": "other.xml"}}
    assert '"list.xml", which is missing' in text_of(call_tool("xml_validate", arguments, host))
    arguments["schemas"] = {"list.xml": "list.xml"}
    assert not call_tool("xml_validate", arguments, host)["isError"]


def test_a_url_stands_for_the_listed_file_whose_name_it_ends_in():
    files = {"r.xsd": including("https://example.com/v1/t.xsd"), "v1/t.xsd": schema(digit_type())}
    result = call_tool(
        "xml_validate", {"xml": "<r>10</r>", "xsd_document": "r.xsd"}, listing(files)
    )
    assert result["structuredContent"]["violation_count"] == 1


@pytest.mark.parametrize(
    ("declared", "nil", "text", "says"),
    [
        ('nillable="true"', " 1 ", "", None),
        ('nillable="true"', "yes", "1", 'xsi:nil on <r> must be "true" or "false".'),
        ('nillable="true"', "true", "1", "<r> is nil, so it must be empty."),
        ('nillable="true" fixed="1"', "true", "", '<r> must hold its fixed value "1".'),
        ("", "true", "", "<r> is not nillable: remove xsi:nil."),
        ('abstract="true" nillable="true"', "0", "1", "<r> is abstract"),
    ],
)
def test_nil_and_abstract(declared, nil, text, says):
    xml = f'<r xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="{nil}">{text}</r>'
    found = outcome(xml, schema(f'<xs:element name="r" type="xs:int" {declared}/>'))["violations"]
    assert [each["message"][: len(says)] for each in found] == ([says] if says else [])


def test_an_assertion_has_no_documents_as_the_specification_says():
    content = """<xs:complexType><xs:assert test="empty(collection())"/>
      <xs:assert test="doc('a.xml')"/></xs:complexType>"""
    result = outcome("<r/>", schema(f'<xs:element name="r">{content}</xs:element>'))
    [violation] = result["violations"]
    assert '"a.xml" is out of reach' in violation["message"]


def test_there_is_no_verdict_on_a_part_of_the_document():
    xml = '<r><include xmlns="http://www.w3.org/2001/XInclude" href="part.xml"/></r>'
    xsd = schema('<xs:element name="r"/>')
    assert 'No verdict, because an xi:include was not read: "part.xml"' in outcome(xml, xsd)
    assert "was not read" not in str(outcome(xml, xsd, schemas={"part.xml": "<p/>"}))


@pytest.mark.parametrize("kind", ["attribute", "element"])
@pytest.mark.parametrize("constraint", ["default", "fixed"])
@pytest.mark.parametrize(
    ("type_name", "form"), [("gYear", "{}"), ("date", "{}-01-01"), ("duration", "P{}Y")]
)
def test_a_huge_date_as_a_default_is_refused(kind, constraint, type_name, form):
    value = form.format("9" * 35)
    xsd = schema(f'<xs:{kind} name="r" type="xs:{type_name}" {constraint}="{value}"/>')
    assert "The schema is incorrect at line 1" in outcome("<r/>", xsd)
