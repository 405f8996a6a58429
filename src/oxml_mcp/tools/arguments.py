"""Checks a call's arguments against the JSON Schemas that the tool declares.

The keywords that count are `type`, `enum`, `minimum`, `maximum`, `items`,
`additionalProperties` and `default`. An argument with no `type` is passed on untouched, null too.
"""

from __future__ import annotations

from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.json_text import decode_json
from oxml_mcp.tools.declaration import Json, Tool

_TYPES: dict[str, type] = {
    "string": str,
    "integer": int,
    "boolean": bool,
    "array": list,
    "object": dict,
}
_KINDS: dict[type, str] = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "a boolean",
    list: "an array",
    dict: "an object",
}


def check_arguments(tool: Tool, given: object) -> Json:
    given = {} if given is None else given
    if not isinstance(given, dict):
        raise ArgumentError(f"The arguments must be an object, not {_kind(given)}.")
    for name in given:
        if name not in tool.arguments:
            raise _unknown_argument(tool, str(name))
    checked: Json = {}
    for name, schema in tool.arguments.items():
        if name in given and "type" not in schema:
            checked[name] = given[name]
        elif given.get(name) is not None:
            checked[name] = _checked(_decoded(given[name], schema), schema, f"`{name}`")
        elif "default" in schema:
            checked[name] = schema["default"]
        elif name in tool.required_arguments:
            raise ArgumentError(f"The argument `{name}` is missing. Send {_wanted(schema)}.")
    return checked


def _decoded(value: Any, schema: Json) -> Any:
    """Real clients send objects, arrays, numbers and booleans as strings of JSON."""
    if schema["type"] != "string" and isinstance(value, str):
        with suppress(ValueError):
            return decode_json(value)
    return value


def _checked(value: Any, schema: Json, label: str) -> Any:
    if schema["type"] == "integer" and isinstance(value, float) and value.is_integer():
        value = int(value)
    wanted: Any = _TYPES[schema["type"]]
    if type(value) is not wanted:
        raise ArgumentError(f"{label} must be {_wanted(schema)}, not {_kind(value)}.")
    if "enum" in schema and value not in schema["enum"]:
        raise ArgumentError(f'{label} must be {_wanted(schema)}, not "{truncate(value)}".')
    if type(value) is int and not (
        schema.get("minimum", value) <= value <= schema.get("maximum", value)
    ):
        raise ArgumentError(f"{label} must be {_wanted(schema)}.")
    if "items" in schema:
        return [_checked(item, schema["items"], f"Each item of {label}") for item in value]
    if "additionalProperties" in schema:
        member = schema["additionalProperties"]
        return {
            key: _checked(item, member, f'"{truncate(key)}" in {label}')
            for key, item in value.items()
        }
    return value


def _wanted(schema: Json) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(f'"{option}"' for option in schema["enum"])
    kind = _KINDS[_TYPES[schema["type"]]]
    if "maximum" in schema:
        return f"{kind} from {schema['minimum']} to {schema['maximum']}"
    return f"{kind} of at least {schema['minimum']}" if "minimum" in schema else kind


def _kind(value: object) -> str:
    return _KINDS.get(type(value), "null")


def _unknown_argument(tool: Tool, name: str) -> ArgumentError:
    close = get_close_matches(name[:80], tool.arguments, n=1)
    return ArgumentError(
        f"{tool.name} has no argument `{truncate(name)}`. "
        + (f"Did you mean `{close[0]}`? " if close else "")
        + f"Its arguments are: {', '.join(tool.arguments)}."
    )
