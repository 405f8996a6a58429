"""Validation through the names that `oxml_mcp` exports."""

import oxml_mcp
from tests.safety.calls import schema
from tests.validation.schematron.test_language import rule
from tests.validation.schematron.test_language import schema as rule_set

SCHEMA = oxml_mcp.Schema(schema('<xs:element name="n" type="xs:int"/>'))
EVEN = rule_set(rule('<assert id="EVEN" test=". mod 2 = 0"/>', "n"))


def test_one_document():
    rules, document = oxml_mcp.Rules(EVEN), oxml_mcp.parse("<n>1</n>")
    assert document.validate(SCHEMA).valid
    for report in (
        rules.validate(document),
        document.validate(rules),
        document.validate(SCHEMA, rules=[rules]),
    ):
        assert [each.id for each in report.violations] == ["EVEN"]
    assert "<svrl:failed-assert" in document.svrl(rules)
    assert not document.validate(dtd="<!ELEMENT n EMPTY>").valid


def test_a_collection():
    files = {"a.xml": "<n>1</n>", "b.xml": "<n>2</n>", "c.xml": "<n>"}
    reports = oxml_mcp.XmlCollection(files).validate(SCHEMA, rules=oxml_mcp.Rules(EVEN))
    assert (list(reports.failures), len(reports.reports), len(reports.skipped)) == (["a.xml"], 2, 1)
