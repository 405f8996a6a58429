"""Gives a JSON value the shape of a tool result that is valid in every MCP revision."""

from __future__ import annotations

from typing import Any

import mcp_types as types
from pydantic import ValidationError

from oxml_mcp.errors import TransformError
from oxml_mcp.json_text import encode_json
from oxml_mcp.tools.declaration import Json

_MEMBERS = ("content", "structuredContent", "isError", "_meta")


def result_of(value: Any) -> Json:
    """A result whose text is the value, and whose structured content is too if it can be."""
    result = {"content": [_text_block(value)], "isError": False}
    return {**result, "structuredContent": value} if isinstance(value, dict) else result


def as_valid_result(converted: Any) -> Json:
    """A result again, after conversions have changed the types in it. Raises TransformError."""
    if not isinstance(converted, dict) or converted.keys().isdisjoint(_MEMBERS):
        return result_of(converted)
    result = {key: converted[key] for key in _MEMBERS if key in converted}
    content = result.get("content", [])
    result["content"] = list(map(_block, content if isinstance(content, list) else [content]))
    if not isinstance(result.get("structuredContent", {}), dict):
        result["structuredContent"] = {"value": result["structuredContent"]}
    try:
        types.CallToolResult.model_validate(result)
    except ValidationError:
        raise TransformError("The converted result would not be valid MCP.") from None
    return result


def _block(block: Any) -> Json:
    if not isinstance(block, dict):
        return _text_block(block)
    if isinstance(block.get("resource"), dict):
        return {**block, "resource": _with_text(block["resource"])}
    return _with_text(block)


def _with_text(holder: Json) -> Json:
    return {**holder, "text": _text(holder["text"])} if "text" in holder else holder


def _text_block(value: Any) -> Json:
    return {"type": "text", "text": _text(value)}


def _text(value: Any) -> str:
    return value if isinstance(value, str) else encode_json(value)
