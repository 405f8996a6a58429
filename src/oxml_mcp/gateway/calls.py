"""One tool call: the chain, the backend, the chain again, and the offload."""

from __future__ import annotations

from typing import Any

from oxml_mcp.errors import OxmlError, TransformError
from oxml_mcp.gateway.catalogue import BuiltIn, Catalogue, Forwarded
from oxml_mcp.gateway.chain import CallChain
from oxml_mcp.gateway.config import Config, Pipeline, SoapTool
from oxml_mcp.gateway.delivery import MAY_HAVE_TAKEN_EFFECT, was_sent
from oxml_mcp.gateway.http_client import HttpClient
from oxml_mcp.gateway.jobs.input_schema import check_input
from oxml_mcp.gateway.jobs.offload import offload
from oxml_mcp.gateway.pipeline import run_pipeline
from oxml_mcp.gateway.results import as_valid_result, result_of, synchronize, with_hint
from oxml_mcp.gateway.secrets import HIDDEN_HINT
from oxml_mcp.gateway.soap_client import SoapClient
from oxml_mcp.json_mapping.values import check_depth, encode_sendable
from oxml_mcp.limits import NATIVE, check_output_size, utf8_size
from oxml_mcp.native.server.service import Service
from oxml_mcp.tools import error_result
from oxml_mcp.tools.declaration import Json
from oxml_mcp.tools.wording import FOR_MODELS

_LONGEST_ERROR = 9_000  # with our notes, under the 10,000 characters at which clients cut


class Gateway:
    def __init__(
        self,
        config: Config,
        catalogue: Catalogue,
        http: HttpClient,
        soap: SoapClient,
        service: Service,
    ) -> None:
        self._config = config
        self._catalogue = catalogue
        self._http = http
        self._soap = soap
        self._service = service

    async def call_tool(self, name: str, arguments: Json, request: Json) -> Json:
        """An MCP tool result as JSON values. `request` is what pipeline steps see as `context`."""
        chain = CallChain(self._config, name, self._service)
        was_sent.set(False)
        try:
            route = await self._catalogue.find(name)
            if isinstance(route, BuiltIn):
                return await self._service.call_tool(name, arguments)
            check_depth(arguments)
            encode_sendable(arguments, "An argument")
            if isinstance(route, Pipeline):
                result = await self._call_pipeline(route, arguments, request, chain)
                result = self._without_secrets(result, route.listing)
            elif isinstance(route, SoapTool):
                result = await self._call_soap(route, arguments, chain)
            else:
                result = await self._call_upstream(route, arguments, chain)
                result = self._without_secrets(result, route.listing)
            result = await self._within_limits(result, chain)
        except OxmlError as error:
            result = self._error_result(error.message(FOR_MODELS))
        return chain.with_failures(result)

    def _error_result(self, message: str) -> Json:
        hidden = self._config.secrets.hide(message)  # before it is cut, perhaps within a secret
        text = hidden[:_LONGEST_ERROR] + ("…" if len(hidden) > _LONGEST_ERROR else "")
        if was_sent.get():
            text = f"{MAY_HAVE_TAKEN_EFFECT} {text}"
        return error_result(text if hidden == message else f"{text}\nHint: {HIDDEN_HINT}")

    def _without_secrets(self, result: Json, listing: Json) -> Json:
        hidden = self._config.secrets.hide(result)
        return result if hidden == result else with_hint(hidden, HIDDEN_HINT, listing)

    async def _call_upstream(self, route: Forwarded, arguments: Json, chain: CallChain) -> Json:
        arguments = await chain.run("arguments", arguments, _as_object)
        result = await route.upstream.call_tool(route.own_name, arguments)
        return await _convert_result(result, route.listing, chain)

    async def _call_soap(self, tool: SoapTool, arguments: Json, chain: CallChain) -> Json:
        arguments = await chain.run("arguments", arguments, _as_object)
        return await _convert_result(await self._soap.call(tool, arguments), tool.listing, chain)

    async def _call_pipeline(
        self, pipeline: Pipeline, arguments: Json, request: Json, chain: CallChain
    ) -> Json:
        schema = pipeline.listing["inputSchema"]
        if schema != {"type": "object", "properties": {}}:
            await self._service.run(check_input, schema, arguments)
        arguments = await chain.run("arguments", arguments, lambda any_value: any_value)
        value = await run_pipeline(pipeline, arguments, request, self._http, self._service)
        return await _convert_result(result_of(value), pipeline.listing, chain)

    async def _within_limits(self, result: Json, chain: CallChain) -> Json:
        over_bytes = self._config.offload_over_bytes
        size = _size(result)
        if over_bytes is not None and size > over_bytes:
            try:
                result, failures = await self._service.run(offload, result, over_bytes)
            except OxmlError as error:
                failures = [error.message(FOR_MODELS)]
            for message in failures:
                chain.record_failure("offload", "result", message)
            size = _size(result)
        check_output_size(size, NATIVE)
        return result


async def _convert_result(result: Json, listing: Json, chain: CallChain) -> Json:
    converted = await chain.run("result", result, as_valid_result)
    return result if converted is result else synchronize(result, converted, listing)


def _as_object(arguments: Any) -> Json:
    if not isinstance(arguments, dict):
        raise TransformError("This tool's arguments must stay an object. Set `pointer`.")
    return arguments


def _size(result: Json) -> int:
    return utf8_size(encode_sendable(result, "The result"))
