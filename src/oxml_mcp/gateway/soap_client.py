"""One call of a SOAP tool: a worker writes the request, and a worker reads the reply."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import anyio
import httpx2

from oxml_mcp.errors import OxmlError
from oxml_mcp.gateway.config import Config, SoapTool
from oxml_mcp.gateway.http_client import HttpClient, headers_for
from oxml_mcp.gateway.soap.contract import Contract, with_schema
from oxml_mcp.native.server.service import Service
from oxml_mcp.tools.declaration import Json

T = TypeVar("T")


class SoapClient:
    def __init__(self, config: Config, http: HttpClient, service: Service) -> None:
        self._config = config
        self._http = http
        self._service = service
        self._loaded = {tool.contract: anyio.Event() for tool in config.soap_tools}

    async def load_schemas(self) -> None:
        """A large WSDL takes a worker seconds, which are best spent before the first call."""
        for contract, loaded in self._loaded.items():
            with suppress(OxmlError):  # a call will meet it again, and report it
                await self._service.run(with_schema, contract, None)
            loaded.set()

    async def call(self, tool: SoapTool, arguments: Json) -> Json:
        # These import xmlschema, which a gateway without SOAP should not wait for.
        from oxml_mcp.gateway.soap.replies import ReplySettings, read_reply
        from oxml_mcp.gateway.soap.requests import write_request

        operation, endpoint = tool.operation, tool.endpoint
        envelope = await self._run(
            tool.contract, write_request, operation, tool.headers, tool.keys, arguments
        )
        headers = headers_for(endpoint, operation.http_headers)
        request = httpx2.Request("POST", endpoint.address.url, headers=headers, content=envelope)
        output = await self._http.exchange(tool.name, endpoint, request)
        settings = ReplySettings(
            tool.listing["outputSchema"], self._config.secrets, self._config.offload_over_bytes
        )
        return await self._run(tool.contract, read_reply, operation, settings, output)

    async def _run(self, contract: Contract, job: Callable[..., T], *arguments: object) -> T:
        """The texts may be megabytes, so they go only to a worker that lacks them."""
        await self._loaded[contract].wait()
        result: T | None = await self._service.run(with_schema, contract.digest, job, *arguments)
        if result is None:
            result = await self._service.run(with_schema, contract, job, *arguments)
        assert result is not None
        return result
