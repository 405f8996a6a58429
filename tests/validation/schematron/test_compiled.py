"""Rules that come as a stylesheet which writes SVRL."""

from pathlib import Path

import pytest
from lxml import etree, isoschematron

from oxml_mcp import Stylesheet, document, parse
from oxml_mcp.errors import SchemaError
from oxml_mcp.tools import call_tool
from oxml_mcp.validation.schematron import Rules
from oxml_mcp.validation.schematron.svrl import write_svrl
from tests.xslt.sheets import root

ISO = Path(isoschematron.__file__).parent / "resources/xsl/iso-schematron-xslt1"
SOURCE = """<schema xmlns="http://purl.oclc.org/dsdl/schematron"><ns prefix="o" uri="urn:o"/>
<pattern><rule context="o:line">
  <assert id="QTY" test="@n > 0" diagnostics="d">Line <value-of select="@id"/> is empty.</assert>
  <report id="BIG" test="@n > 9" flag="warning">A big <name/>.</report></rule></pattern>
<pattern><rule context="o:order" role="info"><report test="true()"/></rule></pattern>
<diagnostics><diagnostic id="d">It has <value-of select="@n"/>.</diagnostic></diagnostics>
</schema>"""
XML = '<order xmlns="urn:o">\n<line id="a" n="0"/>\n<line id="b" n="10"/><line n="1"/></order>'
SVRL = 'xmlns:svrl="http://purl.oclc.org/dsdl/svrl"'


@pytest.fixture(scope="module")
def compiled():
    """By the ISO stylesheets, on our own processor."""
    return str(Stylesheet(ISO / "iso_svrl_for_xslt1.xsl").transform(SOURCE))


def test_it_gives_the_same_result_as_its_source(compiled):
    ours, theirs = (call_tool("xml_validate", {"xml": XML, "rules": r}) for r in (compiled, SOURCE))
    assert ours == theirs
    assert [each["line"] for each in ours["structuredContent"]["violations"]] == [2, 3, 1]


def test_rules_for_another_namespace_give_no_verdict(compiled):
    with pytest.raises(SchemaError, match=r"No verdict: no rule .* applies"):
        parse('<order xmlns="urn:other"><line n="0"/></order>').validate(rules=compiled)


def test_its_report_joins_those_of_other_rules(compiled):
    outcomes = [Rules(each).run(document.parse(XML)) for each in (compiled, SOURCE)]
    svrl = etree.fromstring(write_svrl(outcomes).encode())
    assert [each.get("id") for each in svrl.iter("{*}failed-assert")] == ["QTY", "QTY"]


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("<html/>", "wrote no SVRL"),
        ('<xsl:message terminate="yes">stop</xsl:message>', "No verdict: the transformation fails"),
        ("<xsl:copy-of select=\"document('codes.xml')\"/>", '"codes.xml", which is missing'),
    ],
)
def test_a_run_that_does_not_end_in_svrl_gives_no_verdict(body, says):
    with pytest.raises(SchemaError, match=says):
        parse(XML).validate(rules=root(body, version="1.0"))


def test_a_location_that_leads_nowhere_is_kept_as_text():
    text = "<svrl:text>No.</svrl:text>"
    finding = f'<svrl:failed-assert location="order - line">{text}</svrl:failed-assert>'
    rules = root(f"<svrl:schematron-output {SVRL}>{finding}</svrl:schematron-output>")
    report = parse(XML).validate(rules=rules)
    assert [(each.path, each.line, each.message) for each in report] == [("order - line", 0, "No.")]
