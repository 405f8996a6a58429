"""The functions that a stylesheet has besides XPath's: its own, XSLT's and EXSLT's."""

from oxml_mcp.xslt.functions import context, documents, exslt, exslt_dates, nodes, properties  # noqa: F401
from oxml_mcp.xslt.functions.registry import find_function, find_public_function

__all__ = ["find_function", "find_public_function"]
