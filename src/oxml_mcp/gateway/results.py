"""Gives a JSON value the shape of a tool result that is valid in every MCP revision."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import mcp_types as types
from pydantic import ValidationError

from oxml_mcp.errors import OxmlError, TransformError
from oxml_mcp.gateway.keys import HINTS
from oxml_mcp.gateway.schemas import text_keys
from oxml_mcp.gateway.secrets import map_strings
from oxml_mcp.json_text import decode_json, encode_json
from oxml_mcp.tools.declaration import Json

_MEMBERS = ("content", "structuredContent", "isError", "_meta")


def result_of(value: Any) -> Json:
    """A result whose text is the value, and whose structured content is too if it can be."""
    result = {"content": [_text_block(value)], "isError": False}
    return {**result, "structuredContent": value} if isinstance(value, dict) else result


def with_hint(result: Json, hint: str, listing: Json) -> Json:
    """Some clients show only the structured content, so that has it too if its schema allows."""
    hinted = {**result, "content": [*result["content"], _text_block(f"Hint: {hint}")]}
    is_open = listing.get("outputSchema", {}).get("additionalProperties", True) is True
    if "structuredContent" in result and is_open:
        earlier = result["structuredContent"].get(HINTS)
        hints = [*earlier, hint] if isinstance(earlier, list) else [hint]
        hinted["structuredContent"] = {**result["structuredContent"], HINTS: hints}
    return hinted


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


def synchronize(before: Json, after: Json, listing: Json) -> Json:
    """Carries a conversion of the text over to `structuredContent`, or the other way.

    A result often has one value in both, and some clients show only one of them.
    """
    old, new = before.get("structuredContent"), after.get("structuredContent")
    if old is None or new is None or len(before["content"]) != len(after["content"]):
        return after
    texts = {
        was["text"]: now["text"]
        for was, now in zip(before["content"], after["content"], strict=True)
        if "text" in was and "text" in now and was["text"] != now["text"]
    }
    # An object takes a string's place only where the published schema was relaxed for it.
    relaxed = text_keys(listing["outputSchema"]) if "outputSchema" in listing else new
    structured = {
        key: _json_or_text(texts[member])
        if key in relaxed and isinstance(member, str) and member in texts
        else map_strings(member, lambda text: texts.get(text, text))
        for key, member in new.items()
    }
    content = [
        {**now, "text": _updated_text(now["text"], old, structured)}
        if "text" in now and now == was and structured != old
        else now
        for was, now in zip(before["content"], after["content"], strict=True)
    ]
    return {**after, "content": content, "structuredContent": structured}


def _updated_text(text: str, old: Json, new: Json) -> str:
    """A text that repeated the structured content or one of its strings, brought up to date."""
    key = next((key for key, member in old.items() if member == text and key in new), None)
    if key is not None:
        return _text(new[key])
    return encode_json(new) if _json_or_text(text) == old else text


def _json_or_text(text: str) -> Any:
    if text.startswith("{"):
        with suppress(ValueError, OxmlError):
            return decode_json(text)
    return text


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
