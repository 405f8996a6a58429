"""The HTTP endpoints: the SDK's two transports and `POST /documents`, behind the guard."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.exceptions import HTTPException
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from oxml_mcp.document.decoding import decode
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import format_size
from oxml_mcp.native.documents.handles import Handles
from oxml_mcp.native.server.guard import Bodies, Guard
from oxml_mcp.native.server.messages import error_reply
from oxml_mcp.native.server.options import IDLE_SECONDS, MESSAGE_BYTES, Options
from oxml_mcp.native.server.screening import Screened, error_response

ENDPOINTS = {"streamable-http": "/mcp", "sse": "/sse"}


@asynccontextmanager
async def open_app(
    server: Server[Any], handles: Handles | None, options: Options
) -> AsyncIterator[ASGIApp]:
    bodies = Bodies(options.call_limits.seconds)
    endpoint = ENDPOINTS[options.transport]

    async def upload(request: Request) -> Response:
        if handles is None:
            raise HTTPException(403, "This server keeps no documents. --keep-mib lets it.")
        async with bodies.read(request) as body:
            handle = await _keep(body, handles, options.call_limits.document_bytes)
        return JSONResponse({"document": handle})

    def app(*routes: BaseRoute) -> ASGIApp:
        router = Router([*routes, Route("/documents", upload, methods=["POST"])])
        return ExceptionMiddleware(Guard(router, options), {HTTPException: _refusal})

    if options.transport == "sse":
        streams = _SseStreams(server, options.max_sessions)
        yield app(
            Route(endpoint, Screened(streams, bodies), methods=["GET"]),
            Route("/messages/", Screened(streams.transport.handle_post_message, bodies)),
        )
        return
    sessions = StreamableHTTPSessionManager(
        server,
        json_response=True,
        json_cancel_on_disconnect=True,
        session_idle_timeout=IDLE_SECONDS,
        max_request_body_size=MESSAGE_BYTES,
        max_sessions=options.max_sessions,
    )
    # A reply is one JSON body, unless its request asks for progress and needs no session.
    streamed = StreamableHTTPSessionManager(server, max_request_body_size=MESSAGE_BYTES)
    async with sessions.run(), streamed.run():
        yield app(
            Route(endpoint, Screened(sessions.handle_request, bodies, streamed.handle_request))
        )


class _SseStreams:
    """The 2024-11-05 transport. A session is an open stream, and ends with it."""

    def __init__(self, server: Server[Any], max_sessions: int) -> None:
        self.transport = SseServerTransport("/messages/", max_request_body_size=MESSAGE_BYTES)
        self._server = server
        self._free_sessions = asyncio.Semaphore(max_sessions)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._free_sessions.locked():
            raise HTTPException(503, "Too many open sessions (--max-sessions).")
        async with self._free_sessions, self.transport.connect_sse(scope, receive, send) as streams:
            incoming, outgoing = streams
            await self._server.run(incoming, outgoing, self._server.create_initialization_options())


async def _keep(body: bytes, handles: Handles, document_bytes: int) -> str:
    if not body:
        raise HTTPException(400, "Send the document's bytes as the body.")
    if len(body) > document_bytes:
        limit = format_size(document_bytes)
        raise HTTPException(413, f"The document is over the limit of {limit} (--max-document-mib).")
    try:
        handle = handles.keep(await asyncio.to_thread(decode, body))
    except OxmlError as error:
        raise HTTPException(400, str(error)) from None
    if handle is None:
        limit = format_size(handles.budget_bytes)
        raise HTTPException(413, f"The document is over the {limit} that are kept (--keep-mib).")
    return handle


async def _refusal(_request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = error_response(error_reply(None, error.detail), error.status_code)
    response.headers.update(error.headers or {})
    return response
