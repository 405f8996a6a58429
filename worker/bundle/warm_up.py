"""Runs in Pyodide just before the snapshot, so that no caller waits for an import or a table."""

import pkgutil
import sys
from importlib import import_module

import oxml_mcp
from oxml_mcp import edge
from oxml_mcp.json_text import encode_json

# The HTML parser is imported by the first call that needs it, so the others keep its memory.
LEFT_OUT = (
    "oxml_mcp.browser",
    "oxml_mcp.inputs.html",
    "oxml_mcp.inputs.pdf",
    "oxml_mcp.store.attachments",
)
XML = "<r><a n='1'>x</a></r>"
XSD = """<schema xmlns="http://www.w3.org/2001/XMLSchema" elementFormDefault="qualified" id="s">
<element name="r"><complexType><choice><element name="a" type="anyType" maxOccurs="2"/></choice>
<attribute name="n" type="int" use="optional"/></complexType></element></schema>"""
RULES = """<schema xmlns="http://purl.oclc.org/dsdl/schematron" queryBinding="xslt2">
<pattern><rule context="a"><assert test="@n = 1">x</assert></rule></pattern></schema>"""
CALLS = [
    ("xml_check", {"xml": XML}),
    ("xml_inspect", {"xml": XML}),
    ("xml_format", {"xml": XML, "indent": 2}),
    ("xml_query", {"xml": XML, "xpath": "//a[@n = 1]"}),
    ("xml_query", {"xml": XML, "xpath": "distinct-values(//a[matches(., '\\w')])"}),
    ("xml_validate", {"xml": XML, "xsd": XSD, "xsd_version": "1.0"}),
    ("xml_validate", {"xml": XML, "xsd": XSD, "xsd_version": "1.1"}),
    ("xml_validate", {"xml": XML, "rules": RULES}),
    ("xml_transform", {"xml": XML, "direction": "xml_to_json"}),
    ("xml_edit", {"xml": XML, "edits": [{"xpath": "//a", "action": "set", "value": "y"}]}),
    ("xml_diff", {"xml": XML, "other_xml": "<r/>"}),
    ("xml_schema", {"xsd": XSD, "sample": "all"}),
]


def imported_files() -> str:
    files = (getattr(module, "__file__", None) or "" for module in sys.modules.values())
    return "\n".join(file.partition("/site-packages/")[2] for file in files)


for module in pkgutil.walk_packages(oxml_mcp.__path__, "oxml_mcp."):
    if not module.name.startswith(LEFT_OUT):
        import_module(module.name)

for name, arguments in CALLS:
    result = bytearray()
    edge.answer(name, encode_json(arguments).encode, result.extend)
    assert result.endswith(b'"isError":false'), result

edge.settle()
