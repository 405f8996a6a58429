"""Lone surrogates, NUL and control characters, put into every string of every argument."""

from functools import partial

from oxml_mcp.tools import Host, call_tool, list_tools
from tests.safety.calls import (
    ANY_R,
    assert_clean,
    diff,
    edit,
    query,
    rules,
    schema,
    text_of,
    to_json,
    to_xml,
    validate,
    validate_with,
)

FORBIDDEN = ["\ud800", "\udfff", "\0", "\x08", "\x1b", "\uffff"]

_XML = '<r a="1">text<!--c--></r>'
_INCLUDING = schema('<xs:include schemaLocation="a.xsd"/>')
_WITH_DTD = '<!DOCTYPE r SYSTEM "r.dtd"><r>&e;</r>'
_PHASED = rules(
    '<phase id="p"><active pattern="a"/></phase>'
    '<pattern id="a"><rule context="r"><assert test="@a"/></rule></pattern>'
)
_SHARED = {"namespaces": {"p": "urn:p"}, "max_characters": "9999"}
_READING = {"format": "xml", "recover": "false"}
_STYLESHEET = (
    '<transform xmlns="http://www.w3.org/1999/XSL/Transform" version="3.0"><param name="p"/>'
    '<template name="t" match="/" mode="m">x</template></transform>'
)
_XSLT = {"initial_mode": "m", "parameters": {"p": "x"}, "serialization": {"method": "text"}}
_EDITS = [{"xpath": "/r", "action": "set", "value": "x"}]
_READING_A_DTD = {
    "xml_query": {"xpath": "/r"},
    "xml_inspect": {},
    "xml_check": {},
    "xml_edit": {"edits": _EDITS},
    "xml_diff": {"other_xml": _XML},
}
_MANY = {
    "xml_query": {"xpath": "/r"},
    "xml_inspect": {"offset": "0"},
    "xml_check": {"offset": "0"},
    "xml_validate": {},
    "xml_schema": {},
    "xml_edit": {"edits": _EDITS},
}
# Each succeeds as it stands, unless it names a document.
_CALLS = [
    query(_XML, "//r['x']", namespaces={"p": "urn:p"}, xpath_version="1.0", output="xml"),
    query(_XML, "upper-case('text')", offset="0", limit="1"),
    validate(_XML, _INCLUDING, schemas={"a.xsd": ANY_R}, xsd_version="1.0", offset="0"),
    ("xml_inspect", {"xml": _XML}),
    ("xml_check", {"xml": _XML}),
    ("xml_format", {"xml": _XML, "indent": "2", "empty_elements": "spaced"}),
    to_json(_XML, force_list=["r"], lossless="true", max_output_bytes="999"),
    to_json({"body": _XML}, pointer="/body"),
    to_xml({"@a": "1", "b": ["text"], "#text": "x"}, root_name="r"),
    query(_XML, "/r", columns={"c": "@a"}, max_characters="9999"),
    query(_XML, "<a b='c'>d{count($v)}</a>", variables={"v": ["x", {"k": "y"}]}),
    validate_with(_XML, rules=[_PHASED], phase="p", max_characters="9999"),
    validate_with("<r/>", relaxng='element r { "" }', format="xml"),
    ("xml_transform", {"xml": _XML, "stylesheet": _STYLESHEET, **_XSLT, **_READING}),
    ("xml_transform", {"stylesheet": _STYLESHEET, "initial_template": "t"}),
    ("xml_transform", {"stylesheet": _STYLESHEET, "documents": ["*.xml"]}),
    ("xml_check", {"xml": _XML, "recover": "false"}),
    ("xml_inspect", {"xml": _XML, **_READING}),
    query(_XML, "/r", **_READING),
    diff(_XML, _XML, **_READING),
    validate_with("<r/>", dtd="<!ELEMENT r EMPTY>"),
    to_json("<r/>", xsd=_INCLUDING, schemas={"a.xsd": ANY_R}, max_characters="9999"),
    ("xml_format", {"xml": _XML, "max_characters": "9999"}),
    ("xml_edit", {**edit(_XML, "/r", "set_attribute", name="b", value="x")[1], **_SHARED}),
    diff(_XML, _XML, ignore=["//@a"], keys=["@a"], ignore_order="true", offset="0", **_SHARED),
    *(
        (tool, {"xml": _WITH_DTD, "schemas": {"r.dtd": '<!ENTITY e "x">'}, **more})
        for tool, more in _READING_A_DTD.items()
    ),
    *((tool, {"documents": ["*.xml"], **more}) for tool, more in _MANY.items()),
    ("xml_diff", {"document": "a.xml", "other_document": "b.xml"}),
    ("xml_edit", {"document": "a.xml", "edits": _EDITS}),
    ("xml_transform", {"xml": _XML, "direction": "xml_to_json", "xsd_document": "a.xsd"}),
    ("xml_schema", {"xsd": _INCLUDING, "schemas": {"a.xsd": ANY_R}, "path": "/r", "find": "r"}),
    ("xml_schema", {"xsd": ANY_R, "sample": "all", "offset": "0", "max_characters": "9999"}),
    ("xml_schema", {"xsd_document": "a.xsd"}),
    ("xml_schema", {"xml": _XML}),
    ("xml_schema", {"document": "a.xml"}),
    ("xml_query", {"document": "a.xml", "xpath": "r"}),
    ("xml_validate", {"document": "a.xml", "xsd": ANY_R}),
    ("xml_validate", {"xml": _XML, "xsd_document": "a.xsd"}),
    ("xml_transform", {"document": "a.xml", "direction": "xml_to_json"}),
    *((tool, {"document": "a.xml"}) for tool in ("xml_inspect", "xml_check", "xml_format")),
]


def _spoiled(value, character):
    """Copies of `value`, each with the character at one place in one string or key."""
    if isinstance(value, str):
        for place in sorted({*range(0, len(value), 1 + len(value) // 12), len(value)}):
            yield value[:place] + character + value[place:]
    elif isinstance(value, list):
        for index, item in enumerate(value):
            for spoiled in _spoiled(item, character):
                yield [*value[:index], spoiled, *value[index + 1 :]]
    else:
        for key, member in value.items():
            others = {other: value[other] for other in value if other != key}
            yield {**others, key + character: member}
            for spoiled in _spoiled(member, character):
                yield {**others, key: spoiled}


def check_character(character, limits):
    for tool, sound in _CALLS:
        for name, arguments in [
            (tool + character, sound),
            *((tool, spoiled) for spoiled in _spoiled(sound, character)),
        ]:
            result = call_tool(name, arguments, Host(limits))
            assert_clean(result, arguments)
            assert result["isError"], ascii((name, arguments))
            assert character not in text_of(result), ascii(text_of(result))


def check_coverage(limits):
    for tool in list_tools():
        used = {key for name, arguments in _CALLS if name == tool["name"] for key in arguments}
        assert used == tool["inputSchema"]["properties"].keys(), tool["name"]
    for tool, arguments in _CALLS:
        names_document = any("document" in key for key in arguments)
        assert call_tool(tool, arguments, Host(limits))["isError"] == names_document, arguments


CHECKS = {
    "every argument is tried": check_coverage,
    **{f"U+{ord(each):04X}": partial(check_character, each) for each in FORBIDDEN},
}
