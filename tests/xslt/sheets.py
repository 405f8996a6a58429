"""Short ways to write and run a stylesheet."""

from oxml_mcp.tools import call_tool

XSL = 'xmlns:xsl="http://www.w3.org/1999/XSL/Transform"'
XS = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'


def sheet(declarations, version="3.0", more=""):
    head = f'{XSL} {XS} xmlns:f="urn:f" exclude-result-prefixes="xs f" version="{version}" {more}'
    return f"<xsl:stylesheet {head}>{declarations}</xsl:stylesheet>"


def root(body, declarations="", version="3.0", more=""):
    """With one template, for the document node."""
    return sheet(f'{declarations}<xsl:template match="/">{body}</xsl:template>', version, more)


def value(select, declarations="", version="3.0", more=""):
    return root(f'<xsl:value-of select="{select}"/>', declarations, version, more)


def result(stylesheet, xml="<r/>", **arguments):
    plain = {"serialization": {"omit-xml-declaration": "yes"}}
    return call_tool("xml_transform", {"stylesheet": stylesheet, "xml": xml, **plain, **arguments})


def output(stylesheet, xml="<r/>", **arguments):
    answer = result(stylesheet, xml, **arguments)
    assert not answer["isError"], answer["content"][0]["text"]
    return answer["structuredContent"]["output"]


def error(stylesheet, xml="<r/>", **arguments):
    answer = result(stylesheet, xml, **arguments)
    assert answer["isError"], answer["content"][0]["text"]
    return answer["content"][0]["text"]
