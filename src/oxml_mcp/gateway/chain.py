"""The global chain around one call. A failure is logged and recorded, and the call goes on."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import Any

from oxml_mcp.errors import OxmlError
from oxml_mcp.gateway.config import Config
from oxml_mcp.gateway.jobs.conversions import apply_chain
from oxml_mcp.json_mapping.options import read_options
from oxml_mcp.native.server.service import Service
from oxml_mcp.tools.declaration import Json
from oxml_mcp.tools.wording import FOR_MODELS
from oxml_mcp.transform import Failed, Phase

FAILURES_KEY = "oxml-mcp/transform_errors"

_log = logging.getLogger("oxml_mcp")


class CallChain:
    def __init__(self, config: Config, tool_name: str, service: Service) -> None:
        self._entries = [entry for entry in config.chain if entry.applies_to(tool_name)]
        self._secrets = config.secrets
        self._tool_name = tool_name
        self._service = service
        self._failures: list[Json] = []

    async def run(self, phase: Phase, value: Any, coerce: Callable[[Any], Any]) -> Any:
        """`coerce` gives the converted value the shape that its receiver needs, or raises."""
        entries = [entry for entry in self._entries if read_options(entry.config).runs_on(phase)]
        if not entries:
            return value
        try:
            converted, failures = await self._service.run(
                apply_chain, entries, phase, self._tool_name, value
            )
            value = coerce(converted)
        except OxmlError as error:
            failures = [(entry.id, Failed(error.message(FOR_MODELS))) for entry in entries]
        for plugin, failure in failures:
            self.record_failure(plugin, phase, failure.message)
        return value

    def record_failure(self, plugin: str, phase: Phase, message: str) -> None:
        # The message is not logged, since it may name keys and tags of the payload.
        _log.warning(
            "%s failed on the %s of %s and passed the value on unchanged. "
            "The cause is in the result's _meta.",
            plugin,
            phase,
            self._tool_name,
        )
        self._failures.append(
            {"plugin": plugin, "phase": phase, "message": self._secrets.hide(message)}
        )

    def with_failures(self, result: Json) -> Json:
        if not self._failures:
            return result
        meta = result.get("_meta", {})
        earlier = meta.get(FAILURES_KEY)  # from an upstream that is itself a gateway
        failures = [*earlier, *self._failures] if isinstance(earlier, list) else self._failures
        return {**result, "_meta": {**meta, FAILURES_KEY: failures}}
