"""JSON-RPC batches, which revision 2025-03-26 requires and the later ones forbid.

The SDK knows none, so a transport hands it the members one by one and gathers their replies here.
"""

from __future__ import annotations

import re

import mcp_types as types

from oxml_mcp.json_text import JSON_STRING
from oxml_mcp.limits import format_size
from oxml_mcp.native.server.messages import (
    MalformedMessage,
    check_value_count,
    encode_message,
    error_reply,
    not_json,
    read_message,
)
from oxml_mcp.native.server.options import MESSAGE_BYTES

BATCH_REVISION = "2025-03-26"

_MOST_MEMBERS = 1000
_OPENING = re.compile(rb"\s*\[")
_TOKEN = re.compile(JSON_STRING.encode() + rb"|[\[\]{},]", re.DOTALL)


class Batch:
    """Raises MalformedMessage if the array as a whole is at fault."""

    def __init__(self, raw: bytes) -> None:
        #: As `read_message` gives them.
        self.members: list[tuple[types.JSONRPCMessage, bytes]] = []
        self._replies: list[bytes] = []
        self._size = 0
        check_value_count(raw)
        for member in _split(raw):
            try:
                message, readable = read_message(member)
            except MalformedMessage as malformed:
                if malformed.reply.error.code == types.PARSE_ERROR:
                    raise
                self._refuse(malformed.reply)
                continue
            if isinstance(message, types.JSONRPCRequest) and message.method == "initialize":
                self._refuse(error_reply(message.id, "Send initialize alone, not in a batch."))
            else:
                self.members.append((message, readable))

    def add_reply(self, request_id: object, reply: bytes) -> None:
        if self._size + len(reply) > MESSAGE_BYTES:
            limit = format_size(MESSAGE_BYTES)
            cause = f"The batch's replies pass the limit of {limit}. Send this request alone."
            reply = encode_message(error_reply(request_id, cause, types.INTERNAL_ERROR))
        self._size += len(reply)
        self._replies.append(reply)

    def reply(self) -> bytes:
        """Empty if the batch held no request."""
        return b"[%b]" % b",".join(self._replies) if self._replies else b""

    def _refuse(self, error: types.JSONRPCError) -> None:
        self.add_reply(error.id, encode_message(error))


def is_batch(raw: bytes) -> bool:
    return bool(_OPENING.match(raw))


def _split(raw: bytes) -> list[bytes]:
    """Each member's own bytes, so that it is read just as it would be alone."""
    members: list[bytes] = []
    start, depth = raw.index(b"[") + 1, 0
    for token in _TOKEN.finditer(raw):
        mark = raw[token.start()]
        depth += (mark in b"[{") - (mark in b"]}")
        if depth == 0 or (depth == 1 and mark in b","):
            members.append(raw[start : token.start()].strip())
            start = token.end()
        if members == [b""] or len(members) > _MOST_MEMBERS:
            cause = f"A batch holds from 1 to {_MOST_MEMBERS:,} messages."
            raise MalformedMessage(error_reply(None, cause), is_awaited=True)
        if depth == 0:
            if mark in b"]" and not raw[start:].strip():
                return members
            break
    raise not_json()
