"""The top level of the file, and the `upstreams` list."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from oxml_mcp.errors import truncate
from oxml_mcp.native.gateway.config.addresses import (
    Environment,
    read_command_address,
    read_url_address,
)
from oxml_mcp.native.gateway.config.pipelines import (
    TIMEOUT_MS,
    TOOL_NAME,
    read_integer,
    read_pipeline,
)
from oxml_mcp.native.gateway.config.plugins import read_plugins
from oxml_mcp.native.gateway.config.settings import Config, Pipeline, UpstreamConfig
from oxml_mcp.native.gateway.config.yaml_fields import ConfigError, Field, read_yaml
from oxml_mcp.native.gateway.secrets import Secrets


def read_config(path: Path, variables: Mapping[str, str]) -> Config:
    """`variables` are what `${env.NAME}` can refer to. Raises ConfigError."""
    try:
        return _read_top(read_yaml(path), Environment(variables))
    except RecursionError:
        raise ConfigError(str(path), "A YAML alias contains itself, or nests too deeply.") from None


def _read_top(top: Field, environment: Environment) -> Config:
    fields = top.fields([], ["plugins", "upstreams", "mcp", "offload_over_bytes"])
    plugins = read_plugins(_entries(fields, "plugins"))
    upstreams = [_read_upstream(entry, environment) for entry in _entries(fields, "upstreams")]
    pipelines = [
        read_pipeline(entry, plugins.aliases, environment)
        for entry in _entries(fields, "mcp", "capabilities", "tools")
    ]
    _refuse_repeats(upstreams, "upstreams")
    _refuse_repeats(pipelines, "tools")
    offload = fields["offload_over_bytes"].integer(0) if "offload_over_bytes" in fields else None
    return Config(
        chain=plugins.chain,
        named_tools=plugins.named_tools,
        upstreams=upstreams,
        pipelines=pipelines,
        offload_over_bytes=offload,
        secrets=Secrets(environment.used_values),
    )


def _entries(fields: Mapping[str, Field], name: str, *inner_names: str) -> list[Field]:
    """The list at the end of a path of names, any of which may be absent."""
    if name not in fields:
        return []
    if inner_names:
        return _entries(fields[name].fields([], inner_names[:1]), *inner_names)
    return fields[name].items()


def _read_upstream(entry: Field, environment: Environment) -> UpstreamConfig:
    members = entry.members()
    if ("command" in members) == ("url" in members):
        entry.fields(["name"], ["command", "url", "env", "headers", "prefix", "timeout_ms"])
        raise entry.error("An upstream has either `command` or `url`.")
    where, access = ("url", "headers") if "url" in members else ("command", "env")
    fields = entry.fields(["name", where], [access, "prefix", "timeout_ms"])
    prefix = fields["prefix"].string() if "prefix" in fields else ""
    if prefix and not TOOL_NAME.fullmatch(prefix):
        raise fields["prefix"].error("A prefix has only letters, digits, `_`, `-` and `.`.")
    read_address = read_url_address if where == "url" else read_command_address
    return UpstreamConfig(
        name=fields["name"].string(),
        place=fields["name"].place,
        address=read_address(fields, environment),
        prefix=prefix,
        timeout_ms=read_integer(fields, "timeout_ms", TIMEOUT_MS),
    )


def _refuse_repeats(named: Sequence[UpstreamConfig | Pipeline], noun: str) -> None:
    names = [entry.name for entry in named]
    for index, entry in enumerate(named):
        if entry.name in names[:index]:
            raise ConfigError(entry.place, f'Two {noun} are named "{truncate(entry.name)}".')
