"""The gateway on the SDK's server, from connecting the upstreams to closing them."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any

import anyio
import mcp_types as types
from mcp.server.context import HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server

from oxml_mcp.errors import OxmlError
from oxml_mcp.gateway.calls import Gateway
from oxml_mcp.gateway.catalogue import Catalogue
from oxml_mcp.gateway.config import Config
from oxml_mcp.gateway.http_client import HttpClient
from oxml_mcp.gateway.soap_client import SoapClient
from oxml_mcp.gateway.upstream import Upstream
from oxml_mcp.json_text import decode_json
from oxml_mcp.native.server.exact_numbers import EXACT_ARGUMENTS
from oxml_mcp.native.server.handlers import xml_server
from oxml_mcp.native.server.service import Service
from oxml_mcp.tools.declaration import Json


@asynccontextmanager
async def open_gateway(
    config: Config, transport: str, service: Service
) -> AsyncIterator[Server[Any]]:
    # The SDK's client logs messages and addresses. Upstream reports each failure without them.
    for name in ("mcp.client", "client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    has_documents = config.offload_over_bytes is not None or service.store.listing is not None
    try:
        async with (
            aclosing(HttpClient(service)) as http,
            anyio.create_task_group() as connections,
        ):
            soap = SoapClient(config, http, service)
            connections.start_soon(soap.load_schemas)
            upstreams = [Upstream(upstream, connections) for upstream in config.upstreams]
            catalogue = Catalogue(config, upstreams, service.list_tools() if has_documents else [])
            await catalogue.open()
            server = xml_server(service)
            if not has_documents:
                server.instructions = None
            gateway = Gateway(config, catalogue, http, soap, service)
            _serve_tools(server, catalogue, gateway, transport)
            yield server
            connections.cancel_scope.cancel()
    except ExceptionGroup as group:
        raise group.exceptions[0] from None  # a connection's task raises nothing of its own


def _serve_tools(
    server: Server[Any], catalogue: Catalogue, gateway: Gateway, transport: str
) -> None:
    async def on_list_tools(_context: object, _params: object) -> HandlerResult:
        return types.ListToolsResult.model_validate({"tools": await catalogue.listings()})

    async def on_call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> HandlerResult:
        request = {"request_id": context.request_id, "transport": transport}
        result = await gateway.call_tool(params.name, _exact_arguments(params), request)
        return {**result, "resultType": "complete"}

    # With this, the SDK checks `Mcp-Param-*` headers against the arguments that they mirror.
    server.get_tool_input_schema = catalogue.input_schema
    server.add_request_handler("tools/list", types.PaginatedRequestParams, on_list_tools)
    server.add_request_handler("tools/call", types.CallToolRequestParams, on_call_tool)


def _exact_arguments(params: types.CallToolRequestParams) -> Json:
    """The arguments with their numbers exact. The SDK has rounded them to doubles."""
    arguments, meta = params.arguments or {}, dict(params.meta or {})
    with suppress(ValueError, OxmlError):
        exact: Json = decode_json(str(meta.get(EXACT_ARGUMENTS, "")))
        if exact == arguments:  # a client cannot slip in others than those that were checked
            return exact
    return arguments
