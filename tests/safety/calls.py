"""Builds tool calls, and judges what must hold of every result.

This module and the checks built on it need only the standard library, so Pyodide runs them too.
"""

import json
import re

from oxml_mcp.tools.dispatch import INTERNAL_FAULT

_PYTHON_SHOWING = re.compile(
    r"Traceback|<class '|object at 0x|\bNoneType\b|site-packages|\.pyc?\b"
    r"|\b[A-Z][A-Za-z]+(?:Error|Exception)\b|\b(?:Xsd|XPath|XMLSchema)[0-9]*[A-Z]\w+"
    r"|\b(?:Element|Attribute|Text|Document|Comment|Namespace)Node\b|\bUntypedAtomic\b|\bDecimal\("
)


def schema(body, attributes=""):
    return f'<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" {attributes}>{body}</xs:schema>'


ANY_R = schema('<xs:element name="r"/>')


def rules(body, attributes='queryBinding="xslt2"'):
    namespaces = 'xmlns="http://purl.oclc.org/dsdl/schematron" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"'
    return f"<schema {namespaces} {attributes}>{body}</schema>"


def reporting(expression):
    """Rules that always fail, with the value of `expression` as their message."""
    report = f'<report test="true()"><value-of select="{expression}"/></report>'
    return f'<pattern><rule context="/">{report}</rule></pattern>'


def catalog(entries):
    return f'<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">{entries}</catalog>'


def query(xml, xpath, **more):
    return "xml_query", {"xml": xml, "xpath": xpath, **more}


def validate(xml, xsd, **more):
    return "xml_validate", {"xml": xml, "xsd": xsd, **more}


def validate_with(xml, **arguments):
    return "xml_validate", {"xml": xml, **arguments}


def edit(xml, xpath, action, **more):
    return "xml_edit", {"xml": xml, "edits": [{"xpath": xpath, "action": action, **more}]}


def diff(xml, other_xml, **more):
    return "xml_diff", {"xml": xml, "other_xml": other_xml, **more}


def to_json(xml, **more):
    return "xml_transform", {"value": xml, "direction": "xml_to_json", **more}


def to_xml(value, **more):
    return "xml_transform", {"value": value, "direction": "json_to_xml", **more}


def every_reader(xml):
    """A call for each way in which a text reaches the XML reader, by name."""
    return {
        "query": query(xml, "string(/) or //@*"),
        "inspect": ("xml_inspect", {"xml": xml}),
        "check": ("xml_check", {"xml": xml}),
        "validate": validate(xml, ANY_R),
        "format": ("xml_format", {"xml": xml}),
        "to-json": to_json(xml),
        "xsd": validate("<r/>", xml),
        "schemas": validate("<r/>", schema('<xs:include schemaLocation="a"/>'), schemas={"a": xml}),
        "validate by DTD": validate_with(xml, dtd=True),
        "validate by rules": validate_with(xml, rules=[rules(reporting("(/, //@*)"))]),
        "rules": validate_with("<r/>", rules=[xml]),
        "edit": edit(xml, "/*", "set_attribute", name="copy", value_xpath="concat(., @*[1])"),
        "diff": diff("<r/>", xml),
        "typed": to_json(xml, xsd=ANY_R),
        "parse-xml": query(
            f"<r>{xml.replace('&', '&amp;').replace('<', '&lt;')}</r>", "parse-xml(string(/r))"
        ),
    }


def text_of(result):
    return result["content"][0]["text"]


def assert_clean(result, arguments):
    """The result can be sent, and shows nothing of Python that the caller did not send."""
    assert json.dumps(result, ensure_ascii=False, allow_nan=False).encode()
    assert text_of(result) != INTERNAL_FAULT, "an internal fault"
    if result["isError"]:
        for showing in _PYTHON_SHOWING.findall(text_of(result)):
            assert showing in ascii(arguments), f"Python shows in: {text_of(result)[:300]}"
