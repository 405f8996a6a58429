"""What the library's objects hold, and give to an operation."""

from __future__ import annotations

from oxml_mcp.document import Document
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.library.reading import Xml
from oxml_mcp.limits import UNPAGED
from oxml_mcp.operations import Context, Reading, Source
from oxml_mcp.serialization.fragments import write_node


class Parsed(Xml):
    """The base of `XmlDocument`, for the modules that take one."""

    def __init__(self, source: Source, resolver: Resolver, reading: Reading) -> None:
        self._context = context = Context()
        context.resolver, context.reading, context.compacts_from = resolver, reading, 0
        self._tree = context.tree(source)
        self._source = source._replace(tree=self._tree)

    def __str__(self) -> str:
        """The XML as it was written, or the tree as XML if it was read from something else."""
        tree = self._tree
        return tree.text if tree.read_as == "xml" else write_node(tree, tree.top, UNPAGED)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._source.name or self._tree.root.tag}>"

    def __reduce__(self) -> tuple[object, ...]:
        """The text travels with the files that it refers to, and is parsed again on arrival."""
        resolver = self._context.resolver
        found = [(asked, file) for asked, file in self._tree.lookups.items() if file]
        drawn_in = {key: file for asked, file in found for key in (asked.location, file.name)}
        source = self._source._replace(tree=None)
        return type(self), (source, Resolver(drawn_in | resolver.supplied), self._context.reading)


def tree_of(parsed: Parsed) -> Document:
    return parsed._tree


def for_one_call(context: Context) -> Context:
    """It shares the caches, and starts with no hints."""
    return context.changed(hints=[])
