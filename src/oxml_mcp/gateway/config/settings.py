"""A config once it has been read and checked. A `place` is `file:line:column`."""

from __future__ import annotations

import ssl
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from oxml_mcp.gateway.secrets import Secrets
from oxml_mcp.gateway.soap.contract import Contract
from oxml_mcp.gateway.soap.operations import FixedHeaders, Operation
from oxml_mcp.transform import ChainEntry


@dataclass(frozen=True)
class UrlAddress:
    url: str
    headers: Mapping[str, str] = field(repr=False)
    #: None to trust the system's authorities and show no certificate.
    tls: ssl.SSLContext | None = None
    proxy: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Endpoint:
    address: UrlAddress
    timeout_ms: int
    max_response_bytes: int


@dataclass(frozen=True)
class CommandAddress:
    command: Sequence[str]
    env: Mapping[str, str] = field(repr=False)


@dataclass(frozen=True)
class UpstreamConfig:
    name: str
    place: str
    address: CommandAddress | UrlAddress
    prefix: str
    timeout_ms: int


@dataclass(frozen=True)
class HttpStep:
    id: str
    endpoint: Endpoint
    method: str
    #: A pointer into the context, or None to send the arguments.
    body: str | None
    expected_status_codes: Collection[int]

    @property
    def sends_query(self) -> bool:
        return self.body is None and self.method in ("GET", "DELETE")


@dataclass(frozen=True)
class TransformStep:
    id: str
    config: Mapping[str, Any]


Step: TypeAlias = HttpStep | TransformStep


@dataclass(frozen=True)
class Pipeline:
    """A tool that the config defines."""

    name: str
    place: str
    #: Its entry in `tools/list`.
    listing: dict[str, Any]
    steps: Sequence[Step]
    #: A pointer into the last step's output.
    result: str


@dataclass(frozen=True)
class SoapTool:
    """An operation of a WSDL."""

    name: str
    place: str
    listing: dict[str, Any]
    #: The mapping's key for each argument that is published under another name.
    keys: Mapping[str, str]
    endpoint: Endpoint
    contract: Contract = field(repr=False)
    operation: Operation
    headers: FixedHeaders


@dataclass(frozen=True)
class Config:
    chain: Sequence[ChainEntry]
    #: The place of each tool name in the chain, to check once the upstreams have answered.
    named_tools: Mapping[str, str]
    upstreams: Sequence[UpstreamConfig]
    pipelines: Sequence[Pipeline]
    soap_tools: Sequence[SoapTool]
    offload_over_bytes: int | None
    secrets: Secrets
    #: For the operator, each with its place.
    warnings: Sequence[str]
