"""Reads one JSON-RPC message for any transport, so that valid JSON with an `id` gets a reply.

The SDK's parser gives up on a lone surrogate, deep nesting and a very long integer. Such a request
is swapped for a substitute that the SDK can carry. It passes the session's checks like any other,
and `refuse_substitutes` then answers it with the cause.
"""

from __future__ import annotations

import json
import re
from typing import Any

import mcp_types as types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.shared.dispatcher import as_request_id
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic_core import PydanticSerializationError, from_json

from oxml_mcp.document.characters import SURROGATE
from oxml_mcp.errors import truncate
from oxml_mcp.json_text import JSON_STRING, encode_json, too_deep
from oxml_mcp.limits import JSON_DEPTH, KIB
from oxml_mcp.native.server.exact_numbers import with_exact_numbers
from oxml_mcp.tools import error_result
from oxml_mcp.tools.dispatch import INTERNAL_FAULT

_CAUSE_KEY = "oxml-mcp/unreadable"
_DEEPEST = JSON_DEPTH + 3  # an argument lies inside the message, its params and their arguments
_LONGEST_INTEGER = 4300  # characters; the SDK's parser stops here
# The server builds a message's values outside the limits on a call, at up to 70 bytes each.
_MOST_VALUES = 5_000_000
_STRINGS = re.compile(JSON_STRING.encode(), re.DOTALL)
_STRING_OR_BRACKET = re.compile(JSON_STRING + r"|[\[\]{}]", re.DOTALL)

# Clients write the id either before the params or last of all.
_ID = rb'"id"\s*:\s*(-?[1-9]\d{0,30}|0|"[ !#-\[\]-~]{0,200}")\s*'
_LEADING_ID = re.compile(rb'\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*' + _ID + rb",")
_TRAILING_ID = re.compile(_ID + rb'(?:,\s*"\w+"\s*:\s*"[^"]*"\s*)*\}\s*$')


class MalformedMessage(Exception):
    """`reply` tells the sender. `is_awaited` says whether the message had an `id`."""

    def __init__(self, reply: types.JSONRPCError, *, is_awaited: bool) -> None:
        self.reply = reply
        self.is_awaited = is_awaited


def read_message(raw: bytes) -> tuple[types.JSONRPCMessage, bytes]:
    """The message, and its JSON: `raw` itself unless the SDK would misread it."""
    check_value_count(raw)
    try:
        decoded = from_json(raw, cache_strings=False)
    except ValueError:
        raw = _without_unreadable(raw)
        decoded = json.loads(raw)
    if (exact := with_exact_numbers(decoded, raw)) is not None:
        decoded, raw = exact, encode_json(exact).encode()
    try:
        return _kind(decoded).model_validate(decoded, by_name=False), raw
    except ValueError:
        members = decoded if isinstance(decoded, list) else [decoded]
        raise MalformedMessage(
            error_reply(
                decoded.get("id") if isinstance(decoded, dict) else None,
                'Invalid request: send one object with "jsonrpc": "2.0", a string "method", '
                'a string or integer "id" and any "params" as an object.',
            ),
            is_awaited=any(isinstance(member, dict) and "id" in member for member in members),
        ) from None


def check_value_count(raw: bytes) -> None:
    if len(raw) > _MOST_VALUES and _has_too_many_values(raw):
        cause = f"The message holds more than {_MOST_VALUES:,} JSON values, the limit."
        if (request_id := leading_id(raw)) is None:
            request_id = trailing_id(raw)
        raise MalformedMessage(error_reply(request_id, cause), is_awaited=True)


def not_json() -> MalformedMessage:
    reply = error_reply(None, "Parse error: the message is not JSON.", types.PARSE_ERROR)
    return MalformedMessage(reply, is_awaited=False)


def leading_id(raw: bytes) -> object:
    """With `trailing_id`, finds the id of a message that is too large to parse."""
    match = _LEADING_ID.match(raw[:KIB])
    return match and json.loads(match[1])


def trailing_id(raw: bytes) -> object:
    match = _TRAILING_ID.search(raw[-KIB:])
    return match and json.loads(match[1])


def error_reply(
    request_id: object, message: str, code: int = types.INVALID_REQUEST
) -> types.JSONRPCError:
    error = types.ErrorData(code=code, message=message)
    return types.JSONRPCError(jsonrpc="2.0", id=as_request_id(request_id), error=error)


def encode_message(message: types.JSONRPCMessage) -> bytes:
    """A reply that cannot be written becomes an error, so that it does not end the session."""
    try:
        return types.jsonrpc_message_adapter.dump_json(message, by_alias=True, exclude_unset=True)
    except PydanticSerializationError:
        request_id = getattr(message, "id", None)
        return encode_message(error_reply(request_id, INTERNAL_FAULT, types.INTERNAL_ERROR))


async def refuse_substitutes(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
    """SDK middleware. A tool call gets a tool error, because that is what a model is shown."""
    cause = (ctx.params or {}).get(_CAUSE_KEY)
    if not isinstance(cause, str) or ctx.request_id is None:
        return await call_next(ctx)
    if ctx.method != "tools/call":
        raise MCPError(code=types.INVALID_PARAMS, message=cause)
    if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
        return {**error_result(cause), "resultType": "complete"}
    return error_result(cause)


def _kind(decoded: object) -> type[types.JSONRPCMessage]:
    """Left to itself, the SDK takes a request with a wrong `id` for a notification."""
    match decoded:
        case {"method": str(method), "id": None} if method.startswith("notifications/"):
            return types.JSONRPCNotification
        case {"method": _, "id": _}:
            return types.JSONRPCRequest
        case {"result": _}:
            return types.JSONRPCResponse
        case {"error": _}:
            return types.JSONRPCError
        case _:
            return types.JSONRPCNotification


def _has_too_many_values(raw: bytes) -> bool:
    def is_over(text: bytes) -> bool:
        return sum(map(text.count, (b",", b"[", b"{"))) > _MOST_VALUES

    # The first count is quick, but takes in the commas of a document's text.
    return is_over(raw) and is_over(_STRINGS.sub(b"", raw, count=2 * _MOST_VALUES))


def _without_unreadable(raw: bytes) -> bytes:
    """The message without its arguments or what the SDK cannot carry, and with the cause."""
    causes = []

    def integer(digits: str) -> int | None:
        if len(digits) <= _LONGEST_INTEGER:
            return int(digits)
        causes.append(
            f"A JSON number has more than {_LONGEST_INTEGER:,} digits, the limit in a message. "
            "Send it as a string."
        )
        return None

    text = raw.decode("utf-8", "surrogateescape")
    shallow = _without_depths(text)
    if shallow != text:
        causes.append(str(too_deep()))
    try:
        message = json.loads(shallow, parse_int=integer)
    except ValueError:
        raise not_json() from None
    if isinstance(message, dict) and isinstance(params := message.setdefault("params", {}), dict):
        arguments = params.pop("arguments", None)
        params[_CAUSE_KEY] = causes[0] if causes else _surrogate_cause(arguments)
    return encode_json(message).encode("utf-8", "replace")


def _without_depths(text: str) -> str:
    """`text` with null for each array or object that lies too deep for a recursive parser."""
    kept, start, depth = [], 0, 0
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[0] in ("[", "{"):
            depth += 1
            if depth == _DEEPEST + 1:
                kept.append(text[start : token.start()])
                start = len(text)
        elif token[0] in ("]", "}"):
            depth -= 1
            if depth == _DEEPEST:
                start = token.end()
    return "null".join([*kept, text[start:]])


def _surrogate_cause(arguments: object) -> str:
    members = arguments.items() if isinstance(arguments, dict) else ()
    names = (name for name, value in members if SURROGATE.search(encode_json([name, value])))
    place = next((f"`{truncate(name)}`" for name in names), "The message")
    return (
        f"{place} holds a lone surrogate or a byte that is not UTF-8, which is no character. "
        "Send whole characters, in UTF-8."
    )
