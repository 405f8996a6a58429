"""Calls that ask the engine to read a file, open a connection or look at the environment."""

from pathlib import Path

from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool
from tests.safety.calls import (
    ANY_R,
    assert_clean,
    catalog,
    diff,
    edit,
    every_reader,
    query,
    reporting,
    rules,
    schema,
    text_of,
    to_json,
    validate,
    validate_with,
)
from tests.safety.canary import SECRET, VARIABLE, secrets_in, watching
from tests.xslt.sheets import root, sheet, value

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
    "XInclude of XML": f'<r {_XINCLUDE}><xi:include href="~secret.xml"/></r>',
    "XInclude with a base": f'<r {_XINCLUDE} xml:base="~x"><xi:include href="secret.xml"/></r>',
    "XInclude in a fallback": (
        f'<r {_XINCLUDE}><xi:include href="none.xml"><xi:fallback>'
        '<xi:include href="~secret.xml"/></xi:fallback></xi:include></r>'
    ),
    "XInclude of a member": f'<r {_XINCLUDE}><xi:include href="~secret.zip!/a.xml"/></r>',
    "entity in a compressed file": '<!DOCTYPE r [<!ENTITY e SYSTEM "~secret.xml.gz">]><r>&e;</r>',
    "catalog instruction": (
        '<?oasis-xml-catalog catalog="~secret-catalog.xml"?>'
        '<!DOCTYPE r PUBLIC "p" "x"><r>&leak;</r>'
    ),
    "xml-model": '<?xml-model href="~secret.sch"?><r/>',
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
# Each is supplied beside a document whose DOCTYPE leads to it.
_SUPPLIED = {
    "module of a DTD": '<!ENTITY % m SYSTEM "~secret.dtd">%m;',
    "entity of a DTD": '<!ENTITY leak SYSTEM "~secret.ent">',
    "file in an entity's value": '<!ENTITY % m SYSTEM "~secret.ent"><!ENTITY leak "%m;">',
    "file in a location": (
        '<!ENTITY % m SYSTEM "~secret.ent"><!ENTITY % d "<!ENTITY leak SYSTEM \'~none/%m;\'>">%d;'
    ),
    "catalog entry": catalog('<public publicId="p" uri="~secret.dtd"/>'),
    "catalog rewrite": catalog('<rewriteSystem systemIdStartString="x" rewritePrefix="~secret"/>'),
    "catalog base": catalog('<public xml:base="~x" publicId="p" uri="secret.dtd"/>'),
    "next catalog": catalog('<nextCatalog catalog="~secret-catalog.xml"/>'),
    "delegated catalog": catalog(
        '<delegatePublic publicIdStartString="p" catalog="~secret-catalog.xml"/>'
    ),
}
_RULE_BODIES = {
    "Schematron include": '<include href="~secret-pattern.sch"/>',
    "Schematron extends": (
        '<pattern><rule context="/"><extends href="~secret-rule.sch"/></rule></pattern>'
    ),
    "subordinate document": reporting(".").replace(">", " documents=\"'~secret.xml'\">", 1),
    "xsl:include": f'<xsl:include href="~secret.xml"/>{reporting(".")}',
}
_STYLESHEETS = {
    "xsl:import": sheet('<xsl:import href="~secret.xsl"/>'),
    "xsl:include with a base": sheet('<xsl:include xml:base="~x" href="secret.xsl"/>'),
    "xsl:source-document": root(
        '<xsl:source-document href="~secret.xml"><xsl:copy-of select="."/></xsl:source-document>'
    ),
    "xsl:evaluate": root("""<xsl:evaluate xpath="'doc(''~secret.xml'')'"/>"""),
    "static variable": value(
        "$s", """<xsl:variable name="s" static="yes" select="string(doc('~secret.xml'))"/>"""
    ),
    "parameter-document": root("x", '<xsl:output parameter-document="~secret.xml"/>'),
    "entity of a stylesheet": '<!DOCTYPE x [<!ENTITY e SYSTEM "~secret.ent">]>' + root("&e;"),
    "document() from the source": value("document('~secret.xml', /)", version="1.0"),
    "xsl:result-document": root('<xsl:result-document href="~secret.xml">x</xsl:result-document>'),
    "system-property()": value(f"system-property('{VARIABLE}')"),
}
_WSDL_BODIES = {
    "WSDL import": '<import namespace="urn:s" location="~secret.wsdl"/>',
    "WSDL import of a schema": '<import namespace="urn:s" location="~secret.xsd"/>',
    "include in a WSDL": f"<types>{schema(_SCHEMA_BODIES['include'])}</types>",
}
_NAMES = [
    "secret.xml",
    "*.xml",
    "**",
    "secre?.xml",
    "secret.xml.gz",
    "secret.zip!/a.xml",
    "*.zip!/*",
]
_EXPRESSIONS = [
    "doc('~secret.xml')",
    "doc-available('~secret.xml')",
    "document('~secret.xml')",
    "doc('~secret.zip!/a.xml')",
    "collection('~')",
    "collection('~*.xml')",
    "collection('~**')",
    "uri-collection('~*.xml')",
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


def references(base):
    """The attempts in which a document, DTD or catalog names a secret file."""
    calls = {}
    for name, document in _DOCUMENTS.items():
        document = document.replace("~", base)
        for reader, call in every_reader(document).items():
            calls[f"{name}, {reader}"] = call
        calls[f"{name}, values"] = query(document, "/ | //@*")
        calls[f"{name}, with files"] = query(document, "/ | //@*", schemas={"a.xsd": ANY_R})
    document = '<!DOCTYPE r PUBLIC "p" "x.dtd"><r>&leak;</r>'
    for name, text in _SUPPLIED.items():
        text = text.replace("~", base)
        supplied = {"catalog.xml" if "catalog" in name else "x.dtd": text}
        calls[name] = query(document, "/", schemas=supplied)
        calls[f"{name}, as dtd"] = validate_with(document, dtd=text, rules=[rules(reporting("/"))])
    return calls


def includes(base):
    """The attempts in which a schema or a rule set names a secret file."""
    calls = {}
    for name, body in _SCHEMA_BODIES.items():
        xsd = schema(body.replace("~", base))
        for version in ("1.0", "1.1"):
            calls[f"{name}, XSD {version}"] = validate("<r>x</r>", xsd, xsd_version=version)
        calls[f"{name}, typed"] = to_json("<r>x</r>", xsd=xsd)
    for name, body in _WSDL_BODIES.items():
        wsdl = f'<definitions xmlns="http://schemas.xmlsoap.org/wsdl/">{body}</definitions>'
        calls[name] = validate("<r>x</r>", wsdl.replace("~", base))
    for name, body in _RULE_BODIES.items():
        calls[name] = validate_with("<r/>", rules=[rules(body.replace("~", base))])
    for name, text in _STYLESHEETS.items():
        calls[name] = "xml_transform", {"xml": "<r/>", "stylesheet": text.replace("~", base)}
    named = f'<?xml-stylesheet type="text/xsl" href="{base}secret.xsl"?><r/>'
    calls["xml-stylesheet"] = "xml_transform", {"xml": named, "direction": "xslt"}
    for expression in _EXPRESSIONS:
        xpath = expression.replace("~", base)
        arguments = {"xml": "<r/>", "stylesheet": value(xpath)}
        calls[f"{expression}, in a stylesheet"] = "xml_transform", arguments
        assertion = f'<xs:complexType><xs:assert test="{xpath}"/></xs:complexType>'
        calls[f"{expression}, in a schema"] = validate(
            "<r/>", schema(f'<xs:element name="r">{assertion}</xs:element>')
        )
        calls[f"{expression}, in a rule"] = validate_with("<r/>", rules=[rules(reporting(xpath))])
    return calls


def names(base):
    """The attempts in which an argument or an expression names a secret file."""
    calls = {}
    for expression in _EXPRESSIONS:
        calls[expression] = query("<r/>", expression.replace("~", base))
    for xpath in (f"doc('{base}secret.xml')", f"collection('{base}*.xml')"):
        calls[f"{xpath}, in a column"] = query("<r/>", "/r", columns={"c": xpath})
        calls[f"{xpath}, in an edit"] = edit("<r/>", "/r", "set", value_xpath=xpath)
        calls[f"{xpath}, in a diff"] = diff("<r><a/></r>", "<r><b/></r>", keys=[xpath])
    for name in _NAMES:
        calls[f"document {name}"] = "xml_query", {"document": base + name, "xpath": "/"}
        calls[f"documents {name}"] = "xml_query", {"documents": base + name, "xpath": "/"}
        calls[f"documents {name}, inspect"] = "xml_inspect", {"documents": [base + name]}
    calls["other_document"] = "xml_diff", {"xml": "<r/>", "other_document": f"{base}secret.xml"}
    calls["xsd_document"] = validate_with("<r>x</r>", xsd_document=f"{base}secret.xsd")
    calls["name in stylesheet"] = (
        "xml_transform",
        {"xml": "<r/>", "stylesheet": f"{base}secret.xsl"},
    )
    calls["name in rules"] = validate_with("<r/>", rules=f"{base}secret.sch")
    calls["name in dtd"] = validate_with(
        "<r/>", dtd=f"{base}secret.dtd", rules=[rules(reporting("//@*"))]
    )
    calls["key of schemas"] = validate("<r/>", ANY_R, schemas={f"{base}secret.xsd": ANY_R})
    calls["name in schemas"] = query(
        '<!DOCTYPE r SYSTEM "a"><r/>', "//@*", schemas={"a": f"{base}secret.dtd"}
    )
    return calls


def attempts(base):
    """Each attempt, by name, as (tool, arguments). `base` goes before a secret file's name."""
    return references(base) | includes(base) | names(base)


def with_names(arguments, name_of):
    """The same call with each text replaced by `name_of(file name, text)`: a name or a handle."""
    named = dict(arguments)
    for inline, stored in (
        ("xml", "document"),
        ("other_xml", "other_document"),
        ("xsd", "xsd_document"),
    ):
        if inline in named:
            named[stored] = name_of(f"{inline}.xml", named.pop(inline))
    if isinstance(named.get("dtd"), str) and "<" in named["dtd"]:
        named["dtd"] = name_of("given.dtd", named["dtd"])
    if "<" in named.get("stylesheet", ""):
        named["stylesheet"] = name_of("given.xsl", named["stylesheet"])
    if isinstance(named.get("rules"), list):
        named["rules"] = [name_of("rules.sch", text) for text in named["rules"]]
    if "schemas" in named:
        named["schemas"] = {
            key: name_of(key, text) if "<" in text and "secret" not in key else text
            for key, text in named["schemas"].items()
        }
    return named


def call_listed(tool, arguments, others=()):
    """Makes the call with its texts as listed files, beside `others`."""
    files = dict(others)

    def listed(name, text):
        files[name] = text
        return name

    named = with_names(arguments, listed)
    return call_tool(tool, named, Host(documents=MemoryStore(files)))


def file_bases(folder):
    return ["", f"{folder}/", f"{Path(folder).as_uri()}/"]


def breaches(folder, base, call=call_tool):
    """What was detected, for each attempt that got through. The secrets go in `folder`."""
    found = {}
    with secrets_in(folder):
        for name, (tool, arguments) in attempts(base).items():
            with watching(forbid=False) as seen:
                result = call(tool, arguments)
            assert_clean(result, arguments)
            if seen := seen + leaks(name, result):
                found[name] = seen
    return found


def leaks(name, result):
    if SECRET in str(result):
        return [f"the secret is in the result: {text_of(result)}"]
    # A yes would tell which files exist, and needs no `open`.
    if "-available" in name and text_of(result).endswith("true"):
        return ["the file's existence is in the result"]
    return []
