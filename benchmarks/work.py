"""One ordinary call of each tool on a sample, for the benchmarks that compare hosts or sizes."""

from __future__ import annotations

from typing import Any

from benchmarks.samples import Sample
from oxml_mcp.tools import call_tool

WORKS = ("query", "inspect", "check", "validate", "format", "to-json", "to-xml")


def tool_of(work: str) -> str:
    return "xml_transform" if work.startswith("to-") else f"xml_{work}"


def arguments_of(work: str, sample: Sample) -> dict[str, Any]:
    to_json = {"value": sample.text, "direction": "xml_to_json", "max_output_bytes": 2**31 - 1}
    if work == "to-json":
        return to_json
    if work == "to-xml":
        value = call_tool("xml_transform", to_json)["structuredContent"]["value"]
        return {**to_json, "value": value, "direction": "json_to_xml"}
    further = {
        "query": {"xpath": sample.xpath[0], "namespaces": sample.namespaces},
        "validate": sample.schema_arguments(),
        "format": {"indent": 2},
    }
    return {"xml": sample.text, **further.get(work, {})}
