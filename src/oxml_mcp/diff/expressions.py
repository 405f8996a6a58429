"""Evaluates the caller's `ignore` and `keys` in one document."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node, Text, is_element, string_value
from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.query import Request
from oxml_mcp.query.compiling import compile_query
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.xpath import DynamicContext, is_node


class Expressions:
    def __init__(
        self,
        document: Document,
        both: Sequence[Document],
        namespaces: Mapping[str, str],
        limits: Limits,
        ignore: Sequence[str],
        keys: Sequence[str],
    ) -> None:
        self._document = document
        self._context = DynamicContext([document])
        self._both = both
        self._relative = [source for source in keys if not source.lstrip("( ").startswith("/")]
        self._settings = {"ignore": ignore, "keys": keys}
        self._queries = {
            source: compile_query(
                Request(source, namespaces, limits=limits),
                None,
                both,
                at_node=source in self._relative,
            )
            for source in (*ignore, *keys)
        }
        self.xpaths = {source: query.xpath for source, query in self._queries.items()}
        self.ignored = [node for source in ignore for node in self._nodes(source)]
        #: An absolute expression selects the keys themselves, each for the element that holds it.
        self._selected: dict[Element, list[Hashable]] = defaultdict(list)
        for source in keys:
            for node in self._nodes(source) if source not in self._relative else ():
                self._selected[self._holder(node)].append((source, string_value(node)))
        self._keys: dict[Element, Hashable] = {}

    def key(self, element: Element) -> Hashable:
        """The values of all the keys that the element has. None if it has none."""
        if element not in self._keys:
            values = list(self._selected.get(element, ()))
            for source in self._relative:
                xpath = self.xpaths[source]
                texts = map(xpath.to_text, xpath.evaluate(self._context, element))
                values += [(source, text) for text in texts if text]
            self._keys[element] = tuple(values) or None
        return self._keys[element]

    def selects_any(self, source: str) -> bool:
        xpath, context = self.xpaths[source], self._context
        if source not in self._relative:
            return bool(xpath.evaluate(context))
        elements = filter(is_element, self._document.root.iter())
        return any(any(map(xpath.to_text, xpath.evaluate(context, one))) for one in elements)

    def why_unused(self, source: str) -> Hint:
        cause = f"`{truncate(source)}` selects nothing in either document."
        for hint in self._queries[source].hints(self._both, has_result=False):
            if isinstance(hint, Hint) and hint.remedy and "xpath" in hint.remedy.settings:
                settings = dict(hint.remedy.settings)
                corrected = settings.pop("xpath")
                for name, sources in self._settings.items():
                    if source in sources:
                        settings[name] = [corrected if one == source else one for one in sources]
                return Hint(f"{cause} {hint.cause}", Remedy(**settings))
        return Hint(cause)

    def _nodes(self, source: str) -> Sequence[Node]:
        xpath = self.xpaths[source]
        items = xpath.evaluate(self._context)
        for item in items:
            if not is_node(item):
                shown = truncate(xpath.to_text(item))
                raise ArgumentError(f'`{truncate(source)}` must select nodes, not "{shown}".')
        return items

    def _holder(self, key: Node) -> Element:
        parent = self._document.parent(key)
        if isinstance(key, Text) and parent is not None:
            parent = self._document.parent(parent)
        return self._document.top if parent is None else parent
