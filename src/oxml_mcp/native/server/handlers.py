"""The tools, and the listed files as resources, on the SDK's low-level server."""

from __future__ import annotations

import asyncio
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote

import mcp_types as types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from oxml_mcp.disk.listing import Listing
from oxml_mcp.native.server.service import Service
from oxml_mcp.native.workers.pool import OnProgress
from oxml_mcp.native.workers.progress import Progress
from oxml_mcp.tools import instructions
from oxml_mcp.version import __version__

_RESOURCE_PREFIX = "oxml://documents/"
_RESOURCES_PER_PAGE = 500
_MANY_FILES = 500
_ONE_PAGE_LISTS = ("tools/list", "resources/templates/list")
_PROGRESS_SECONDS = 0.5
_RESOURCE_NOT_FOUND = -32002  # until 2026-07-28, which uses INVALID_PARAMS


def xml_server(service: Service) -> Server[Any]:
    async def on_list_tools(_context: object, _params: object) -> HandlerResult:
        return types.ListToolsResult.model_validate({"tools": service.list_tools()})

    async def on_call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> HandlerResult:
        async with progress_notifications(context) as on_progress:
            result = await service.call_tool(
                params.name, params.arguments or {}, is_reply=True, on_progress=on_progress
            )
        return {**result, "resultType": "complete"}

    listing = service.store.listing
    server: Server[Any] = Server(
        "oxml-mcp",
        version=__version__,
        instructions=_instructions(service, listing.certain_names() if listing else []),
        # No argument is mirrored in a header, so the SDK need not list the tools for each call.
        get_tool_input_schema=lambda _name: None,
    )
    server.middleware.clear()  # the SDK's tracing, which costs time on every call
    server.middleware.append(_refuse_cursors)
    server.add_request_handler("tools/list", types.PaginatedRequestParams, on_list_tools)
    server.add_request_handler("tools/call", types.CallToolRequestParams, on_call_tool)
    if listing:
        _add_listed_files(server, service, listing)
    return server


def _instructions(service: Service, names: list[str]) -> str:
    keeps, saves = service.handles is not None, service.saver is not None
    return instructions(keeps_documents=keeps, saves=saves, names=names)


@asynccontextmanager
async def progress_notifications(
    context: ServerRequestContext[Any],
) -> AsyncIterator[OnProgress | None]:
    """Tells a client that asked how much has been read. A slow client never holds up the call."""
    token = context.meta.get("progress_token") if context.meta else None
    if token is None:
        yield None
        return
    latest, has_news = Progress(), asyncio.Event()

    def on_progress(progress: Progress) -> None:
        nonlocal latest
        if progress.size > latest.size:  # a call that is run again starts from nothing
            latest = progress
            has_news.set()

    async def notify() -> None:
        while await has_news.wait():
            has_news.clear()
            if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                await context.session.report_progress(latest.size, None, str(latest))
            else:  # a session's replies are plain JSON, so these go on its own stream
                await context.session.send_progress_notification(
                    token, latest.size, None, str(latest)
                )
            await asyncio.sleep(_PROGRESS_SECONDS)

    notifier = asyncio.create_task(notify())
    try:
        yield on_progress
    finally:
        notifier.cancel()


async def _refuse_cursors(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
    """These lists have one page, so no cursor is ours."""
    if ctx.method in _ONE_PAGE_LISTS and ctx.params and ctx.params.get("cursor"):
        raise _invalid_cursor()
    return await call_next(ctx)


def _add_listed_files(server: Server[Any], service: Service, listing: Listing) -> None:
    async def name_current_files(
        ctx: ServerRequestContext[Any], call_next: CallNext
    ) -> HandlerResult:
        if ctx.method in ("initialize", "server/discover"):
            names = await asyncio.to_thread(listing.certain_names)
            server.instructions = _instructions(service, names)
            if len(names) >= _MANY_FILES:
                service.pool.prepare_helper()
        return await call_next(ctx)

    async def on_list(_context: object, params: types.PaginatedRequestParams) -> HandlerResult:
        after = _name_in(params.cursor) if params.cursor else ""
        names = await asyncio.to_thread(
            lambda: list(islice(listing.names(after), _RESOURCES_PER_PAGE + 1))
        )
        page = names[:_RESOURCES_PER_PAGE]
        return types.ListResourcesResult(
            resources=[_resource(name) for name in page],
            next_cursor=_cursor(page[-1]) if len(names) > len(page) else None,
        )

    async def on_list_templates(_context: object, _params: object) -> HandlerResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def on_read(
        context: ServerRequestContext[Any], params: types.ReadResourceRequestParams
    ) -> HandlerResult:
        name = unquote(params.uri.removeprefix(_RESOURCE_PREFIX))
        is_ours = params.uri.startswith(_RESOURCE_PREFIX)
        if not is_ours or not await asyncio.to_thread(listing.has, name):
            is_modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
            raise MCPError(
                code=types.INVALID_PARAMS if is_modern else _RESOURCE_NOT_FOUND,
                message="No listed file has this URI. resources/list gives them.",
                data={"uri": params.uri},
            )
        result = await service.call_tool("xml_inspect", {"document": name})
        summary = result["content"][0]["text"]
        if result["isError"]:
            raise MCPError(code=types.INTERNAL_ERROR, message=summary)
        return types.ReadResourceResult(
            contents=[
                types.TextResourceContents(uri=params.uri, mime_type="text/plain", text=summary)
            ]
        )

    server.middleware.append(name_current_files)
    server.add_request_handler("resources/list", types.PaginatedRequestParams, on_list)
    server.add_request_handler(
        "resources/templates/list", types.PaginatedRequestParams, on_list_templates
    )
    server.add_request_handler("resources/read", types.ReadResourceRequestParams, on_read)


def _cursor(last_name: str) -> str:
    """A name keeps its place when files come and go. The checksum tells our cursors from others."""
    quoted = quote(last_name, errors="replace")
    return f"{zlib.crc32(quoted.encode()):08x}:{quoted}"


def _name_in(cursor: str) -> str:
    name = unquote(cursor.partition(":")[2])
    if cursor != _cursor(name):
        raise _invalid_cursor()
    return name


def _invalid_cursor() -> MCPError:
    message = "The cursor is not one that this server gave. List again without it."
    return MCPError(code=types.INVALID_PARAMS, message=message)


def _resource(name: str) -> types.Resource:
    return types.Resource(
        uri=_RESOURCE_PREFIX + quote(name),
        name=name,
        description="An XML file's summary. Pass its name to any tool as `document`.",
        mime_type="text/plain",
    )
