"""Checks a reply's JSON against its output schema, as a client will.

It knows only the keywords that those schemas have. jsonschema would take longer over a large
reply than all the rest of the call.
"""

from __future__ import annotations

from typing import Any

from oxml_mcp.tools.declaration import Json

_JSON_TYPES = {
    dict: {"object"},
    list: {"array"},
    str: {"string"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    type(None): {"null"},
}


def nonconforming_keys(value: Json, schema: Json) -> list[str]:
    properties, definitions = schema["properties"], schema.get("$defs", {})
    return [
        key
        for key, member in value.items()
        if key in properties and not _conforms(member, properties[key], definitions)
    ]


def _conforms(value: Any, schema: Json, definitions: Json) -> bool:
    kind = schema.get("type")
    if kind and _JSON_TYPES[type(value)].isdisjoint([kind] if isinstance(kind, str) else kind):
        return False
    if "enum" in schema and value not in schema["enum"]:
        return False
    if "$ref" in schema:
        return _conforms(value, definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return any(_conforms(value, option, definitions) for option in schema["anyOf"])
    if isinstance(value, list):
        return all(_conforms(item, schema.get("items", {}), definitions) for item in value)
    if isinstance(value, dict) and (properties := schema.get("properties")):
        for key, member in value.items():
            if key in properties and not _conforms(member, properties[key], definitions):
                return False
        return all(key in value for key in schema.get("required", ()))
    return True
