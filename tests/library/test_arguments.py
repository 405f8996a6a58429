import inspect
from contextlib import suppress

import pytest

import oxml_mcp
from oxml_mcp import ArgumentError, OxmlError, Query, Rules, Schema, XmlCollection, parse

XSD = '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="a"/></schema>'
RULES = """<schema xmlns="http://purl.oclc.org/dsdl/schematron">
<pattern><rule context="a"><assert test="1"/></rule></pattern></schema>"""
DOCUMENT, FILES = parse("<a/>"), XmlCollection({"a.xml": "<a/>"})
GOOD = {
    "xml": "<a/>", "other": DOCUMENT, "document": DOCUMENT, "target": DOCUMENT, "xpath": "/a",
    "edits": {"xpath": "/a", "action": "set", "value": "1"}, "rules": RULES, "schematron": RULES,
    "xsd": XSD, "files": {"a.xml": "<a/>"}, "value": {"a": 1}, "name": "a",
}  # fmt: skip
ODD = [None, 1, -1, 1.5, True, "", "word", b"\xff", object(), [1], [None], {1: 2}, {"a": 1}, len]
OPTIONS = ["xpath_version", "output", "columns", "variables", "limit"]
CALLS = [
    parse, Schema, Rules, Query, XmlCollection, oxml_mcp.json_to_xml, Query("/a").evaluate,
    Schema(XSD).validate, Rules(RULES).validate, DOCUMENT.query("/a")[0].query,
    DOCUMENT.query, DOCUMENT.validate, DOCUMENT.svrl, DOCUMENT.format, DOCUMENT.to_json,
    DOCUMENT.edit, DOCUMENT.diff,
    *(getattr(FILES, name) for name in ["query", "inspect", "check", "validate", "edit"]),
]  # fmt: skip


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__qualname__)
def test_no_argument_raises_anything_but_our_errors(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parameters = inspect.signature(call).parameters
    required = {
        name: GOOD[name] for name, p in parameters.items() if p.default is p.empty and name in GOOD
    }
    if required or call.__name__ != "validate":
        call(**required)
    for name in [*parameters, *OPTIONS * ("options" in parameters)]:
        for value in ODD if name not in ("roots", "resolver") else ():
            with suppress(OxmlError):
                call(**required | {name: value})
    with pytest.raises(ArgumentError, match="no argument `unknown`"):
        call(**required, unknown=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: parse(None), r"parse\(\) needs str or bytes .* as `xml`, not None"),
        (lambda: parse(), "needs the argument `xml`"),
        (lambda: DOCUMENT.query("/a", {None: "urn:a"}), "a dict of str to str as `namespaces`"),
        (lambda: DOCUMENT.query("/a", output="csv"), "'text' or 'xml'"),
        (lambda: DOCUMENT.query("$v", variables={"v": object()}), "object"),
        (lambda: DOCUMENT.format(True), "int as `indent`"),
        (lambda: DOCUMENT.to_json(force_list=[1]), "a list of str"),
        (lambda: DOCUMENT.edit({"xpath": "/a", "action": "set", "value": 1}), "str as `value`"),
        (lambda: DOCUMENT.edit({"path": "/a", "action": "delete"}), "no argument `path`"),
    ],
)
def test_a_message_says_what_is_needed(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()
