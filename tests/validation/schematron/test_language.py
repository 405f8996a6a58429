"""Schematron as a language: what fires, where, and with which message."""

import pickle

import pytest
from lxml import etree, isoschematron

from oxml_mcp.document import parse
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import ArgumentError, SchemaError
from oxml_mcp.store import MemoryStore
from oxml_mcp.validation.errors import RuleError
from oxml_mcp.validation.schematron import Rules
from oxml_mcp.validation.schematron.svrl import write_svrl

NAMESPACE = 'xmlns="http://purl.oclc.org/dsdl/schematron"'
XML = """<r n="3"><a id="x" n="1">one</a><a id="y" n="2">two<b ref="x"/></a><!--c--><?p d?>
<c><a id="z" n="bad"/><b ref="q"/></c></r>"""


def schema(body, binding="xslt2"):
    return (
        f'<schema {NAMESPACE} xmlns:xsl="http://www.w3.org/1999/XSL/Transform" '
        f'queryBinding="{binding}"><ns prefix="f" uri="urn:f"/>{body}</schema>'
    )


def rule(content, context="/"):
    return f'<pattern><rule context="{context}">{content}</rule></pattern>'


def saying(select):
    return f'<report test="true()"><value-of select="{select}"/></report>'


def report_of(body, binding="xslt2", xml=XML, **options):
    return Rules(schema(body, binding), **options).validate(parse(xml))


def messages(*given, **options):
    return [each.message for each in report_of(*given, **options).violations]


@pytest.mark.parametrize("binding", ["xslt", "xslt2"])
@pytest.mark.parametrize(
    ("context", "paths"),
    [
        ("/", ["/"]),
        ("a[1]", ["/r/a[1]", "/r/c/a"]),
        ("r/a[last()]", ["/r/a[2]"]),
        ("/r//b | c/b", ["/r/a[2]/b", "/r/c/b"]),
        ("c/*/@*", ["/r/c/a/@id", "/r/c/a/@n", "/r/c/b/@ref"]),
        ("a/text()", ["/r/a[1]/text()", "/r/a[2]/text()"]),
        (
            "comment() | processing-instruction('p')",
            ["/r/comment()", "/r/processing-instruction('p')"],
        ),
        ("b[//a[@id = current()/@ref]]", ["/r/a[2]/b"]),
        ("*[*[@ref = current()/@ref]][1]/b", ["/r/a[2]/b", "/r/c/b"]),
        ("*[@n = current()/../@n]//a", ["/r/a[1]", "/r/a[2]"]),
        ("key('id', 'y')/b", ["/r/a[2]/b"]),
    ],
)
def test_contexts(context, paths, binding):
    key = '<xsl:key name="id" match="a" use="@id"/>'
    found = report_of(key + rule('<report test="true()"/>', context), binding).violations
    assert [each.path for each in found] == paths


@pytest.mark.parametrize(
    ("context", "paths"),
    [
        ("(a | b)[@ref or @n = '1']", ["/r/a[1]", "/r/a[2]/b", "/r/c/b"]),
        ("r/(a | c)/b", ["/r/a[2]/b", "/r/c/b"]),
        ("(//a)[3]", ["/r/c/a"]),
        ("a except a[b]", ["/r/a[1]", "/r/c/a"]),
        ("document-node()", ["/"]),
        (".[self::c]", ["/r/c"]),
    ],
)
def test_contexts_of_xslt_3(context, paths):
    found = report_of(rule('<report test="true()"/>', context), "xslt3").violations
    assert [each.path for each in found] == paths


def test_only_the_first_matching_rule_of_a_pattern_fires():
    rules = f'<rule context="a[b]">{saying("1")}</rule><rule context="r/a">{saying("2")}</rule>'
    assert messages(f"<pattern>{rules}</pattern>") == ["2", "1"]
    assert messages(f"<group>{rules}</group>") == ["2", "1", "2"]


def test_a_function_that_fails_on_a_sibling_does_not_stop_a_match():
    body = function('<xsl:sequence select="$v > 1"/>') + rule(saying("@n"), "a[f:f(@n)]")
    assert messages(body, xml='<r><a n="bad"/><a n="2"/></r>') == ["2"]


def test_a_context_that_fails_on_one_node_still_matches_the_others():
    rules = (
        f'<rule context="a[@n > 1]">{saying("@id")}</rule><rule context="a">{saying("0")}</rule>'
    )
    report = report_of(f"<pattern>{rules}</pattern>")
    assert [each.message for each in report.violations] == ["0", "y", "0"]
    assert "fails on /r/c/a (line 2), which counts as no match" in report.hints[0]


@pytest.mark.parametrize(
    ("select", "first", "later"),
    [
        ("//a/@id", "x", "x y z"),
        ("0.1 + 0.2 = 0.3", "false", "true"),
        ("'10' &lt; '9'", "false", "true"),
        ("/r/@n = true()", "true", None),
        ("format-number(1234.5, '#,##0.00')", "1,234.50", "1,234.50"),
        ("generate-id(/r) = generate-id(/r/a[1]/..)", "true", "true"),
        ("generate-id(//a) = generate-id(/r/a[1])", "true", None),
        ("format-number(/r/@n, '0.0')", "3.0", "3.0"),
        ("count(key('k', //b/@ref))", "1", "1"),
    ],
)
def test_each_binding_follows_its_own_specification(select, first, later):
    body = '<xsl:key name="k" match="a" use="@id"/>' + rule(saying(select))
    assert messages(body, "xslt") == [first]
    if later is None:
        with pytest.raises(RuleError):
            messages(body)
    else:
        assert messages(body) == [later]


def function(content, returns="", parameters='<xsl:param name="v"/>'):
    returns = returns and f'as="{returns}"'
    return f'<xsl:function name="f:f" {returns}>{parameters}{content}</xsl:function>'


FACTORIAL = """<xsl:choose><xsl:when test="$v le 1"><xsl:sequence select="1"/></xsl:when>
<xsl:otherwise><xsl:sequence select="$v * f:f($v - 1)"/></xsl:otherwise></xsl:choose>"""


@pytest.mark.parametrize(
    ("definition", "call", "result"),
    [
        (function(FACTORIAL, "xs:integer"), "f:f(20)", "2432902008176640000"),
        (function('<xsl:value-of select="$v = 1"/>', "xsd:boolean"), "not(f:f(2))", "true"),
        # Without `as` it is a text node, which is true whatever it says.
        (function('<xsl:value-of select="$v = 1"/>'), "not(f:f(2))", "false"),
        (function('<xsl:if test="$v">a</xsl:if><xsl:text>b</xsl:text>'), "count(f:f(1))", "2"),
        (function('<xsl:value-of select="$v" separator="-"/>', "xs:string"), "f:f((1, 2))", "1-2"),
        (
            function(
                '<xsl:sequence select="$v + 0.2"/>', "", '<xsl:param name="v" as="xs:decimal"/>'
            ),
            "f:f(/r/a[1]/@n) instance of xs:decimal",
            "true",
        ),
        (
            function(
                '<xsl:variable name="t">a<xsl:value-of select="$v"/></xsl:variable>'
                '<xsl:sequence select="$t"/>'
            ),
            "upper-case(f:f(1))",
            "A1",
        ),
        (function('<xsl:sequence select="$g + $v"/>'), "f:f(1)", "4"),
        (function("one", "", "") + function("two"), "concat(f:f(), f:f(0))", "onetwo"),
    ],
)
def test_functions(definition, call, result):
    assert messages(f'{definition}<let name="g" value="r/@n"/>{rule(saying(call))}') == [result]


def test_rules_hold_any_xslt():
    module = (
        '<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">'
        '<xsl:template match="a" mode="m">[<xsl:number/>]</xsl:template></xsl:stylesheet>'
    )
    body = (
        '<xsl:include href="m.xsl"/>'
        '<xsl:template name="fix"><xsl:value-of select="$only-an-editor-knows"/></xsl:template>'
        + function(
            '<xsl:for-each select="$v"><xsl:sort select="@id" order="descending"/>'
            '<xsl:element name="{@id}"><xsl:apply-templates select="." mode="m"/></xsl:element>'
            "</xsl:for-each>"
        )
        + rule(
            '<let name="n" value="name()"/><report test="1">'
            '<xsl:for-each select="f:f(a)"> <xsl:value-of select="$n, local-name(), ."/>'
            "</xsl:for-each></report>",
            "r",
        )
    )
    assert messages(body, schemas={"m.xsl": module}) == ["r y [2]r x [1]"]


def test_a_function_sees_the_schemas_variable_where_a_pattern_hides_it():
    hiding = rule(saying("$g, f:f(0)")).replace("<rule", '<let name="g" value="2"/><rule')
    reading = function('<xsl:sequence select="$g"/>')
    assert messages(f'<let name="g" value="1"/>{reading}{hiding}') == ["2 1"]


def test_a_patterns_variables_are_computed_for_each_of_its_documents():
    body = f"""<pattern documents="'p.xml', 'q.xml'"><let name="n" value="name(*)"/>
      <rule context="/">{saying("$n")}</rule></pattern>"""
    assert messages(body, schemas={"p.xml": "<p/>", "q.xml": "<q/>"}) == ["p", "q"]


def test_variables_at_every_level():
    body = f"""<let name="a" value="concat($b, 's')"/><let name="b" value="name(*)"/>
      <let name="never" value="error()"/><let name="list"><f:i xmlns:f="urn:f" n="{{$b}}"/></let>
      <phase id="p"><let name="c" value="'p'"/><active pattern="one"/></phase>
      <pattern id="one"><let name="b" value="concat($b, '!')"/><rule context="c">
        <let name="d" value="name()"/><let name="a" value="concat($a, $d)"/>
        {saying("$a, $b, $c, $list/f:i/@n")}
      </rule></pattern>{rule(saying("0"))}"""
    assert messages(body, phase="p") == ["rsc r! p r"]


def test_abstract_patterns_and_rules():
    body = """<pattern abstract="true" id="t"><let name="item_count" value="count(//$item)"/>
      <rule abstract="true" id="base">
        <assert test="$item_key" diagnostics="d">no key</assert></rule>
      <rule context="$item"><extends rule="base"/>
        <report test="$item_count = $most+1">many</report></rule>
      </pattern><pattern is-a="t"><param name="item" value="b"/>
      <param name="item_key " value="@id"/>
      <param name="most" value="1"/></pattern>
      <diagnostics>
        <diagnostic id="d"><name/> of <value-of select="count(//$item)"/></diagnostic>
      </diagnostics>"""
    found = report_of(body).violations
    assert [each.describe() for each in found] == ["no key b of 2", "many"] * 2


def test_messages():
    content = """<report test="1" id="R" properties="p">The <name/> in
      <emph><name path=".."/></emph>
      has <value-of select="count(*)"/> <value-of select="'children'"/>.</report>"""
    properties = (
        '<properties><property id="p"><xsl:copy-of select="b/@ref"/></property></properties>'
    )
    [found] = report_of(rule(content, "c") + properties).violations
    assert found.describe() == "[R] The c in r has 2 children. (p: q)"


@pytest.mark.parametrize(
    ("on_rule", "on_assertion", "severity"),
    [
        ("", "", "error"),
        ("", 'flag="fatal" role="warning"', "error"),
        ("", 'flag="business" role="WARN"', "warning"),
        ("", 'flag="information"', "info"),
        ('role="warning"', "", "warning"),
        ('role="warning"', 'role="error"', "error"),
    ],
)
def test_severity(on_rule, on_assertion, severity):
    report = report_of(
        f'<pattern><rule context="r" {on_rule}><report test="1" {on_assertion}/></rule></pattern>'
    )
    assert (report.violations[0].severity, report.valid) == (severity, severity != "error")


def test_documents_are_found_among_the_supplied_files():
    schemas = {"lists/codes.xml": '<codes><c v="x"/><c v="y"/></codes>', "q": "<q/>"}
    body = '<xsl:key name="c" match="c" use="@v"/>' + rule(
        """<assert test="key('c', @id, document('codes.xml'))"><value-of select="@id"/></assert>
        <report test="doc-available('absent.xml')
          or not(doc('codes.xml') is document('codes.xml'))"/>""",
        "a",
    )
    body += rule(saying("name(document(@ref)/*)"), "c/b")
    assert messages(body, schemas=schemas) == ["z", "q"]
    with pytest.raises(RuleError, match=r'reads "codes\.xml", which is missing'):
        messages(body)


def test_a_document_sent_as_text_cannot_name_a_listed_file():
    files = MemoryStore(
        {"r.sch": schema(rule(saying("document(r/@href)"))), "secret.xml": "<s>1</s>"}
    )
    resolver = Resolver({}, files)
    rules = Rules(File("r.sch", files.text("r.sch"), listed=True), resolver=resolver)
    with pytest.raises(RuleError, match="missing"):
        rules.validate(parse('<r href="secret.xml"/>'), resolver)


def test_includes_entities_and_pickles():
    files = MemoryStore(
        {
            "a/main.sch": '<!DOCTYPE schema [<!ENTITY e SYSTEM "e.ent">]>'
            + schema('<include href="../b/lib.sch#two"/>&e;'),
            "a/e.ent": rule(saying("document('c.xml')")),
            "a/c.xml": "<c>listed</c>",
            "b/lib.sch": schema(
                rule(saying("1")) + rule(saying("2")).replace("<pattern", '<pattern id="two"')
            ),
        }
    )
    main = File("a/main.sch", files.text("a/main.sch"), listed=True)
    rules = pickle.loads(pickle.dumps(Rules(main, resolver=Resolver({}, files))))
    report = pickle.loads(pickle.dumps(rules.validate(parse(XML))))
    assert [(each.message, each.line) for each in report.violations] == [("2", 1), ("listed", 1)]


def test_a_rule_that_raises_an_error_is_named():
    with pytest.raises(
        RuleError, match=r"rule N-1 \(line 1 of the rules\) fails on /r/c/a \(line 2\)"
    ):
        messages(rule('<assert id="N-1" test="@n > 0"/>', "a"))


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (function("<xsl:for-each/>"), "needs the attribute `select`"),
        ('<xsl:import href="a.xsl"/>', '"a.xsl" is missing'),
        (rule('<xsl:if test="1"><assert test="0"/></xsl:if>'), "<xsl:if> is not supported"),
        (function('<assert test="0"/>'), "not supported here"),
        (rule('<asert test="1"/>'), "<asert> is not supported"),
        (rule('<assert xmlns="" test="1"/>'), "not in Schematron's namespace"),
        ('<pattern><rule context="a" visit-each="b"/></pattern>', "visit-each"),
        (rule('<assert test="no-such(1)"/>'), "no function no-such"),
        (rule('<assert test="p:a"/>'), 'prefix "p" is not declared by an <ns>'),
        (rule("<assert/>"), "lacks the attribute test"),
        (rule('<assert test="1" diagnostics="d"/>'), 'no diagnostic with the id "d"'),
        ('<include href="a.sch"/><include href="b.sch"/>', 'missing: "a.sch" and "b.sch"'),
        (
            '<pattern><rule id="r" context="a"><extends rule="r"/></rule></pattern>',
            "extends itself",
        ),
        ('<pattern id="p"><include href="#p"/></pattern>', "leads back to itself"),
    ],
)
def test_what_cannot_be_run_is_refused_when_the_rules_load(body, says):
    with pytest.raises(SchemaError, match=says):
        Rules(schema(body))


def test_other_refusals():
    with pytest.raises(SchemaError, match='binding "stx" is not supported'):
        Rules(schema("", "stx"))
    with pytest.raises(SchemaError, match=r"means XPath 1\.0"):
        Rules(schema(rule(saying("upper-case(.)")), "xslt"))
    with pytest.raises(ArgumentError, match=r'no phase "b"\. They have "a"'):
        Rules(schema('<phase id="a"/>'), phase="b")
    with pytest.raises(RuleError, match="too deep"):
        messages(function('<xsl:sequence select="f:f($v) + 1"/>') + rule(saying("f:f(1)")))
    with pytest.raises(RuleError, match="FORG0001"):
        messages(function("x", "xs:date") + rule(saying("f:f(1)")))
    with pytest.raises(SchemaError, match="depends on itself"):
        messages('<let name="a" value="$b"/><let name="b" value="$a"/>' + rule(saying("$a")))


def test_rules_that_check_nothing_say_so():
    report = report_of(rule('<assert test="0"/>', "absent"))
    assert report.valid
    assert "checked nothing" in report.hints[0]


def test_svrl_is_what_the_iso_stylesheets_write():
    body = """<pattern id="p"><title>T</title><rule context="f:a" id="r">
      <assert test="@n = 1" id="A" flag="fatal">not <value-of select="@n"/> &lt;</assert>
      <report test="*" role="warning">has children</report></rule></pattern>"""
    text = schema(body, "xslt")
    xml = '<r xmlns="urn:other"><a xmlns="urn:f" n="1"/><a xmlns="urn:f" n="2"><b/></a></r>'
    tree = etree.fromstring(xml).getroottree()
    reference = isoschematron.Schematron(etree.fromstring(text), store_report=True)
    reference.validate(tree)

    def events(svrl):
        return [
            (
                each.tag,
                [each.get(name) for name in ("id", "context", "test", "flag", "role", "prefix")],
                "".join(each.itertext()).strip(),
                each.get("location")
                and tree.xpath(each.get("location"), namespaces={"f": "urn:f"}),
            )
            for each in svrl.iterchildren(etree.Element)
        ]

    ours = etree.fromstring(write_svrl([Rules(text).run(parse(xml))]).encode())
    assert events(ours) == events(reference.validation_report.getroot())
    assert len(ours) == 6


@pytest.mark.parametrize(
    ("content", "select", "text"),
    [
        ("<f:a/><f:b/>", "$v instance of document-node(), count($v/f:a[/f:b])", "true 1"),
        ("<f:a/><f:b/>", "count($v/f:a/ancestor::*), root($v/f:a) is $v", "0 true"),
        ("text", "count($v/self::*), string($v)", "0 text"),
        ('<xsl:copy-of select="$pair"/>', "$v/*/name()", "f:i f:j"),
        ('<f:a n="0"><xsl:copy-of select="r/@n"/>t</f:a>', "$v/f:a/@n, $v", "3 t"),
        (
            '<f:a xmlns:p="urn:other"><xsl:copy-of select="r/@*"/></f:a>',
            "$v/f:a/@Q{urn:p}k, $v/f:a/@xml:lang",
            "4 en",
        ),
    ],
)
def test_a_variables_content_is_a_document(content, select, text):
    lets = (
        '<let name="pair" xmlns:f="urn:f"><f:i/><f:j/></let>'
        f'<let name="v" xmlns:f="urn:f">{content}</let>'
    )
    xml = '<r n="3" xmlns:p="urn:p" p:k="4" xml:lang="en"/>'
    assert messages(lets + rule(saying(select)), xml=xml) == [text]


def test_a_subject_in_a_variables_content_has_a_path():
    let = '<let name="v" xmlns:f="urn:f"><f:i/><f:j/></let>'
    [violation] = report_of(let + rule('<report test="1" subject="$v/f:j"/>')).violations
    assert (violation.path, violation.line) == ("/f:j", 0)
