"""The tools under `mcp.capabilities.tools`, and their steps."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from jsonschema.exceptions import SchemaError

from oxml_mcp.errors import TransformError, truncate
from oxml_mcp.gateway.config.addresses import Environment
from oxml_mcp.gateway.config.endpoints import ENDPOINT_FIELDS, read_endpoint
from oxml_mcp.gateway.config.plugins import BUILT_IN_PLUGIN, read_plugin_config
from oxml_mcp.gateway.config.settings import HttpStep, Pipeline, Step, TransformStep
from oxml_mcp.gateway.config.step_pointers import context_fault, output_fault
from oxml_mcp.gateway.config.yaml_fields import Field
from oxml_mcp.gateway.jobs.input_schema import validator_class
from oxml_mcp.gateway.schemas import resolve_reference
from oxml_mcp.json_mapping.pointers import split_pointer

_TOOL_NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")  # as MCP asks
_METHODS = ("post", "get", "put", "patch", "delete")
_HTTP_FIELDS = ("method", "body", "expected_status_codes", *ENDPOINT_FIELDS)


def read_pipeline(tool: Field, aliases: Collection[str], environment: Environment) -> Pipeline:
    fields = tool.fields(["name", "backend"], ["title", "description", "input_schema"])
    name = fields["name"].string()
    if not _TOOL_NAME.fullmatch(name):
        raise fields["name"].error("A tool's name is 1 to 128 letters, digits, `_`, `-` and `.`.")
    listing: dict[str, Any] = {
        key: fields[key].string() for key in ("name", "title", "description") if key in fields
    }
    schema = _read_input_schema(fields["input_schema"]) if "input_schema" in fields else {}
    listing["inputSchema"] = {"type": "object", "properties": {}, **schema}

    _kind(fields["backend"], ["pipeline"])
    backend = fields["backend"].fields(["kind", "steps"], ["result"])
    steps: list[Step] = []
    for entry in backend["steps"].items():
        steps.append(_read_step(entry, steps, aliases, environment))
    if not steps:
        raise backend["steps"].error("A pipeline needs at least one step.")
    return Pipeline(name, fields["name"].place, listing, steps, _read_result(backend, steps))


def read_prefix(fields: Mapping[str, Field]) -> str:
    prefix = fields["prefix"].string() if "prefix" in fields else ""
    if prefix and not _TOOL_NAME.fullmatch(prefix):
        raise fields["prefix"].error("A prefix has only letters, digits, `_`, `-` and `.`.")
    return prefix


def _kind(field: Field, kinds: Sequence[str]) -> str:
    """Read before the other fields, since it decides which of them are known."""
    members = field.members()
    if "kind" not in members:
        raise field.error(f"{field.label} has no `kind`. Use: {', '.join(kinds)}.")
    return members["kind"].one_of(kinds)


def _read_step(
    entry: Field, earlier: Sequence[Step], aliases: Collection[str], environment: Environment
) -> Step:
    step: Step
    if _kind(entry, ["http", "plugin_transform"]) == "http":
        fields = entry.fields(["kind", "id", "url"], _HTTP_FIELDS)
        step = _read_http_step(fields, earlier, environment)
    else:
        fields = entry.fields(["kind", "id", "plugin", "config"], [])
        step = _read_transform_step(fields, earlier, aliases)
    if any(step.id == other.id for other in earlier):
        raise fields["id"].error(f'Two steps have the id "{truncate(step.id)}". Rename one.')
    return step


def _read_http_step(
    fields: Mapping[str, Field], earlier: Sequence[Step], environment: Environment
) -> HttpStep:
    method = fields["method"].one_of(_METHODS) if "method" in fields else "post"
    body = None
    if "body" in fields:
        if method == "get":
            raise fields["body"].key_error("A GET has no `body`: the arguments go as its query.")
        body = _read_context_pointer(fields["body"], earlier)
    statuses: Collection[int] = range(200, 300)
    if "expected_status_codes" in fields:
        statuses = [code.integer(100, 599) for code in fields["expected_status_codes"].items()]
        if not statuses:
            raise fields["expected_status_codes"].error("List at least one status code.")
    return HttpStep(
        id=fields["id"].string(),
        endpoint=read_endpoint(fields, environment),
        method=method.upper(),
        body=body,
        expected_status_codes=statuses,
    )


def _read_transform_step(
    fields: Mapping[str, Field], earlier: Sequence[Step], aliases: Collection[str]
) -> TransformStep:
    plugin = fields["plugin"].string()
    if plugin != BUILT_IN_PLUGIN and plugin not in aliases:
        raise fields["plugin"].error(
            f'No entry of `plugins` has the id "{truncate(plugin)}". '
            f"Use: {', '.join(dict.fromkeys([*aliases, BUILT_IN_PLUGIN]))}."
        )
    config = read_plugin_config(fields["config"])
    if config.get("pointer"):
        _read_context_pointer(fields["config"].members()["pointer"], earlier)
    return TransformStep(fields["id"].string(), config)


def _read_result(backend: Mapping[str, Field], steps: Sequence[Step]) -> str:
    *earlier, last = steps
    if "result" in backend:
        if fault := output_fault(_keys(backend["result"]), last, earlier):
            raise backend["result"].error(f"`result` points into the last step's output. {fault}")
        return backend["result"].string()
    # Only the converted slot, since the rest of that output holds earlier steps' bodies.
    return (last.config.get("pointer") or "") if isinstance(last, TransformStep) else ""


def _read_context_pointer(field: Field, earlier: Sequence[Step]) -> str:
    if fault := context_fault(_keys(field), earlier):
        raise field.error(fault)
    return field.string()


def _keys(pointer: Field) -> list[str]:
    try:
        return split_pointer(pointer.string())
    except TransformError as error:
        raise pointer.error(str(error)) from None


def _read_input_schema(field: Field) -> dict[str, Any]:
    declared_type = field.members().get("type")
    if declared_type and declared_type.json() != "object":
        raise declared_type.error("A tool's arguments are an object, so `type` must be object.")
    schema: dict[str, Any] = field.json()
    try:
        validator_class(schema).check_schema(schema)
    except SchemaError as error:
        for key in error.absolute_path:
            field = field.items()[key] if isinstance(key, int) else field.members()[key]
        raise field.error(f"Not a JSON Schema: {truncate(error.message, 200)}.") from None
    for member in field.descendants():
        is_reference = member.key.value == "$ref" and isinstance(member.json(), str)
        if is_reference and resolve_reference(schema, member.string()) is None:
            raise member.error("`$ref` must point into this schema, as #/$defs/name does.")
    return schema
