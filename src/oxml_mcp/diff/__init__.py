"""Compares two documents by meaning: layout, prefixes and spelling are no difference."""

from oxml_mcp.diff.report import Change, headline
from oxml_mcp.diff.result import Result, compare

__all__ = ["Change", "Result", "compare", "headline"]
