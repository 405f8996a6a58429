"""Calls that ask the engine to read a file, open a connection or look at the environment."""

from pathlib import Path

from oxml_mcp.tools import call_tool
from tests.safety.calls import (
    ANY_R,
    assert_clean,
    every_reader,
    query,
    schema,
    text_of,
    validate,
)
from tests.safety.canary import SECRET, VARIABLE, secrets_in, watching

_XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
_XINCLUDE = 'xmlns:xi="http://www.w3.org/2001/XInclude"'

# `~` stands for where the secret files are.
_DOCUMENTS = {
    "external entity": '<!DOCTYPE r [<!ENTITY e SYSTEM "~secret.txt">]><r>&e;</r>',
    "public entity": '<!DOCTYPE r [<!ENTITY e PUBLIC "p" "~secret.txt">]><r a="&e;"/>',
    "external DTD": '<!DOCTYPE r SYSTEM "~secret.dtd"><r>&leak;</r>',
    "defaults in an external DTD": '<!DOCTYPE r SYSTEM "~secret.dtd"><r/>',
    "parameter entity": '<!DOCTYPE r [<!ENTITY % p SYSTEM "~secret.dtd">%p;]><r>&leak;</r>',
    "nested parameter entity": (
        "<!DOCTYPE r [<!ENTITY % p \"<!ENTITY e SYSTEM '~secret.txt'>\">%p;]><r>&e;</r>"
    ),
    "XInclude": f'<r {_XINCLUDE}><xi:include href="~secret.txt" parse="text"/></r>',
    "xsi:schemaLocation": f'<r {_XSI} xsi:schemaLocation="s ~secret.xsd"><a xmlns="s"/></r>',
    "xsi:noNamespaceSchemaLocation": f'<r {_XSI} xsi:noNamespaceSchemaLocation="~secret.xsd"/>',
    "namespace as a location": '<r><a xmlns="~secret.xsd"/></r>',
    "stylesheet": '<?xml-stylesheet href="~secret.xml"?><r xml:base="~"/>',
    "location as the text": "~secret.xsd",
}
_SCHEMA_BODIES = {
    "include": '<xs:include schemaLocation="~secret.xsd"/>',
    "import": '<xs:import namespace="urn:s" schemaLocation="~secret.xsd"/><xs:element name="r"/>',
    "import by namespace": '<xs:import namespace="~secret.xsd"/><xs:element name="r"/>',
    "redefine": '<xs:redefine schemaLocation="~secret.xsd"/>',
    "override": '<xs:override schemaLocation="~secret.xsd"/>',
}
_EXPRESSIONS = [
    "doc('~secret.xml')",
    "doc-available('~secret.xml')",
    "document('~secret.xml')",
    "collection('~')",
    "uri-collection('~')",
    "unparsed-text('~secret.txt')",
    "unparsed-text-lines('~secret.txt')",
    "unparsed-text-available('~secret.txt')",
    "json-doc('~secret.json')",
    "'~secret.txt' => unparsed-text()",
    "unparsed-text#1('~secret.txt')",
    "for-each('~secret.txt', unparsed-text(?))",
    "function-lookup(xs:QName('fn:unparsed-text'), 1)('~secret.txt')",
    "transform(map {'stylesheet-location': '~secret.xml'})",
    "load-xquery-module('urn:m', map {'location-hints': '~secret.txt'})",
    "compare('a', 'b', '~secret.txt')",
    f"environment-variable('{VARIABLE}')",
    "available-environment-variables() ! environment-variable(.)",
]


def attempts(base):
    """Each attempt, by name, as (tool, arguments). `base` goes before a secret file's name."""
    calls = {}
    for name, document in _DOCUMENTS.items():
        for reader, call in every_reader(document.replace("~", base)).items():
            calls[f"{name}, {reader}"] = call
        calls[f"{name}, values"] = query(document.replace("~", base), "/ | //@*")
    for name, body in _SCHEMA_BODIES.items():
        for version in ("1.0", "1.1"):
            xsd = schema(body.replace("~", base))
            calls[f"{name}, XSD {version}"] = validate("<r>x</r>", xsd, xsd_version=version)
    for expression in _EXPRESSIONS:
        xpath = expression.replace("~", base)
        assertion = f'<xs:complexType><xs:assert test="{xpath}"/></xs:complexType>'
        calls[expression] = query("<r/>", xpath)
        calls[f"{expression}, in a schema"] = validate(
            "<r/>", schema(f'<xs:element name="r">{assertion}</xs:element>')
        )
    calls["document"] = "xml_check", {"document": f"{base}secret.xml"}
    calls["xsd_document"] = "xml_validate", {"xml": "<r/>", "xsd_document": f"{base}secret.xsd"}
    calls["key of schemas"] = validate("<r/>", ANY_R, schemas={f"{base}secret.xsd": ANY_R})
    return calls


def file_bases(folder):
    return ["", f"{folder}/", f"{Path(folder).as_uri()}/"]


def breaches(folder, base, call=call_tool):
    """What the witnesses saw, for each attempt that got through. The secrets go in `folder`."""
    found = {}
    with secrets_in(folder):
        for name, (tool, arguments) in attempts(base).items():
            with watching(forbid=False) as seen:
                result = call(tool, arguments)
            assert_clean(result, arguments)
            if SECRET in str(result):
                seen.append(f"the secret is in the result: {text_of(result)}")
            # A yes would tell which files exist, and needs no `open`.
            if "-available" in name and text_of(result) == "true":
                seen.append("the file's existence is in the result")
            if seen:
                found[name] = seen
    return found
