"""Rewrites an input schema without the forms on which real clients fail.

What is valid stays valid. Whoever takes the arguments still enforces the original.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from oxml_mcp.json_text import encode_json
from oxml_mcp.tools.declaration import Json

_SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_SCHEMA_HOLDERS = (
    *("items", "prefixItems", "contains", "additionalProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
)
_COMBINATORS = ("allOf", "anyOf", "oneOf", "not")
# These say something about a value of any type, so they stay beside the branches.
_ANNOTATIONS = ("title", "description", "default", "examples", "x-mcp-header")
_DEEP_REFERENCE = re.compile(r'"\$ref":"#/(?!(?:\$defs|definitions)/[^/"]*")')


def portable_schema(schema: Json) -> Json:
    text = encode_json(schema)
    may_move = not _DEEP_REFERENCE.search(text)
    if '"additionalProperties":false' in text:
        schema = map_schemas(schema, _with_overlapping_branches)
    top: Json = map_schemas(schema, lambda each: _portable(each, may_move))
    if combinators := {word: top.pop(word) for word in _COMBINATORS if word in top}:
        _add_rule(top, combinators)
    return top


def map_schemas(schema: Any, change: Callable[[Json], Json]) -> Any:
    """A copy with `change` applied to each subschema, innermost first, and to the schema itself."""
    if isinstance(schema, list):
        return [map_schemas(each, change) for each in schema]
    if not isinstance(schema, dict):
        return schema
    copy = dict(schema)
    for word, value in schema.items():
        if word in _SCHEMA_MAPS and isinstance(value, dict):
            copy[word] = {name: map_schemas(each, change) for name, each in value.items()}
        elif word in _SCHEMA_HOLDERS:
            copy[word] = map_schemas(value, change)
    return change(copy)


def _with_overlapping_branches(schema: Json) -> Json:
    """Once objects are open, a value may fit several branches of a `oneOf`."""
    branches = schema.get("oneOf", ())
    if any(isinstance(it, dict) and it.keys() & {"properties", "$ref"} for it in branches):
        if "anyOf" in schema:
            _add_rule(schema, {"anyOf": schema.pop("anyOf")})
        schema["anyOf"] = schema.pop("oneOf")
    return schema


def _portable(schema: Json, may_move: bool) -> Json:
    """Without `may_move`, keywords stay where a `$ref` may point to them."""
    if isinstance(schema.get("additionalProperties"), bool):
        del schema["additionalProperties"]
    if not isinstance(kinds := schema.get("type"), list):
        return _with_text_enum(schema)
    del schema["type"]
    if len(kinds) == 1:
        return _with_text_enum({"type": kinds[0], **schema})
    others = [kind for kind in kinds if kind != "null"]
    if may_move and len(others) == 1:
        # Converters read a nullable value's properties and items only from its branch.
        notes = {word: schema.pop(word) for word in _ANNOTATIONS if word in schema}
        return {"anyOf": [_without_null({"type": others[0], **schema}), {"type": "null"}], **notes}
    if "anyOf" in schema:
        _add_rule(schema, {"anyOf": schema.pop("anyOf")})
    items = {"array": {"items": schema.get("items", {})}}
    return _with_text_enum(
        {"anyOf": [{"type": kind, **items.get(kind, {})} for kind in kinds], **schema}
    )


def _without_null(schema: Json) -> Json:
    if isinstance(schema.get("enum"), list):
        schema["enum"] = [value for value in schema["enum"] if value is not None]
    if isinstance(schema.get("anyOf"), list) and len(schema["anyOf"]) > 1:
        schema["anyOf"] = [each for each in schema["anyOf"] if each != {"type": "null"}]
    return _with_text_enum(schema)


def _with_text_enum(schema: Json) -> Json:
    """Gemini's schema lists only strings. Other values go in the description, and in a rule."""
    listed = schema.get("enum")
    if isinstance(listed, list) and not all(isinstance(value, str) for value in listed):
        note = f"One of: {', '.join(map(encode_json, listed))}."
        schema["description"] = f"{schema.get('description', '')} {note}".lstrip()
        _add_rule(schema, {"enum": schema.pop("enum")})
    return schema


def _add_rule(schema: Json, rule: Json) -> None:
    """Under `then`, which validators enforce and converters pass over."""
    earlier = {word: schema.pop(word) for word in ("if", "then", "else") if word in schema}
    schema.update({"if": {}, "then": {"allOf": [rule, earlier]} if earlier else rule})
