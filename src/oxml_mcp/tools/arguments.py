"""Checks a call's arguments against the JSON Schemas that the tool declares.

The keywords that count are `type` or an `anyOf` of types, `enum`, `minimum`, `maximum`, `items`,
`properties`, `required`, `additionalProperties` and `default`. An argument that may be null is
passed on untouched.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.json_text import decode_json
from oxml_mcp.tools.declaration import STRING, Json, Tool

_TYPES: dict[str, type] = {
    "string": str,
    "integer": int,
    "boolean": bool,
    "array": list,
    "object": dict,
}
_TYPE_NAMES = {kind: name for name, kind in _TYPES.items()}
_KINDS: dict[type, str] = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "a boolean",
    list: "an array",
    dict: "an object",
}
# An empty text is a document that is not well-formed, unless one of these gives the document.
_OTHER_SOURCES = {
    "xml": ("document", "documents", "value", "stylesheet"),
    "other_xml": ("other_document",),
}


def check_arguments(tool: Tool, given: object) -> Json:
    given = {} if given is None else given
    if not isinstance(given, dict):
        raise ArgumentError(f"The arguments must be an object, not {_kind(given)}.")
    _refuse_unknown(given, tool.arguments, tool.name, "argument")
    checked: Json = {}
    for name, schema in tool.arguments.items():
        if name in given and ("null" in _types(schema) or not _is_absent(name, given, tool)):
            checked[name] = _checked(given[name], schema, f"`{name}`")
        elif "default" in schema:
            checked[name] = schema["default"]
        elif name in tool.required_arguments:
            raise ArgumentError(f"The argument `{name}` is missing. Send {_wanted(schema)}.")
    return checked


def _is_absent(name: str, given: Json, tool: Tool) -> bool:
    """Some clients fill in every optional argument, with null, "" or []."""
    if name == "documents" and given[name] in ([], [""]):
        return "xpath" in given or any(
            given.get(other) for other in ("xml", "document", "value", "stylesheet")
        )
    if given.get(name) != "":
        return given.get(name) is None
    if name in _OTHER_SOURCES:
        return any(given.get(other) for other in _OTHER_SOURCES[name])
    return name not in tool.required_arguments


def _types(schema: Json) -> Sequence[str]:
    if "anyOf" in schema:
        return [option["type"] for option in schema["anyOf"]]
    return [schema.get("type", "null")]


def _coerced(value: Any, schema: Json) -> Any:
    """Real clients send other types as strings of JSON, and one item in place of an array."""
    types = _types(schema)
    if isinstance(value, str) and types != ["string"]:
        with suppress(ValueError):
            decoded = decode_json(value)
            takes_text = "string" in types or "array" in types
            fits = any(type(decoded) is _TYPES[name] for name in types if name != "string")
            value = decoded if fits or not takes_text else value
    if "integer" in types and isinstance(value, float) and value.is_integer():
        return int(value)
    item_types = _types(schema["items"]) if "items" in schema else ()
    return [value] if any(type(value) is _TYPES.get(name) for name in item_types) else value


def _checked(value: Any, schema: Json, label: str) -> Any:
    if _TYPE_NAMES.get(type(value)) != schema.get("type", "null"):
        if "null" in _types(schema):
            return value
        value = _coerced(value, schema)
        if _TYPE_NAMES.get(type(value)) not in _types(schema):
            raise ArgumentError(f"{label} must be {_wanted(schema)}, not {_kind(value)}.")
    if "enum" in schema and value not in schema["enum"]:
        raise ArgumentError(f'{label} must be {_wanted(schema)}, not "{truncate(value)}".')
    if type(value) is int and not (
        schema.get("minimum", value) <= value <= schema.get("maximum", value)
    ):
        raise ArgumentError(f"{label} must be {_wanted(schema)}.")
    if isinstance(value, list) and "items" in schema:
        return [
            _checked(item, schema["items"], f"Item {number} of {label}")
            for number, item in enumerate(value, 1)
        ]
    if isinstance(value, dict) and "properties" in schema:
        return _checked_fields(value, schema, label)
    if isinstance(value, dict) and "additionalProperties" in schema:
        member = schema["additionalProperties"]
        # A key may be echoed in the result, which must be sendable.
        if key := next(filter(FORBIDDEN.search, value), None):
            raise ArgumentError(f'"{truncate(key)}" in {label} has a character that XML forbids.')
        if member == STRING and all(type(item) is str for item in value.values()):
            return value  # without a label for each, which takes longer than a small query
        return {
            key: _checked(item, member, f'"{truncate(key)}" in {label}')
            for key, item in value.items()
        }
    return value


def _checked_fields(given: Json, schema: Json, label: str) -> Json:
    """Only a string keeps "", since it may be a value to write."""
    _refuse_unknown(given, schema["properties"], label, "field")
    checked: Json = {}
    for name, field in schema["properties"].items():
        value = given.get(name)
        if value is not None and (value != "" or "string" in _types(field)):
            checked[name] = _checked(value, field, f"`{name}` in {label[0].lower()}{label[1:]}")
        elif name in schema.get("required", ()):
            raise ArgumentError(f"{label} has no `{name}`. Send {_wanted(field)}.")
    return checked


def _wanted(schema: Json) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(f'"{option}"' for option in schema["enum"])
    kind = " or ".join(_KINDS[_TYPES[name]] for name in _types(schema) if name in _TYPES)
    if "maximum" in schema:
        return f"{kind} from {schema['minimum']} to {schema['maximum']}"
    return f"{kind} of at least {schema['minimum']}" if "minimum" in schema else kind


def _kind(value: object) -> str:
    return _KINDS.get(float if isinstance(value, float) else type(value), "null")


def _refuse_unknown(given: Json, known: Mapping[str, Json], owner: str, noun: str) -> None:
    for name in map(str, given):
        if name not in known:
            close = get_close_matches(name[:80], known, n=1)
            raise ArgumentError(
                f"{owner} has no {noun} `{truncate(name)}`. "
                + (f"Did you mean `{close[0]}`? " if close else "")
                + f"Its {noun}s are: {', '.join(known)}."
            )
