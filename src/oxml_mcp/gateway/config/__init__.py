"""The gateway's YAML file. What is wrong in it is refused at start-up, with its place."""

from oxml_mcp.gateway.config.reader import read_config
from oxml_mcp.gateway.config.settings import (
    CommandAddress,
    Config,
    Endpoint,
    HttpStep,
    Pipeline,
    SoapTool,
    TransformStep,
    UpstreamConfig,
    UrlAddress,
)
from oxml_mcp.gateway.config.yaml_fields import ConfigError

__all__ = [
    "CommandAddress",
    "Config",
    "ConfigError",
    "Endpoint",
    "HttpStep",
    "Pipeline",
    "SoapTool",
    "TransformStep",
    "UpstreamConfig",
    "UrlAddress",
    "read_config",
]
