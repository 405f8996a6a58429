"""The `plugins` list, as mcpg writes it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from oxml_mcp.disk.resolver import DiskResolver, read_file
from oxml_mcp.errors import OxmlError, truncate
from oxml_mcp.gateway.config.yaml_fields import Field
from oxml_mcp.json_mapping.options import OptionError, read_options
from oxml_mcp.limits import NATIVE
from oxml_mcp.transform import ChainEntry, load_stylesheet

BUILT_IN_PLUGIN = "dev.mcpg.transform.xml"
_MCPG_PLUGINS = "dev.mcpg."
# The transform is built in, so nothing is loaded or verified.
_IGNORED_FIELDS = ("source", "signature")


class Plugins(NamedTuple):
    aliases: list[str]
    chain: list[ChainEntry]
    #: The place of each tool name in the chain.
    named_tools: dict[str, str]


def read_plugins(entries: Sequence[Field]) -> Plugins:
    plugins = Plugins([], [], {})
    for entry in entries:
        fields = entry.fields(["id"], ["class", "config", "tools", *_IGNORED_FIELDS])
        alias = fields["id"].string()
        if alias.startswith(_MCPG_PLUGINS) and not alias.startswith(BUILT_IN_PLUGIN):
            raise fields["id"].error(
                f"{truncate(alias)} is another of mcpg's plugins. "
                f"Only {BUILT_IN_PLUGIN} is built in."
            )
        if alias in plugins.aliases:
            raise fields["id"].error(f'Two plugins have the id "{truncate(alias)}". Rename one.')
        plugins.aliases.append(alias)
        if "class" in fields:
            fields["class"].one_of(["transform"])
        # An entry with no config is only there for steps to refer to.
        if "config" in fields and fields["config"].members():
            tools = None
            if "tools" in fields:
                tools = {name.string(): name.place for name in fields["tools"].items()}
                plugins.named_tools.update(tools)
            plugins.chain.append(ChainEntry(alias, read_plugin_config(fields["config"]), tools))
    return plugins


def read_plugin_config(field: Field) -> Mapping[str, Any]:
    members = field.members()
    config: dict[str, Any] = field.json()
    try:
        read_options(config)
    except OptionError as error:
        raise members.get(error.field, field).key_error(str(error)) from None
    return _with_stylesheet(config, members["stylesheet"]) if config.get("stylesheet") else config


def _with_stylesheet(config: Mapping[str, Any], field: Field) -> Mapping[str, Any]:
    """It is a text, or a path from the config's folder. A fault in it stops the start."""
    try:
        if "<" not in config["stylesheet"]:
            config = {**config, "stylesheet": read_file(field.file().absolute())}
        load_stylesheet(read_options(config), NATIVE, DiskResolver)
    except OSError as error:
        raise field.error(f"Cannot read {field.file()}: {error.strerror}.") from None
    except OxmlError as error:
        raise field.error(str(error)) from None
    return config
