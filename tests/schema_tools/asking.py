from pathlib import Path

from oxml_mcp.tools import call_tool

ORDER = (Path(__file__).parent / "order.xsd").read_text(encoding="utf-8")


def xsd(body, attributes=""):
    return f'<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" {attributes}>{body}</xs:schema>'


def root(content, constraints="", others=""):
    """A schema whose first element is `r`."""
    complex_type = f"<xs:complexType>{content}</xs:complexType>"
    return xsd(f'<xs:element name="r">{complex_type}{constraints}</xs:element>{others}')


def simple(base, facets):
    restriction = f'<xs:restriction base="xs:{base}">{facets}</xs:restriction>'
    return f"<xs:simpleType>{restriction}</xs:simpleType>"


def ask(**arguments):
    result = call_tool("xml_schema", arguments)
    assert not result["isError"], result["content"][0]["text"]
    return result["structuredContent"]


def refusal(**arguments):
    result = call_tool("xml_schema", arguments)
    assert result["isError"]
    return result["content"][0]["text"]
