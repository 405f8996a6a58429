"""What a server's handlers work with: the worker pool and the kept documents."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from itertools import islice
from typing import Any, TypeVar, cast

from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB
from oxml_mcp.native.cores import usable_cores
from oxml_mcp.native.documents.handles import Handles
from oxml_mcp.native.documents.server_store import ServerStore
from oxml_mcp.native.server.jobs import run_call
from oxml_mcp.native.server.options import IDLE_SECONDS, Options
from oxml_mcp.native.server.saving import Saver
from oxml_mcp.native.server.splicing import PLACEHOLDER
from oxml_mcp.native.server.unsent import Unsent
from oxml_mcp.native.workers.pool import OnProgress, Pool
from oxml_mcp.native.workers.protocol import Job, Settings
from oxml_mcp.tools import error_result, list_tools

Result = TypeVar("Result")

_SWEEP_SECONDS = 60
_MEMORY_PER_HELPER = 512 * MIB  # of a call's limit; one takes about a quarter of that
_MOST_NAMES = 8  # enough to choose a worker by
_PARSED_BYTES_PER_SECOND = 5_000_000  # on a slow machine


class Service:
    def __init__(self, options: Options) -> None:
        self._file_bytes = options.call_limits.document_bytes
        self.handles = Handles(options.keep_bytes, IDLE_SECONDS) if options.keep_bytes else None
        self.store = ServerStore(self.handles, options.listing)
        paths = options.listing.paths if options.listing else []
        include = options.listing.include if options.listing else []
        self.saver: Saver | None = None
        if options.save_folder and options.listing:
            self.saver = Saver(options.save_folder, options.listing, self._file_bytes)
        by_memory = options.call_limits.memory_bytes // _MEMORY_PER_HELPER
        helpers = min(usable_cores() - 1, options.workers - 1, by_memory)
        self.unsent = Unsent()
        self.pool = Pool(
            Settings(
                options.call_limits, bool(self.handles or options.listing), paths, include, helpers
            ),
            self.store,
            size=options.workers,
            # The one client on stdio may pipe in any number of calls, and wants every answer.
            refuses_when_busy=options.transport != "stdio",
            wait_for_room=self.unsent.wait_for_room,
        )

    def list_tools(self) -> list[dict[str, Any]]:
        return list_tools(saves=self.saver is not None)

    async def call_tool(
        self,
        name: str,
        arguments: dict[str, Any],
        *,
        is_reply: bool = False,
        on_progress: OnProgress | None = None,
    ) -> dict[str, Any]:
        """An MCP tool result as JSON values. A limit that was passed is a tool error too.

        `is_reply` says that the result goes to the client unread, which allows `splicing`.
        """
        documents = tuple(islice(_named_documents(arguments), _MOST_NAMES))
        keeps_trees = bool(documents) or name == "xml_inspect"
        placeholder = PLACEHOLDER if is_reply and name == "xml_transform" else ""
        saving = self.saver.saving if self.saver else None
        job = Job(run_call, (name, arguments, placeholder, saving), documents, keeps_trees)
        # A larger file is read in one pass, so there is no tree to wait for.
        sizes = (size for size in map(self.store.size, documents) if size <= self._file_bytes)
        parse_seconds = sum(sizes) / _PARSED_BYTES_PER_SECOND
        save_as = arguments.get("save_as")
        try:
            if self.saver and save_as and isinstance(save_as, str):
                await asyncio.to_thread(self.saver.check, save_as)
            result, files = await self.pool.run(job, parse_seconds, on_progress)
            if self.saver and files:
                await asyncio.to_thread(self.saver.save, str(save_as), files)
        except OxmlError as error:
            return error_result(str(error))
        return cast(dict[str, Any], result)

    async def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Runs `function(*arguments, host=...)` in a worker, under the limits on a call.

        All three are pickled. Any failure arrives as a plain OxmlError.
        """
        result: Result = await self.pool.run(Job(function, arguments))
        return result


def _named_documents(arguments: dict[str, Any]) -> Iterator[str]:
    for argument in ("document", "other_document", "xsd_document", "documents"):
        given = arguments.get(argument)
        names = given if isinstance(given, list) else [given]
        yield from (name for name in names if name and isinstance(name, str))


@asynccontextmanager
async def open_service(options: Options) -> AsyncIterator[Service]:
    service = Service(options)
    sweeper = asyncio.create_task(_sweep(service))
    try:
        await service.pool.open()
        yield service
    finally:
        sweeper.cancel()
        await service.pool.close()


async def _sweep(service: Service) -> None:
    """Frees idle documents even when no call comes, and the idle workers that hold copies."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        service.pool.retire_idle(IDLE_SECONDS)
        if service.handles:
            service.handles.drop_expired()
