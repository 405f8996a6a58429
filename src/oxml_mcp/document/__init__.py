"""The one XML reader, its tree, source positions, and writing XML."""

from oxml_mcp.document.reader import parse, read_as_written
from oxml_mcp.document.source import refuse_leading_space
from oxml_mcp.document.tree import Document

__all__ = ["Document", "parse", "read_as_written", "refuse_leading_space"]
