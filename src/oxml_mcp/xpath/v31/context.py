"""What an expression is evaluated in: the run that all of it shares, and each part's focus."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from xml.etree.ElementTree import Element

from elementpath.xpath31 import XPath31Parser

from oxml_mcp.document.nodes import Node
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import LimitError
from oxml_mcp.limits import Limits, spell_size
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.values.items import NODES, Item, Items, describe


@dataclass(slots=True)
class Run:
    """One evaluation on one document."""

    document: Document
    limits: Limits
    parser: XPath31Parser
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    #: For each tree node that the expression built, the number of its document and the document.
    built: dict[Element, tuple[int, Document]] = field(default_factory=dict)
    #: What the fast paths keep between turns of a loop, by the `id` of their token.
    kept: dict[int, Any] = field(default_factory=dict)
    call_depth: int = 0
    first_non_number: str | None = None

    def adopt(self, document: Document) -> Element:
        """Makes the nodes of a new document usable in this run, and returns its document node."""
        self.built.update(dict.fromkeys(document.tree_nodes, (len(self.built) + 1, document)))
        self.check_items(len(self.built))
        return document.top

    def document_of(self, node: Node) -> Document:
        return self._origin(node)[1] if self.built else self.document

    def order_key(self, node: Node) -> tuple[int, int, int, int | str]:
        number, document = self._origin(node)
        return number, *document.order_key(node)

    def in_document_order(self, nodes: Iterable[Node]) -> list[Node]:
        """Also drops duplicates."""
        distinct = list(dict.fromkeys(nodes))
        if len(distinct) > 1:
            distinct.sort(key=self.order_key if self.built else self.document.order_key)
        return distinct

    def check_items(self, count: int) -> None:
        """Called before a sequence grows to this length."""
        if count > self.limits.range_items:
            raise LimitError(
                f"A range or sequence has more than {self.limits.range_items:,} items, the limit."
            )

    def check_text(self, length: int) -> None:
        """Called before a string of this length is made."""
        if length > self.limits.output_bytes:
            raise LimitError(
                "The expression builds a string longer than the output limit of "
                f"{spell_size(self.limits.output_bytes)}."
            )

    def concatenated(self, parts: Iterable[Items]) -> list[Item]:
        items: list[Item] = []
        for part in parts:
            self.check_items(len(items) + len(part))
            items += part
        return items

    def joined(self, texts: list[str], separator: str = "") -> str:
        self.check_text(sum(map(len, texts)) + len(separator) * (len(texts) - 1))
        return separator.join(texts)

    def _origin(self, node: Node) -> tuple[int, Document]:
        return self.built.get(node if isinstance(node, Element) else node.owner, (0, self.document))


@dataclass(slots=True)
class Focus:
    """Never changed, unlike elementpath's context, in which one operand moves another's focus."""

    run: Run
    variables: Mapping[int, Items]
    #: None inside an inline function.
    item: Item
    position: int = 1
    size: int = 1

    def binding(self, values: Mapping[int, Items]) -> Focus:
        return Focus(self.run, {**self.variables, **values}, self.item, self.position, self.size)

    def each(self, items: Items) -> Iterable[Focus]:
        run, variables, size = self.run, self.variables, len(items)
        return (Focus(run, variables, item, place, size) for place, item in enumerate(items, 1))

    def context_item(self) -> Item:
        if self.item is None:
            raise Fault("XPDY0002", "a function has no context item. Start from a parameter")
        return self.item

    def context_node(self) -> Node:
        node: Node = self.context_item()
        if type(node) not in NODES:
            raise Fault("XPTY0020", f"a path starts from a node, not from {describe(node)}")
        return node
