"""The top level of the file, and the `upstreams` list."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from oxml_mcp.errors import truncate
from oxml_mcp.gateway.config.addresses import (
    URL_FIELDS,
    Environment,
    read_command_address,
    read_url_address,
)
from oxml_mcp.gateway.config.endpoints import read_timeout
from oxml_mcp.gateway.config.pipelines import read_pipeline, read_prefix
from oxml_mcp.gateway.config.plugins import read_plugins
from oxml_mcp.gateway.config.settings import Config, Pipeline, SoapTool, UpstreamConfig
from oxml_mcp.gateway.config.yaml_fields import ConfigError, Field, read_yaml
from oxml_mcp.gateway.secrets import Secrets


def read_config(path: Path, variables: Mapping[str, str]) -> Config:
    """`variables` are what `${env.NAME}` can refer to. Raises ConfigError."""
    try:
        return _read_top(read_yaml(path), Environment(variables))
    except RecursionError:
        raise ConfigError(str(path), "A YAML alias contains itself, or nests too deeply.") from None


def _read_top(top: Field, environment: Environment) -> Config:
    fields = top.fields([], ["soap", "plugins", "upstreams", "mcp", "offload_over_bytes"])
    plugins = read_plugins(_entries(fields, "plugins"))
    upstreams = [_read_upstream(entry, environment) for entry in _entries(fields, "upstreams")]
    pipelines = [
        read_pipeline(entry, plugins.aliases, environment)
        for entry in _entries(fields, "mcp", "capabilities", "tools")
    ]
    soap_tools: list[SoapTool] = []
    warnings: list[str] = []
    for entry in _entries(fields, "soap"):
        from oxml_mcp.gateway.config.soap import read_soap_tools  # loads xmlschema

        soap_tools += read_soap_tools(entry, environment, warnings)
    _refuse_repeats(upstreams, "upstreams", "Rename one.")
    _refuse_repeats([*pipelines, *soap_tools], "tools", "Rename a pipeline, or set a `prefix`.")
    offload = fields["offload_over_bytes"].integer(0) if "offload_over_bytes" in fields else None
    return Config(
        chain=plugins.chain,
        named_tools=plugins.named_tools,
        upstreams=upstreams,
        pipelines=pipelines,
        soap_tools=soap_tools,
        offload_over_bytes=offload,
        secrets=Secrets(environment.secrets, environment.credentials),
        warnings=warnings,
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
        entry.fields(["name"], ["command", "url", "env", *URL_FIELDS, "prefix", "timeout_ms"])
        raise entry.error("An upstream has either `command` or `url`.")
    where, access = ("url", URL_FIELDS) if "url" in members else ("command", ("env",))
    fields = entry.fields(["name", where], [*access, "prefix", "timeout_ms"])
    read_address = read_url_address if where == "url" else read_command_address
    return UpstreamConfig(
        name=fields["name"].string(),
        place=fields["name"].place,
        address=read_address(fields, environment),
        prefix=read_prefix(fields),
        timeout_ms=read_timeout(fields),
    )


def _refuse_repeats(
    named: Sequence[UpstreamConfig | Pipeline | SoapTool], noun: str, remedy: str
) -> None:
    names: set[str] = set()
    for entry in named:
        if entry.name in names:
            problem = f'Two {noun} are named "{truncate(entry.name)}". {remedy}'
            raise ConfigError(entry.place, problem)
        names.add(entry.name)
