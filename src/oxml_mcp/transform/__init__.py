"""XML to JSON and back, and the hooks that do it to a tool's arguments and results."""

from oxml_mcp.transform.from_json import json_to_xml
from oxml_mcp.transform.hooks import (
    ChainEntry,
    Failed,
    Modified,
    Unchanged,
    run_chain,
    run_step,
    transform_arguments,
    transform_result,
)
from oxml_mcp.transform.matches import NodeConverter
from oxml_mcp.transform.to_json import xml_to_json

__all__ = [
    "ChainEntry",
    "Failed",
    "Modified",
    "NodeConverter",
    "Unchanged",
    "json_to_xml",
    "run_chain",
    "run_step",
    "transform_arguments",
    "transform_result",
    "xml_to_json",
]
