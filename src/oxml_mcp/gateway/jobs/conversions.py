"""The engine's chain and pipeline step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from oxml_mcp.disk.resolver import DiskResolver
from oxml_mcp.tools import Host
from oxml_mcp.transform import ChainEntry, Config, Failed, Phase, run_chain, run_step


def apply_chain(
    chain: Sequence[ChainEntry], phase: Phase, tool_name: str, value: Any, *, host: Host
) -> tuple[Any, list[tuple[str, Failed]]]:
    return run_chain(chain, phase, tool_name, value, host.limits, resolver=DiskResolver)


def apply_step(context: Mapping[str, Any], config: Config, *, host: Host) -> Any:
    return run_step(context, config, host.limits, resolver=DiskResolver)
