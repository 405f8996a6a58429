"""What must hold of any call whatever. Each broken promise raises AssertionError."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable
from typing import Any

from jsonschema import Draft202012Validator

from oxml_mcp.document.nodes import XINCLUDE_NAMESPACE
from oxml_mcp.limits import KIB, MIB, Limits
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool, list_tools
from tests.safety.archives import zipped
from tests.safety.calls import assert_clean, diff, query, text_of, to_json, to_xml, validate

Json = dict[str, Any]

_LISTED = {
    "a.xml": '<r a="1"><a>1.5</a><b a="2024-02-29">x<!--c--></b></r>',
    "sub/b.xml": '<!DOCTYPE r SYSTEM "b.dtd"><r xmlns:p="urn:p"><a>2</a><p:a>&e;</p:a></r>',
    "sub/b.dtd": '<!ENTITY e "<c/>"><!ATTLIST a a CDATA "default">',
    "broken.xml": "<r>",
    "x.zip": zipped({"c.xml": '<r xmlns="urn:q"><a/></r>'}),
}
# Low limits keep legitimate work short, so that anything slow is worth a look.
_HOST = Host(
    Limits(expansion_bytes=64 * KIB, output_bytes=MIB, range_items=1_000), MemoryStore(_LISTED)
)
_OUTPUT_SCHEMAS = {
    tool["name"]: Draft202012Validator(tool["outputSchema"]) for tool in list_tools()
}
_PATHS_TRIED = 3


def judge(tool: str, arguments: Json) -> None:
    result = _call(tool, arguments)
    if not result["isError"] and "rows" in result["structuredContent"]:
        _table_is_rectangular(result)
    # The round trips below need the document's text.
    if (
        not result["isError"]
        and tool in _ROUND_TRIPS
        and not any("document" in key for key in arguments)
    ):
        _ROUND_TRIPS[tool](arguments, result["structuredContent"])


def _call(tool: str, arguments: Json) -> Json:
    result = call_tool(tool, arguments, _HOST)
    assert_clean(result, arguments)
    if "structuredContent" in result or not result["isError"]:
        assert _OUTPUT_SCHEMAS[tool].is_valid(result["structuredContent"]), "off its outputSchema"
    return result


def _accepted(tool: str, arguments: Json) -> Json:
    result = _call(tool, arguments)
    assert not result["isError"], f"our own output is refused: {text_of(result)}"
    return result["structuredContent"]


def _format_is_stable(arguments: Json, data: Json) -> None:
    again = _accepted("xml_format", {**arguments, "xml": data["xml"]})
    assert again["xml"] == data["xml"], "formatting twice differs from once"
    content = "//*[not(node())]/@* | //text()[normalize-space()] | //comment()"
    before, after = (
        _call(*query(xml, content)).get("structuredContent", {}).get("values")
        for xml in (arguments["xml"], data["xml"])
    )
    assert before == after, "formatting changed the content"
    if before is not None:
        assert _accepted(*diff(arguments["xml"], data["xml"]))["equal"], "layout is a difference"


def _conversion_comes_back(arguments: Json, data: Json) -> None:
    if "output" in data:  # a stylesheet's
        return
    # Only XML 1.1 can hold a control character, and the way back writes 1.0.
    if arguments.get("pointer") or 'version="1.1"' in str(arguments.get("value")):
        return
    if arguments["direction"] == "json_to_xml" and arguments.get("xsd"):
        _accepted(*validate(data["value"], arguments["xsd"], schemas=arguments.get("schemas")))
    elif arguments["direction"] == "json_to_xml":
        _accepted("xml_check", {"xml": data["value"]})
    elif arguments.keys() == {"value", "direction", "xsd"}:
        if not _call(*validate(arguments["value"], arguments["xsd"]))["isError"]:
            xml = _accepted(*to_xml(data["value"], xsd=arguments["xsd"]))["value"]
            again = _accepted(*to_json(xml, xsd=arguments["xsd"]))["value"]
            assert again == data["value"], "the typed round trip changes it"
    elif arguments.keys() == {"value", "direction"}:
        _accepted("xml_check", {"xml": arguments["value"].lstrip("\ufeff \t\r\n")})
        xml = _accepted(*to_xml(data["value"]))["value"]
        assert _accepted(*to_json(xml))["value"] == data["value"], "the round trip changes it"


def _query_reads_back(arguments: Json, data: Json) -> None:
    if data.get("truncated") or "rows" in data or any(data.get("sources", ())):
        return
    if re.fullmatch(r"<a>\{.*\}</a>", str(arguments["xpath"])) and arguments.get("output") is None:
        for markup in data["values"][:1]:
            _accepted(*query(f"<r>{markup}</r>", "1"))
    for path, line in list(zip(data["values"], data.get("lines", []), strict=False))[:_PATHS_TRIED]:
        if line:
            again = {**arguments, "xpath": path, "offset": 0}
            assert _accepted("xml_query", again)["values"] == [path], "a path selects another node"


def _outline_counts_hold(arguments: Json, data: Json) -> None:
    if XINCLUDE_NAMESPACE in data.get("prefixes", {}).values() and arguments.get("schemas"):
        return  # a query that names xi:include sees the document without its includes
    for entry in data.get("outline", [])[-_PATHS_TRIED:]:
        more = {"namespaces": data["prefixes"], "schemas": arguments.get("schemas")}
        more |= {key: arguments.get(key) for key in ("format", "recover")}
        found = _accepted(*query(arguments["xml"], entry["path"], **more))
        assert found["count"] == entry["count"], "an outline path has another count"


def _table_is_rectangular(result: Json) -> None:
    data = result["structuredContent"]
    assert all(len(row) == len(data["columns"]) for row in data["rows"]), "a row has other columns"
    lines = list(csv.reader(io.StringIO(text_of(result), newline="")))
    assert len(lines) >= len(data["rows"]), "the CSV has fewer rows"


def _edit_reads_back(arguments: Json, data: Json) -> None:
    more = {key: arguments.get(key) for key in ("namespaces", "schemas")}
    _accepted(*query(data["xml"], "1", **more))
    assert bool(data.get("patch", True)) == (data["xml"] != arguments["xml"]), "the patch is wrong"
    edit = arguments["edits"][-1] if isinstance(arguments["edits"], list) else {}
    if edit.get("action") == "set" and edit["xpath"] == "/r" and isinstance(edit.get("value"), str):
        values = _accepted(*query(data["xml"], "string(/*)", **more))["values"]
        assert values == [edit["value"]], "the value that was set does not read back"


def _equality_is_symmetric(arguments: Json, data: Json) -> None:
    xml, other = arguments["xml"], arguments["other_xml"]
    swapped = _accepted("xml_diff", {**arguments, "xml": other, "other_xml": xml})
    assert swapped["equal"] == data["equal"], "equality depends on the order"
    assert _accepted("xml_diff", {**arguments, "other_xml": xml})["equal"], "it differs from itself"


def _schema_answers_validate(arguments: Json, data: Json) -> None:
    if "xsd" in data:
        schemas = (arguments.get("schemas") or {}) | data.get("schemas", {})
        _accepted("xml_validate", {"xml": arguments["xml"], "xsd": data["xsd"], "schemas": schemas})
    elif data.get("valid") and "stands for a type" not in str(data.get("hints")):
        schema = {key: arguments.get(key) for key in ("xsd", "schemas")}
        _accepted("xml_validate", {"xml": data["xml"], **schema})


_ROUND_TRIPS: dict[str, Callable[[Json, Json], None]] = {
    "xml_format": _format_is_stable,
    "xml_transform": _conversion_comes_back,
    "xml_query": _query_reads_back,
    "xml_inspect": _outline_counts_hold,
    "xml_edit": _edit_reads_back,
    "xml_diff": _equality_is_symmetric,
    "xml_schema": _schema_answers_validate,
}
