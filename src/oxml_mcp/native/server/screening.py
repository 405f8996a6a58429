"""Stands between an HTTP request and the SDK, which gets only single messages that it can read."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TypeVar

import mcp_types as types
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from oxml_mcp.limits import KIB
from oxml_mcp.native.server.batches import BATCH_REVISION, Batch, is_batch
from oxml_mcp.native.server.guard import Bodies
from oxml_mcp.native.server.messages import MalformedMessage, encode_message, read_message
from oxml_mcp.native.server.splicing import spliced_body

T = TypeVar("T")

_SMALL_BODY_BYTES = 64 * KIB  # read in the event loop, however they are made
_JSON = "application/json"


class Screened:
    """`streaming_app` serves the stateless requests that ask for progress."""

    def __init__(self, app: ASGIApp, bodies: Bodies, streaming_app: ASGIApp | None = None) -> None:
        self._app = app
        self._streaming_app = streaming_app or app
        self._bodies = bodies

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if request.method != "POST":
            await self._app(scope, receive, _splicing(send))
            return
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != _JSON:
            raise HTTPException(415, "Send Content-Type: application/json.")
        # This header is newer than batches, so a client without it may send a batch.
        revision = request.headers.get("mcp-protocol-version", BATCH_REVISION)
        async with self._bodies.read(request) as body:
            try:
                if revision == BATCH_REVISION and is_batch(body):
                    await self._serve_batch(await _read(Batch, body), scope, receive, send)
                    return
                message, readable = await _read(read_message, body)
            except MalformedMessage as malformed:
                await error_response(malformed.reply, 400)(scope, receive, send)
                return
            streams = (
                revision in MODERN_PROTOCOL_VERSIONS
                and _asks_for_progress(message)
                and "text/event-stream" in request.headers.get("accept", "")
            )
            app = self._streaming_app if streams else self._app
            await app(scope, _replaying(readable, receive), _splicing(send))

    async def _serve_batch(self, batch: Batch, scope: Scope, receive: Receive, send: Send) -> None:
        for message, readable in batch.members:
            status, body = await self._serve_member(scope, _replaying(readable, receive))
            if 400 <= status < 500:  # such as an unknown session, which holds for all members
                await Response(body, status, media_type=_JSON)(scope, receive, send)
                return
            if status != 202:  # with /sse, replies go to the event stream
                batch.add_reply(getattr(message, "id", None), body)
        reply = batch.reply()
        await Response(reply, 200 if reply else 202, media_type=_JSON)(scope, receive, send)

    async def _serve_member(self, scope: Scope, receive: Receive) -> tuple[int, bytes]:
        sent: list[Message] = []

        async def collect(message: Message) -> None:
            sent.append(message)

        await self._app(scope, receive, collect)
        return sent[0]["status"], spliced_body(b"".join(part.get("body", b"") for part in sent))


def error_response(reply: types.JSONRPCError, status: int) -> Response:
    return Response(encode_message(reply), status, media_type=_JSON)


async def _read(read: Callable[[bytes], T], body: bytes) -> T:
    return read(body) if len(body) <= _SMALL_BODY_BYTES else await asyncio.to_thread(read, body)


def _asks_for_progress(message: types.JSONRPCMessage) -> bool:
    match getattr(message, "params", None):
        case {"_meta": {"progressToken": _}}:
            return True
    return False


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _splicing(send: Send) -> Send:
    """Holds back headers that give a length until the body, whose length may change, is known."""
    held: list[Message] = []

    async def send_spliced(message: Message) -> None:
        if message["type"] == "http.response.body":
            message = {**message, "body": spliced_body(message.get("body", b""))}
            if held:
                MutableHeaders(scope=held[0])["content-length"] = str(len(message["body"]))
                await send(held.pop())
        elif "content-length" in MutableHeaders(scope=message):
            held.append(message)
            return
        await send(message)

    return send_spliced
