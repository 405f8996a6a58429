"""Compares two documents by meaning: layout, prefixes, quotes and escaping do not count."""

from oxml_mcp.diff.report import Change, headline
from oxml_mcp.diff.result import Result, compare

__all__ = ["Change", "Result", "compare", "headline"]
