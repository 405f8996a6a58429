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
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.native.documents.handles import Handles
from oxml_mcp.native.server.options import Options
from oxml_mcp.native.server.routes import ENDPOINTS, open_app
from oxml_mcp.native.server.unsent import UNSENT_BYTES, Unsent

_GRACE_SECONDS = 2  # for the calls that are running when a signal comes
_LOOK_SECONDS = 0.5
_STALL_SECONDS_WHEN_FULL = 2  # other clients' calls are waiting for room


async def serve_http(
    server: Server[Any], handles: Handles | None, options: Options, unsent: Unsent
) -> None:
    """Returns after SIGTERM or SIGINT."""
    backlog = _Backlog()
    unsent.size = backlog.size

    class Protocol(HeaderTimeoutProtocol):
        def pause_writing(self) -> None:
            # Not pausing puts all that is unsent in the transport's buffer, where it is counted.
            backlog.add(self.transport)

    with _listen(options.host, options.port) as listener:
        async with open_app(server, handles, options) as app:
            config = uvicorn.Config(
                app,
                http=Protocol,
                ws="none",
                lifespan="off",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
                timeout_keep_alive=HeaderTimeoutProtocol.seconds,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
            host = f"[{options.host}]" if ":" in options.host else options.host
            url = f"http://{host}:{listener.getsockname()[1]}{ENDPOINTS[options.transport]}"
            print(f"listening on {url}", file=sys.stderr, flush=True)
            watcher = asyncio.create_task(backlog.watch())
            try:
                await uvicorn.Server(config).serve([listener])
            finally:
                watcher.cancel()


class _Backlog:
    """The connections with unsent replies. One whose client has stopped reading is dropped."""

    def __init__(self) -> None:
        #: The size of each one's buffer at the last look, and for how many looks it has not shrunk.
        self._seen: dict[asyncio.Transport, tuple[int, int]] = {}

    def add(self, transport: asyncio.Transport) -> None:
        self._seen[transport] = UNLIMITED, 0

    def size(self) -> int:
        return sum(transport.get_write_buffer_size() for transport in self._seen)

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            is_full = self.size() > UNSENT_BYTES
            seconds = _STALL_SECONDS_WHEN_FULL if is_full else HeaderTimeoutProtocol.seconds
            patience = seconds / _LOOK_SECONDS
            for transport, (before, stalled) in list(self._seen.items()):
                size = transport.get_write_buffer_size()
                stalled = 0 if size < before else stalled + 1
                self._seen[transport] = size, stalled
                if size and stalled >= patience:
                    transport.abort()
                if not size or stalled >= patience:
                    del self._seen[transport]


class HeaderTimeoutProtocol(H11Protocol):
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
