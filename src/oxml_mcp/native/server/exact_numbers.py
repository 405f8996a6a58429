"""Takes a call's numbers past the SDK as text, since it would round them to doubles."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any

from oxml_mcp.errors import OxmlError
from oxml_mcp.json_mapping.values import format_decimal
from oxml_mcp.json_text import encode_json_exactly, read_fraction

#: In `_meta`, the arguments of a gateway's tool as JSON text. Absent if no number needs it.
EXACT_ARGUMENTS = "oxml-mcp/exact_arguments"

_FRACTION = re.compile(rb"[:,\[]\s*+-?\d++[.eE]")


def with_exact_numbers(decoded: object, raw: bytes) -> object:
    """The message to use in place of `decoded`, or None if that will do."""
    match decoded:
        case {
            "params": {"name": "xml_transform", "arguments": {"value": dict() | list() | float()}}
        }:
            rewrite = _value_as_text
        case {"params": {"name": str(name), "arguments": dict()}} if not name.startswith("xml_"):
            rewrite = _arguments_in_meta
        case _:
            return None
    if _FRACTION.search(raw):
        with suppress(ValueError, TypeError, OxmlError):  # the SDK or the tool says what is wrong
            message = json.loads(raw, parse_float=read_fraction)
            rewrite(message["params"])
            return message
    return None


def _value_as_text(params: dict[str, Any]) -> None:
    arguments = params["arguments"]
    if arguments.get("pointer") or arguments.get("direction") == "json_to_xml":
        value = arguments["value"]
        is_number = isinstance(value, float)
        arguments["value"] = format_decimal(value) if is_number else encode_json_exactly(value)


def _arguments_in_meta(params: dict[str, Any]) -> None:
    exact = encode_json_exactly(params["arguments"])
    params["_meta"] = {**(params.get("_meta") or {}), EXACT_ARGUMENTS: exact}
