"""The six tools, and the listed files as resources, on the SDK's low-level server."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote, unquote

import mcp_types as types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from oxml_mcp.native.server.service import Service
from oxml_mcp.tools import instructions, list_tools
from oxml_mcp.version import __version__

_RESOURCE_PREFIX = "oxml://documents/"
_RESOURCES_PER_PAGE = 500
_RESOURCE_NOT_FOUND = -32002  # until 2026-07-28, which uses INVALID_PARAMS


def xml_server(service: Service) -> Server[Any]:
    async def on_list_tools(_context: object, _params: object) -> HandlerResult:
        return types.ListToolsResult.model_validate({"tools": list_tools()})

    async def on_call_tool(_context: object, params: types.CallToolRequestParams) -> HandlerResult:
        result = await service.call_tool(params.name, params.arguments or {}, is_reply=True)
        return {**result, "resultType": "complete"}

    server: Server[Any] = Server(
        "oxml-mcp",
        version=__version__,
        instructions=_instructions(service),
        # No argument is mirrored in a header, so the SDK need not list the tools for each call.
        get_tool_input_schema=lambda _name: None,
    )
    server.middleware.clear()  # the SDK's tracing, which costs time on every call
    server.add_request_handler("tools/list", types.PaginatedRequestParams, on_list_tools)
    server.add_request_handler("tools/call", types.CallToolRequestParams, on_call_tool)
    if service.keeper.listing:
        _add_listed_files(server, service)
    return server


def _instructions(service: Service) -> str:
    listing = service.keeper.listing
    return instructions(
        keeps_documents=service.handles is not None, names=list(listing.files) if listing else ()
    )


def _add_listed_files(server: Server[Any], service: Service) -> None:
    async def name_current_files(
        ctx: ServerRequestContext[Any], call_next: CallNext
    ) -> HandlerResult:
        if ctx.method in ("initialize", "server/discover"):
            await service.keeper.names()
            server.instructions = _instructions(service)
        return await call_next(ctx)

    async def on_list(_context: object, params: types.PaginatedRequestParams) -> HandlerResult:
        # A cursor is the last name given, which keeps its place when files come and go.
        names = [name for name in await service.keeper.names() if name > (params.cursor or "")]
        page = names[:_RESOURCES_PER_PAGE]
        return types.ListResourcesResult(
            resources=[_resource(name) for name in page],
            next_cursor=page[-1] if len(names) > len(page) else None,
        )

    async def on_list_templates(_context: object, _params: object) -> HandlerResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def on_read(
        context: ServerRequestContext[Any], params: types.ReadResourceRequestParams
    ) -> HandlerResult:
        name = unquote(params.uri.removeprefix(_RESOURCE_PREFIX))
        if not params.uri.startswith(_RESOURCE_PREFIX) or name not in await service.keeper.names():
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


def _resource(name: str) -> types.Resource:
    return types.Resource(
        uri=_RESOURCE_PREFIX + quote(name),
        name=name,
        description="An XML file's summary. Pass its name to any tool as `document`.",
        mime_type="text/plain",
    )
