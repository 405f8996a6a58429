"""A server's life, from its first worker to its last.

The SDK is imported only once a worker is starting, so that the two load side by side.
"""

from __future__ import annotations

import asyncio
import gc
import logging
import signal
import sys
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

from oxml_mcp.errors import OxmlError
from oxml_mcp.native.server.options import Options
from oxml_mcp.native.server.service import Service, open_service

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

OpenServer: TypeAlias = Callable[[Service], AbstractAsyncContextManager["Server[Any]"]]


def run_server(options: Options, open_server: OpenServer) -> int:
    """Serves until input ends or a signal arrives, and returns the exit status."""
    handler = logging.StreamHandler()
    handler.setFormatter(DiscreetFormatter("oxml-mcp: %(message)s"))
    logging.basicConfig(handlers=[handler])
    try:
        asyncio.run(_serve(options, open_server))
    except OxmlError as error:
        print(f"oxml-mcp: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except asyncio.CancelledError:
        pass  # SIGTERM is how a server is asked to stop
    return 0


@asynccontextmanager
async def open_xml_server(service: Service) -> AsyncIterator[Server[Any]]:
    from oxml_mcp.native.server.handlers import xml_server

    yield xml_server(service)


class DiscreetFormatter(logging.Formatter):
    """Logs where an exception arose but not its message, which could quote a document."""

    def formatException(self, info: Any) -> str:
        kind, _, stack = info
        return "".join([*traceback.format_tb(stack), kind.__name__])


async def _serve(options: Options, open_server: OpenServer) -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task is not None
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
    async with open_service(options) as service, open_server(service) as server:
        from oxml_mcp.native.server.messages import refuse_substitutes

        server.middleware.append(refuse_substitutes)
        gc.freeze()  # the SDK's many objects last as long as the process
        if options.transport == "stdio":
            from oxml_mcp.native.server.stdio import serve_stdio

            await serve_stdio(server, service.unsent)
        else:
            from oxml_mcp.native.server.http import serve_http

            await serve_http(server, service.handles, options, service.unsent)
