"""Enforces a pipeline tool's `input_schema`. One `pattern` is enough to make this slow."""

from __future__ import annotations

from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry

from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.json_mapping.pointers import format_place
from oxml_mcp.tools import Host

_FAULTS_SHOWN = 10


def validator_class(schema: dict[str, Any]) -> type[Validator]:
    return validator_for(schema, default=Draft202012Validator)


def check_input(schema: dict[str, Any], arguments: Any, *, host: Host) -> None:
    # With a registry of its own, jsonschema never fetches a `$ref`.
    validator = validator_class(schema)(schema, registry=Registry())
    faults = [
        best_match([fault]) for fault in islice(validator.iter_errors(arguments), _FAULTS_SHOWN)
    ]
    if faults:
        lines = (
            f"- at {format_place(list(fault.absolute_path))}: {truncate(fault.message, 300)}"
            for fault in faults
        )
        raise ArgumentError(
            "\n".join(["The arguments do not fit the tool's input schema:", *lines])
        )
