"""What a worker does for a tool call."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from oxml_mcp.native.server.splicing import leave_value_behind
from oxml_mcp.tools import Host, call_tool
from oxml_mcp.tools.host import Saving


def run_call(
    name: str, arguments: object, placeholder: str, saving: Saving | None, host: Host
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The result, and the files for the server to save. See `splicing` for the placeholder."""
    files: dict[str, bytes] = {}
    if saving:
        host = replace(host, saving=saving._replace(files=files))
    result = call_tool(name, arguments, host)
    if placeholder:
        leave_value_behind(result, placeholder)
    return result, {} if result["isError"] else files
