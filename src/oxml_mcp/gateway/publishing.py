"""Makes a tool's listing one that clients accept, and warns of what they may still refuse."""

from __future__ import annotations

import re
from typing import Any

from mcp.shared.inbound import X_MCP_HEADER_KEY, find_invalid_x_mcp_header

from oxml_mcp.errors import truncate
from oxml_mcp.gateway.portable_schemas import portable_schema
from oxml_mcp.tools.declaration import Json

_PORTABLE_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")


def publish(listing: Json) -> tuple[Json, list[str]]:
    """The listing, and warnings for the operator."""
    warnings, name = [], truncate(listing["name"], 200)
    if not _PORTABLE_NAME.fullmatch(listing["name"]):
        warnings.append(
            f'The tool name "{name}" is outside {_PORTABLE_NAME.pattern}, so some clients, such '
            "as Claude Desktop, will drop every tool of this server. Rename it."
        )
    schema = portable_schema(listing["inputSchema"])
    schema.setdefault("properties", {})  # some clients refuse an object without
    if fault := find_invalid_x_mcp_header(schema):
        schema = _without_header_annotations(schema)
        warnings.append(
            f'The tool "{name}" is published without {X_MCP_HEADER_KEY}, since clients would drop '
            f"it: {truncate(fault, 300)}."
        )
    # Clients of revision 2025-03-26 know a title only here.
    annotations = {"title": listing.get("title", listing["name"]), **listing.get("annotations", {})}
    return {**listing, "inputSchema": schema, "annotations": annotations}, warnings


def _without_header_annotations(schema: Any, holds_names: bool = False) -> Any:
    if isinstance(schema, list):
        return list(map(_without_header_annotations, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_header_annotations(member, key == "properties" and not holds_names)
        for key, member in schema.items()
        if holds_names or key != X_MCP_HEADER_KEY
    }
