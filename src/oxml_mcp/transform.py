"""Conversion in the path of a tool call: the two hooks, a chain of them, and a pipeline step.

A config is the plugin's, as JSON values. No input is changed.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from oxml_mcp.errors import OxmlError, TransformError
from oxml_mcp.json_mapping import json_to_xml, xml_to_json
from oxml_mcp.json_mapping.conversion import convert
from oxml_mcp.json_mapping.options import read_options
from oxml_mcp.limits import NATIVE, Limits

__all__ = [
    "ChainEntry",
    "Failed",
    "Modified",
    "Unchanged",
    "json_to_xml",
    "run_chain",
    "run_step",
    "transform_arguments",
    "transform_result",
    "xml_to_json",
]

Config: TypeAlias = Mapping[str, Any]
Phase: TypeAlias = Literal["arguments", "result"]


@dataclass(frozen=True)
class Modified:
    value: Any


@dataclass(frozen=True)
class Unchanged:
    """The config is for the other phase."""


@dataclass(frozen=True)
class Failed:
    #: May name a key or a tag of the value, but holds no excerpt of it.
    message: str


Outcome: TypeAlias = Modified | Unchanged | Failed


@dataclass(frozen=True)
class ChainEntry:
    id: str
    config: Config
    #: The tools that the entry applies to, or None for all.
    tools: Collection[str] | None = None

    def applies_to(self, tool_name: str) -> bool:
        return self.tools is None or tool_name in self.tools


def transform_arguments(value: Any, config: Config, limits: Limits = NATIVE) -> Outcome:
    return _run_hook("arguments", value, config, limits)


def transform_result(value: Any, config: Config, limits: Limits = NATIVE) -> Outcome:
    return _run_hook("result", value, config, limits)


def run_chain(
    chain: Iterable[ChainEntry], phase: Phase, tool_name: str, value: Any, limits: Limits = NATIVE
) -> tuple[Any, list[tuple[str, Failed]]]:
    """The value after each entry in turn, and the id of each that failed and was passed over."""
    failures = []
    for entry in chain:
        if entry.applies_to(tool_name):
            match _run_hook(phase, value, entry.config, limits):
                case Modified(modified):
                    value = modified
                case Failed() as failure:
                    failures.append((entry.id, failure))
    return value, failures


def run_step(context: Mapping[str, Any], config: Config, limits: Limits = NATIVE) -> Any:
    """A `plugin_transform` step's output: the context with one slot replaced.

    Unlike the chain, it raises TransformError on a failure.
    """
    outcome = transform_result(context, config, limits)
    if isinstance(outcome, Failed):
        raise TransformError(outcome.message)
    return outcome.value if isinstance(outcome, Modified) else context


def _run_hook(phase: Phase, value: Any, config: Config, limits: Limits) -> Outcome:
    try:
        options = read_options(config)
        if not options.runs_on(phase):
            return Unchanged()
        return Modified(convert(value, options, limits).value)
    except OxmlError as error:
        message, _, _excerpt = str(error).partition("\n")
        return Failed(message)
