"""An operation as an entry of `tools/list`, in a form that the common clients accept."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Container, Mapping

from oxml_mcp.errors import truncate
from oxml_mcp.gateway.keys import HEADERS, HINTS
from oxml_mcp.gateway.portable_schemas import map_schemas
from oxml_mcp.gateway.soap.operations import Message, Operation
from oxml_mcp.tools.declaration import Json
from oxml_mcp.typed_json.json_schema import documentation, json_schema
from oxml_mcp.typed_json.shapes import Shapes

_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 2_000
_HEADERS_ARGUMENT = "soap_headers"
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


def make_listing(
    name: str, operation: Operation, shapes_for: Callable[[bool], Shapes]
) -> tuple[Json, dict[str, str]]:
    """The listing, and the mapping's key for each argument that is published under another name.

    `shapes_for` gives the shapes of encoded messages, or of literal ones.
    """
    request_shapes, reply = shapes_for(operation.request.is_encoded), operation.reply or Message()
    shape, declaration = operation.request.content(request_shapes)
    schema = json_schema(request_shapes, shape, declaration, is_input=True)
    schema = _with_headers(schema, operation.request, request_shapes, is_input=True)
    input_schema, keys = _with_portable_keys(schema)
    is_element = declaration is not None and operation.request.parts[0].type_name is None
    described = operation.documentation or (is_element and documentation(declaration))
    # Some clients show a model only the properties, so the rules between them go here.
    notes = (described or f"Calls {operation.name}.", input_schema.pop("description", ""))
    listing = {
        "name": name,
        **({} if name.endswith(operation.name) else {"title": operation.name}),
        "description": f"{truncate(notes[0], _LONGEST_DESCRIPTION)} {notes[1]}".rstrip(),
        "inputSchema": input_schema,
        "outputSchema": _output_schema(reply, shapes_for(reply.is_encoded)),
    }
    return listing, keys


def _with_headers(schema: Json, message: Message, shapes: Shapes, *, is_input: bool) -> Json:
    """The schema of the body, with one more key for the message's headers."""
    if not (shape := message.header_shape(shapes)).members:
        return schema
    headers = map_schemas(json_schema(shapes, shape, None, is_input=is_input), _refer_to_header)
    definitions = {f"header.{name}": it for name, it in headers.pop("$defs", {}).items()}
    extended = {
        word: it for word, it in _allowing_headers(schema).items() if word != "maxProperties"
    }
    extended["properties"] = {**schema["properties"], HEADERS: headers}
    return {**extended, "$defs": schema.get("$defs", {}) | definitions} if definitions else extended


def _refer_to_header(schema: Json) -> Json:
    """The headers' definitions stand beside the body's, under names of their own."""
    if "$ref" in schema:
        schema["$ref"] = schema["$ref"].replace("/$defs/", "/$defs/header.")
    return schema


def _allowing_headers(rule: Json) -> Json:
    """Adds the key to each list of the keys that the object may have."""
    changed = dict(rule)
    if "enum" in rule.get("propertyNames", {}):
        changed["propertyNames"] = {"enum": [*rule["propertyNames"]["enum"], HEADERS]}
    for keyword in rule.keys() & {"then", "not"}:
        changed[keyword] = _allowing_headers(rule[keyword])
    for keyword in rule.keys() & {"allOf", "anyOf", "oneOf"}:
        changed[keyword] = list(map(_allowing_headers, rule[keyword]))
    return changed


def _with_portable_keys(schema: Json) -> tuple[Json, dict[str, str]]:
    """Claude's API refuses every request if a tool has an argument named `@id` or `#text`."""
    names: dict[str, str] = {}
    taken = set(schema["properties"])
    for key in schema["properties"]:
        if not re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key):
            names[key] = portable_name(
                _HEADERS_ARGUMENT if key == HEADERS else key.lstrip("@#"), taken
            )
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
    schema = _with_headers(schema, reply, shapes, is_input=False)
    if required := schema.pop("required", None):
        schema |= {"if": {"required": [HINTS]}, "else": {"required": required}}
    return schema
