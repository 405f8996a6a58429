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


def test_the_rules_that_the_main_schema_embeds_run_too(page):
    embedded = """<xs:annotation><xs:appinfo>
    <s:pattern xmlns:s="http://purl.oclc.org/dsdl/schematron"><s:rule context="r">
    <s:assert test="n = 2">Not two.</s:assert></s:rule></s:pattern></xs:appinfo></xs:annotation>"""
    page.keep("<r><n>1</n></r>", {"r.xsd": schema(embedded + '<xs:element name="r"/>')})
    assert page.run("validate")["summary"] == "Invalid: 1 violation against r.xsd"
    assert page.on_server("validate")["violation_count"] == 1


def test_a_schema_in_a_folder_finds_the_same_includes_in_the_copied_call(page):
    def types(base):
        return schema(f'<xs:simpleType name="T"><xs:restriction base="{base}"/></xs:simpleType>')

    main = schema('<xs:include schemaLocation="types.xsd"/><xs:element name="r" type="T"/>')
    schemas = {"v2/main.xsd": main, "v1/types.xsd": types("xs:string")}
    page.keep("<r>x</r>", schemas | {"v2/types.xsd": types("xs:int")})
    assert page.run("validate")["summary"] == "Invalid: 1 violation against v2/main.xsd"
    assert page.on_server("validate")["violation_count"] == 1


def test_a_grammar_and_an_xsd_both_run(page):
    page.keep('<r id="1"><n>1</n></r>', {"r.xsd": XSD, "r.rnc": "element r { empty }"})
    view = page.run("validate")
    assert (view["tone"], view["summary"].partition(" against ")[2]) == ("bad", "r.xsd and r.rnc")


def test_rules_that_only_share_the_name_of_a_module_are_named_as_unused(page):
    namespace = 'xmlns="http://purl.oclc.org/dsdl/schematron"'
    schemas = {
        "a/main.sch": f'<schema {namespace}><include href="part.sch"/></schema>',
        "a/part.sch": f'<pattern {namespace}><rule context="r"><assert test="1"/></rule></pattern>',
        "b/part.sch": RULES,
    }
    page.keep("<r/>", schemas)
    for _ in "loaded", "cached":
        view = page.run("validate")
        assert view["summary"] == "Valid against a/main.sch · Not used: b/part.sch"
        assert view["tone"] == "unsure"


def test_the_verdict_names_the_file_whose_rules_could_not_be_completed(page):
    rules = RULES.replace('test="n"', 'test="xs:int(n) = 1"')
    rules = rules.replace("<schema ", '<schema queryBinding="xslt2" ')
    documents = {"a.xml": '<r id="1"><n>2</n></r>', "b.xml": '<r id="1"><n>2,5</n></r>'}
    page.keep(documents, {"r.xsd": XSD, "r.sch": rules})
    verdict, caveat = page.run("validate")["summary"].split(" · ")
    assert verdict == "Invalid: 2 violations in 2 of 2 files against r.xsd and r.sch"
    assert caveat.startswith("For b.xml: ")
