"""Carries xml_transform's JSON past the SDK, as text.

Such a result holds its value twice: as objects, and as JSON in the first line of its text. The SDK
would round the numbers in those objects, and take as long over them as the conversion took. So a
placeholder travels in their stead, and that line is spliced in when the reply is written.
"""

from __future__ import annotations

import json
import secrets
from dataclasses import dataclass
from typing import Any

#: Workers are given the server's value. No client ever sees it, so none can send it.
PLACEHOLDER = secrets.token_hex(16)
_QUOTED = f'"{PLACEHOLDER}"'.encode()


def leave_value_behind(result: dict[str, Any], placeholder: str) -> None:
    """In a worker, for a result of xml_transform."""
    structured = result.get("structuredContent", {})
    if isinstance(structured.get("value"), dict | list):
        structured["value"] = _LeftBehind(structured["value"], placeholder)


def spliced(reply: bytes, result: dict[str, Any]) -> bytes:
    """`reply` is the encoded message with this `result`."""
    match result:
        case {"structuredContent": {"value": str(value)}} if value == PLACEHOLDER:
            first_line = result["content"][0]["text"].partition("\n")[0]
            return reply.replace(_QUOTED, first_line.encode(), 1)
        case _:
            return reply


def spliced_body(body: bytes) -> bytes:
    """`spliced` for what the SDK writes over HTTP: one message, alone or as an event."""
    if _QUOTED not in body:
        return body
    return spliced(body, json.loads(body[body.index(b"{") :])["result"])


@dataclass
class _LeftBehind:
    """Pickles as the placeholder. It holds the value so that it is freed only after the reply."""

    value: object
    placeholder: str

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (self.placeholder,)
