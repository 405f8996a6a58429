"""The six tools: JSON in, JSON out, the same on every host."""

from oxml_mcp.tools.dispatch import call_tool, error_result, list_tools
from oxml_mcp.tools.host import DocumentStore, Host
from oxml_mcp.tools.instructions import instructions

__all__ = ["DocumentStore", "Host", "call_tool", "error_result", "instructions", "list_tools"]
