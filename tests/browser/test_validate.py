from tests.safety.calls import schema

XSD = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="r">
<xs:complexType><xs:sequence><xs:element name="n" type="xs:int" maxOccurs="unbounded"/>
</xs:sequence><xs:attribute name="id" use="required"/></xs:complexType></xs:element></xs:schema>"""
RULES = """<schema xmlns="http://purl.oclc.org/dsdl/schematron">
<pattern><rule context="r"><assert test="n">No n.</assert></rule></pattern></schema>"""


def test_the_likeliest_main_schema_is_at_the_top_and_declares_the_root(page):
    schemas = {
        "broken.xsd": "<",
        "other.xsd": schema('<xs:element name="r"/>'),
        "main.xsd": schema(
            '<xs:include schemaLocation="../x/included.xsd"/><xs:element name="r"/>',
            'targetNamespace="urn:r"',
        ),
        "included.xsd": schema('<xs:element name="r"/>', 'targetNamespace="urn:r"'),
    }
    page.keep('<r xmlns="urn:r"/>', schemas)
    assert page.ask("choices", tab="validate")["main"][0] == ["auto", "Auto: main.xsd"]
    page.keep('<r xmlns="urn:r"/>', schemas | {"newer.xsd": schemas["main.xsd"]})
    assert page.ask("choices", tab="validate")["main"][0] == ["auto", "Auto"]


def test_violations_are_paged_and_a_parent_marks_only_its_name(page):
    xml = "<r>" + "<n>😀</n>" * 1000 + "</r>"
    page.keep(xml, {"r.xsd": XSD})
    first = page.run("validate", main="r.xsd")
    assert first["summary"] == "Invalid: 1,001 violations against r.xsd"
    assert [page.marked(xml, mark) for mark in first["marks"][:2]] == ["<r", "<n>😀</n>"]
    second = page.run("validate", first["page"]["nextOffset"], main="r.xsd")
    assert second["findings"][0]["path"] == "/r/n[100]"


def test_broken_rules_give_no_verdict(page):
    page.keep('<r id="1"><n>1</n></r>', {"r.xsd": XSD, "pasted.txt": RULES[:-3]})
    view = page.run("validate", main="r.xsd")
    assert (view["kind"], view["place"]["file"]) == ("failure", "pasted.txt")


def test_rules_are_known_by_their_content(page):
    page.keep("<r/>", {"schema.xsd": RULES})
    assert page.run("validate")["summary"] == "Invalid: 1 violation against schema.xsd"


def test_a_dtd_among_xsds_is_used_only_for_a_document_with_a_doctype(page):
    schemas = {"r.xsd": XSD, "XMLSchema.dtd": "<!ELEMENT schema ANY>"}
    page.keep('<r id="1"><n>1</n></r>', schemas)
    assert page.run("validate", main="r.xsd")["summary"] == "Valid against r.xsd"
    assert page.run("validate", main="r.xsd", dtd="yes")["tone"] == "bad"


def test_a_file_that_cannot_be_read_is_not_counted_as_valid(page):
    page.keep({"a.xml": "<r><n/></r>", "b.xml": "<r>"}, {"r.sch": RULES})
    view = page.run("validate")
    assert view["summary"] == "No verdict on 1 of 2 files against r.sch"
    assert view["tone"] == "bad"
