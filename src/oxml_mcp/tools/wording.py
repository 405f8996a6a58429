"""Remedies as a model needs them: the names of tools, and arguments to send."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from oxml_mcp.json_text import encode_json
from oxml_mcp.remedies import Wording, argument_for, is_tool


class ToolWording(Wording):
    def name(self, setting: str) -> str:
        if setting == "json_to_xml":
            return "xml_transform"
        return setting if is_tool(setting) else f"`{argument_for(setting)}`"

    def suggest(self, settings: Mapping[str, Any]) -> str:
        return f"Send {encode_json(dict(settings))}"


FOR_MODELS = ToolWording()
