"""XML to JSON and back, without a schema."""

from oxml_mcp.json_mapping.from_json import json_to_xml
from oxml_mcp.json_mapping.matches import NodeConverter
from oxml_mcp.json_mapping.to_json import xml_to_json

__all__ = ["NodeConverter", "json_to_xml", "xml_to_json"]
