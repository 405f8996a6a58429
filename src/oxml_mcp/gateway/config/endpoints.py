"""The fields that an `http` step and a `soap` entry share."""

from __future__ import annotations

from collections.abc import Mapping

from oxml_mcp.gateway.config.addresses import URL_FIELDS, Environment, read_url_address
from oxml_mcp.gateway.config.settings import Endpoint
from oxml_mcp.gateway.config.yaml_fields import Field
from oxml_mcp.limits import NATIVE

ENDPOINT_FIELDS = (*URL_FIELDS, "timeout_ms", "max_response_bytes")
_TIMEOUT_MS = 30_000


def read_endpoint(fields: Mapping[str, Field], environment: Environment) -> Endpoint:
    size = fields.get("max_response_bytes")
    return Endpoint(
        read_url_address(fields, environment),
        read_timeout(fields),
        NATIVE.inline_bytes if size is None else size.integer(),
    )


def read_timeout(fields: Mapping[str, Field]) -> int:
    return fields["timeout_ms"].integer() if "timeout_ms" in fields else _TIMEOUT_MS
