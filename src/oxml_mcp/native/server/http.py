"""Listens for HTTP with uvicorn."""

from __future__ import annotations

import asyncio
import socket
import sys
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from uvicorn.protocols.http.h11_impl import H11Protocol

from oxml_mcp.errors import OxmlError
from oxml_mcp.native.documents.handles import Handles
from oxml_mcp.native.server.options import Options
from oxml_mcp.native.server.routes import ENDPOINTS, open_app

_GRACE_SECONDS = 2  # for the calls that are running when a signal comes


async def serve_http(server: Server[Any], handles: Handles | None, options: Options) -> None:
    """Returns after SIGTERM or SIGINT."""
    with _listen(options.host, options.port) as listener:
        async with open_app(server, handles, options) as app:
            config = uvicorn.Config(
                app,
                http=ImpatientProtocol,
                ws="none",
                lifespan="off",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
                timeout_keep_alive=ImpatientProtocol.seconds,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
            host = f"[{options.host}]" if ":" in options.host else options.host
            url = f"http://{host}:{listener.getsockname()[1]}{ENDPOINTS[options.transport]}"
            print(f"listening on {url}", file=sys.stderr, flush=True)
            await uvicorn.Server(config).serve([listener])


class ImpatientProtocol(H11Protocol):
    """Closes a connection whose request headers never end, which uvicorn would keep for ever."""

    seconds = 30
    _deadline: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._set_deadline()

    def connection_lost(self, exc: Exception | None) -> None:
        self._deadline.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._deadline.cancel()
        self._set_deadline()
        super().on_response_complete()

    def _set_deadline(self) -> None:
        self._deadline = self.loop.call_later(self.seconds, self._close_unless_serving)

    def _close_unless_serving(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise OxmlError(f"cannot listen on {host} port {port}: {error.strerror}") from None
    # Connections inherit it. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
