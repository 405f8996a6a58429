"""A fast path for long lists of edits: `//item[@id = 'a']/price` finds its item in an index."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node, string_value
from oxml_mcp.xpath import DynamicContext, Items, XPath, static_types
from oxml_mcp.xpath.syntax import Comparison, ContextItem, Literal, Path, Root

# An index takes the time of about this many scans.
_SCANS_BEFORE_INDEXING = 8


class Lookup:
    """Only for the paths that `reads_of` accepts."""

    def __init__(self) -> None:
        self._scans: dict[Hashable, int] = defaultdict(int)
        self._indexes: dict[Hashable, dict[str, list[Node]]] = {}

    def evaluate(self, xpath: XPath, context: DynamicContext) -> Items:
        found = self._by_key(xpath, context, context.only) if context.only else None
        return found or xpath.evaluate(context)

    def _by_key(self, xpath: XPath, context: DynamicContext, document: Document) -> Items | None:
        """None unless the first predicate is a key that one element has."""
        path = xpath.tree
        assert isinstance(path, Path) and isinstance(path.source, Root | ContextItem)
        place = next((place for place, step in enumerate(path.steps) if step.predicates), 0)
        step, rest = path.steps[place], path.steps[place + 1 :]
        match step.predicates:
            case (Comparison("=", Path(ContextItem()) as key, Literal(str(value))),):
                candidates = (*path.steps[:place], replace(step, predicates=()))
            case _:
                return None
        name = document, candidates, key
        if (index := self._indexes.get(name)) is None:
            self._scans[name] += 1
            if self._scans[name] <= _SCANS_BEFORE_INDEXING:
                return None
            index = self._indexes[name] = defaultdict(list)
            keys = xpath.with_tree(key)
            for node in xpath.with_tree(replace(path, steps=candidates)).evaluate(context):
                for each in keys.evaluate(context, node):
                    index[string_value(each)].append(node)
        nodes = index.get(value, [])
        if len(nodes) != 1:
            return None
        if not rest:
            return [*nodes]
        onward = Path(ContextItem(static_types.ONE_NODE), rest)
        return xpath.with_tree(onward).evaluate(context, nodes[0])
