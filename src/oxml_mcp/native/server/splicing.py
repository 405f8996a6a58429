"""A fast path for conversions to JSON on stdio.

Such a result holds its value twice: as objects, and as JSON in the first line of its text. Pickling
the objects and having the SDK encode them again takes as long as the conversion. So a placeholder
travels in their stead, and that line is spliced in when the reply is written.
"""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from typing import Any

from oxml_mcp.tools import Host, call_tool

#: The server's own is the one that counts. No client ever sees it, so none can send it.
PLACEHOLDER = secrets.token_hex(16)


def call_leaving_value(name: str, arguments: object, placeholder: str, host: Host) -> Any:
    """`call_tool` in a worker, for xml_transform."""
    result = call_tool(name, arguments, host)
    structured = result.get("structuredContent", {})
    if isinstance(structured.get("value"), dict):
        structured["value"] = _LeftBehind(structured["value"], placeholder)
    return result


def spliced(reply: bytes, result: dict[str, Any]) -> bytes:
    """`reply` is the encoded message with this `result`."""
    match result:
        case {"structuredContent": {"value": str(value)}} if value == PLACEHOLDER:
            first_line = result["content"][0]["text"].partition("\n")[0]
            return reply.replace(f'"{PLACEHOLDER}"'.encode(), first_line.encode(), 1)
        case _:
            return reply


@dataclass
class _LeftBehind:
    """Pickles as the placeholder. It holds the value so that it is freed only after the reply."""

    value: object
    placeholder: str

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (self.placeholder,)
