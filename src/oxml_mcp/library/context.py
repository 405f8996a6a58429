"""What the library's objects hold, and give to an operation."""

from __future__ import annotations

from oxml_mcp.document import Document
from oxml_mcp.operations import Context, Source


class Parsed:
    """The base of `XmlDocument`, for the modules that take one."""

    def __init__(self, source: Source, context: Context) -> None:
        self._source, self._context = source, context


def tree_of(parsed: Parsed) -> Document:
    if not isinstance(parsed, Parsed) or not parsed._source.tree:
        raise TypeError(f"expected what oxml_mcp.parse() returns, not {type(parsed).__name__}")
    return parsed._source.tree


def for_one_call(context: Context) -> Context:
    """It shares the caches, and starts with no hints."""
    return context.changed(hints=[])
