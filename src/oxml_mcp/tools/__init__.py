"""The tools: JSON in, JSON out, the same on every host."""

from oxml_mcp.tools.dispatch import call_tool, error_result, list_tools
from oxml_mcp.tools.host import Host
from oxml_mcp.tools.instructions import instructions

__all__ = ["Host", "call_tool", "error_result", "instructions", "list_tools"]
