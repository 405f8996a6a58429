"""Calls at the edge's limits that must succeed, by name, for the tests and the benchmark."""

import json
import re

from benchmarks.documents import DEEP, PROSE, RECORDS
from oxml_mcp.limits import EDGE, ELEMENT_DEPTH, EXPRESSION_DEPTH, JSON_DEPTH, MIB
from oxml_mcp.tools import Host, call_tool

NESTED_SCHEMA = """<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:t"
    targetNamespace="urn:t"><element name="a"><complexType mixed="true">
  <sequence><element ref="t:a" minOccurs="0"/></sequence><attribute name="n" type="int"/>
</complexType></element></schema>"""


def assert_native_result(worker, tool, arguments):
    result, native = worker.call(tool, **arguments), call_tool(tool, arguments, Host(limits=EDGE))
    assert "structuredContent" in result, result["content"]
    assert {key: result[key] for key in native} == native


def large_calls():
    records, deep, prose = (shape.document(EDGE.inline_bytes) for shape in (RECORDS, DEEP, PROSE))
    prose = prose.replace("river", "\U0001f30a.", 1)  # now each character takes four bytes of heap
    xsd = RECORDS.schema.read_text(encoding="utf-8")
    table = "Id,Name,Pay\n" + "".join(f"{n:06},Ann Lee of Riga,{n}.50\n" for n in range(30_000))
    roomy = {"max_output_bytes": EDGE.output_bytes}
    to_json = {"direction": "xml_to_json", **roomy}
    value = call_tool("xml_transform", {"value": records, **to_json})["structuredContent"]["value"]
    return {
        "check": ("xml_check", {"xml": deep}),
        "inspect": ("xml_inspect", {"xml": deep}),
        "format": ("xml_format", {"xml": prose, "indent": 2}),
        "minify": ("xml_format", {"xml": records}),
        "query": ("xml_query", {"xml": records, "xpath": "//record[price > 90]/@id"}),
        "paths": ("xml_query", {"xml": records, "xpath": "//price", "output": "path"}),
        "query 3.1": ("xml_query", {"xml": records, "xpath": _TOTALS_BY_TOWN}),
        "query 3.1 by node": ("xml_query", {"xml": records, "xpath": _MATCHING_TITLES}),
        "validate": ("xml_validate", {"xml": records, "xsd": xsd}),
        "violations": (
            "xml_validate",
            {"xml": re.sub("<price>.", "<price>x", records, count=1000), "xsd": xsd},
        ),
        "rules": ("xml_validate", {"xml": records, "rules": _PRICE_RULE}),
        "edit": ("xml_edit", {"xml": records, "edits": [_NEW_STOCK]}),
        "diff": ("xml_diff", {"xml": records, "other_xml": records.replace("Oslo", "Riga", 3)}),
        "infer": ("xml_schema", {"xml": records}),
        "typed JSON": ("xml_transform", {"xml": records, "xsd": xsd, **to_json}),
        "to JSON": ("xml_transform", {"value": records, **to_json}),
        "prose to JSON": ("xml_transform", {"value": prose, **to_json}),
        "to XML": ("xml_transform", {"value": value, "direction": "json_to_xml", **roomy}),
        "HTML": ("xml_query", {"xml": prose[: MIB // 2], "format": "html", "xpath": "count(//*)"}),
        "CSV": ("xml_query", {"xml": table, "format": "csv", "xpath": "sum(//Pay)"}),
        "cut off": ("xml_query", {"xml": records[:-99], "recover": True, "xpath": "count(//*)"}),
    }


_PRICE_RULE = """<schema xmlns="http://purl.oclc.org/dsdl/schematron" queryBinding="xslt2"><pattern>
<rule context="record"><assert test="price > 1.1">Too cheap</assert></rule></pattern></schema>"""
_NEW_STOCK = {"xpath": "//record[@id = 'r7']/stock", "action": "set", "value": "99"}
_TOTALS_BY_TOWN = "for $t in distinct-values(//town) return sum(//record[town = $t]/stock)"
_MATCHING_TITLES = "count(//record[matches(upper-case(title), '^(RIVER|STONE) \\w+')])"


def deep_calls():
    xml = _nested(ELEMENT_DEPTH)
    invalid = xml.replace(">x<", " n='x'>x<")
    levels = EXPRESSION_DEPTH - 1
    expressions = {
        "brackets": "(" * levels + "count(//*)" + ")" * levels,
        "calls": "string(" * levels + "/" + ")" * levels,
        "predicates": "*[" * levels + "*" + "]" * levels,
        "ancestors": "count(//*[not(*)]/ancestor::*)",
    }
    value = json.loads('{"a":' * JSON_DEPTH + '"x"' + "}" * JSON_DEPTH)
    return {
        "check": ("xml_check", {"xml": xml}),
        "inspect": ("xml_inspect", {"xml": xml}),
        "format": ("xml_format", {"xml": xml, "indent": 1}),
        "markup": ("xml_query", {"xml": xml, "xpath": "/*", "output": "xml"}),
        "path": ("xml_query", {"xml": xml, "xpath": "//text()", "output": "path"}),
        "deep-equal": (
            "xml_query",
            {"xml": xml, "xpath": "deep-equal(/, parse-xml(serialize(/)))"},
        ),
        **{
            f"{name} {version}": (
                "xml_query",
                {"xml": xml, "xpath": xpath, "xpath_version": version},
            )
            for name, xpath in expressions.items()
            for version in ("1.0", "3.1")
        },
        "validate": ("xml_validate", {"xml": xml, "xsd": NESTED_SCHEMA}),
        "violation": ("xml_validate", {"xml": invalid, "xsd": NESTED_SCHEMA}),
        "to JSON": (
            "xml_transform",
            {"value": _nested(JSON_DEPTH - 1), "direction": "xml_to_json"},
        ),
        "to XML": ("xml_transform", {"value": value, "direction": "json_to_xml"}),
    }


def _nested(depth):
    return "<a xmlns='urn:t'>" + "<a>" * (depth - 1) + "x" + "</a>" * depth
