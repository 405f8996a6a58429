"""What must hold of any call whatever. Each broken promise raises AssertionError."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from jsonschema import Draft202012Validator

from oxml_mcp.limits import KIB, MIB, Limits
from oxml_mcp.tools import Host, call_tool, list_tools
from tests.safety.calls import assert_clean, query, text_of, to_json, to_xml

Json = dict[str, Any]

# Low limits keep legitimate work short, so that anything slow is worth a look.
_HOST = Host(Limits(expansion_bytes=64 * KIB, output_bytes=MIB, range_items=1_000))
_OUTPUT_SCHEMAS = {
    tool["name"]: Draft202012Validator(tool["outputSchema"]) for tool in list_tools()
}
_PATHS_TRIED = 3


def judge(tool: str, arguments: Json) -> None:
    result = _call(tool, arguments)
    if not result["isError"] and tool in _ROUND_TRIPS:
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


def _conversion_comes_back(arguments: Json, data: Json) -> None:
    if arguments.get("pointer"):
        return
    if arguments["direction"] == "json_to_xml":
        _accepted("xml_check", {"xml": data["value"]})
    elif arguments.keys() == {"value", "direction"}:
        _accepted("xml_check", {"xml": arguments["value"].lstrip("\ufeff \t\r\n")})
        xml = _accepted(*to_xml(data["value"]))["value"]
        assert _accepted(*to_json(xml))["value"] == data["value"], "the round trip changes it"


def _paths_select_one_node(arguments: Json, data: Json) -> None:
    if data.get("truncated"):
        return
    for path, line in list(zip(data["values"], data.get("lines", []), strict=False))[:_PATHS_TRIED]:
        if line:
            again = {**arguments, "xpath": path, "offset": 0}
            assert _accepted("xml_query", again)["values"] == [path], "a path selects another node"


def _outline_counts_hold(arguments: Json, data: Json) -> None:
    for entry in data["outline"][-_PATHS_TRIED:]:
        found = _accepted(*query(arguments["xml"], entry["path"], namespaces=data["prefixes"]))
        assert found["count"] == entry["count"], "an outline path has another count"


_ROUND_TRIPS: dict[str, Callable[[Json, Json], None]] = {
    "xml_format": _format_is_stable,
    "xml_transform": _conversion_comes_back,
    "xml_query": _paths_select_one_node,
    "xml_inspect": _outline_counts_hold,
}
