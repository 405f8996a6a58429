"""Runs the steps of a tool that the config defines."""

from __future__ import annotations

from typing import Any

from oxml_mcp.errors import OxmlError
from oxml_mcp.gateway.config import HttpStep, Pipeline
from oxml_mcp.gateway.errors import BackendError
from oxml_mcp.gateway.http_client import HttpClient
from oxml_mcp.gateway.http_step import make_request
from oxml_mcp.gateway.jobs.conversions import apply_step
from oxml_mcp.json_mapping.pointers import read_slot, split_pointer
from oxml_mcp.native.server.service import Service
from oxml_mcp.tools.declaration import Json
from oxml_mcp.tools.wording import FOR_MODELS


async def run_pipeline(
    pipeline: Pipeline, arguments: Any, request: Json, http: HttpClient, service: Service
) -> Any:
    """The value at the pipeline's `result` pointer. `request` is what steps see as `context`."""
    outputs: Json = {}
    for step in pipeline.steps:
        context = {
            "arguments": arguments,
            "tool_name": pipeline.name,
            "steps": outputs,
            "context": request,
        }
        try:
            if isinstance(step, HttpStep):
                output = await http.exchange(
                    (pipeline.name, step.id),
                    step.endpoint,
                    make_request(step, context),
                    step.expected_status_codes,
                )
            else:
                output = await service.run(apply_step, context, step.config)
        except OxmlError as error:
            cause = error.message(FOR_MODELS)
            raise BackendError(f'The step "{step.id}" failed. {cause}') from None
        outputs = {**outputs, step.id: {"output": output}}
    return read_slot(output, split_pointer(pipeline.result))
