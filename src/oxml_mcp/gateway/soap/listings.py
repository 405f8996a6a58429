"""An operation as an entry of `tools/list`, in a form that the common clients accept."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Container, Mapping

from oxml_mcp.errors import truncate
from oxml_mcp.gateway.soap.operations import Message, Operation
from oxml_mcp.gateway.soap.replies import HINTS
from oxml_mcp.tools.declaration import Json
from oxml_mcp.typed_json.json_schema import documentation, json_schema
from oxml_mcp.typed_json.shapes import Shapes

_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 2_000
_UNPORTABLE = re.compile(r"[^a-zA-Z0-9_-]")


def portable_name(name: str, taken: Container[str] = ()) -> str:
    """A name that fits `[a-zA-Z0-9_-]{1,64}`. A digest tells apart those that lose characters."""
    portable = _UNPORTABLE.sub("_", name)
    if not name.isascii() or not 0 < len(name) <= _LONGEST_NAME:
        digest = hashlib.sha256(name.encode()).hexdigest()[:8]
        stem = re.sub("_+", "_", portable).strip("_")[: _LONGEST_NAME - len(digest) - 1]
        portable = f"{stem or 'x'}_{digest}"
    unique, number = portable, 1
    while unique in taken:
        number += 1
        unique = f"{portable[: _LONGEST_NAME - 1 - len(str(number))]}_{number}"
    return unique


def make_listing(name: str, operation: Operation, shapes: Shapes) -> tuple[Json, dict[str, str]]:
    """The listing, and the mapping's key for each argument that is published under another name."""
    shape, declaration = operation.request.content(shapes)
    input_schema, keys = _with_portable_keys(json_schema(shapes, shape, declaration, is_input=True))
    is_element = declaration is not None and operation.request.parts[0].type_name is None
    described = operation.documentation or (is_element and documentation(declaration))
    # Some clients show a model only the properties, so the rules between them go here.
    notes = (described or f"Calls {operation.name}.", input_schema.pop("description", ""))
    listing = {
        "name": name,
        **({} if name.endswith(operation.name) else {"title": operation.name}),
        "description": f"{truncate(notes[0], _LONGEST_DESCRIPTION)} {notes[1]}".rstrip(),
        "inputSchema": input_schema,
        "outputSchema": _output_schema(operation.reply or Message(), shapes),
    }
    return listing, keys


def _with_portable_keys(schema: Json) -> tuple[Json, dict[str, str]]:
    """Claude's API refuses every request if a tool has an argument named `@id` or `#text`."""
    names: dict[str, str] = {}
    taken = set(schema["properties"])
    for key in schema["properties"]:
        if not re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key):
            names[key] = portable_name(key.lstrip("@#"), taken)
            taken.add(names[key])
            if not key.isascii():
                schema["properties"][key]["title"] = key
    return _renamed(schema, names), {name: key for key, name in names.items()}


def _renamed(schema: Json, names: Mapping[str, str]) -> Json:
    """Also in the rules between the object's keys, but not in the schemas of their values."""
    renamed = dict(schema)
    for keyword, value in schema.items():
        if keyword == "properties":
            renamed[keyword] = {names.get(key, key): it for key, it in value.items()}
        elif keyword in ("required", "enum"):
            renamed[keyword] = [names.get(key, key) for key in value]
        elif keyword in ("then", "not", "propertyNames"):
            renamed[keyword] = _renamed(value, names)
        elif keyword in ("allOf", "anyOf", "oneOf"):
            renamed[keyword] = [_renamed(each, names) for each in value]
    return renamed


def _output_schema(reply: Message, shapes: Shapes) -> Json:
    """Clients throw away a result that breaks this, and one with hints may lack any key."""
    schema = json_schema(shapes, *reply.content(shapes), is_input=False)
    if required := schema.pop("required", None):
        schema |= {"if": {"required": [HINTS]}, "else": {"required": required}}
    return schema
