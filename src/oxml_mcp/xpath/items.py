"""The earlier interface, until its callers have moved to `XPath`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from oxml_mcp.document.nodes import Node
from oxml_mcp.document.tree import Document
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.xpath.static_context import StaticContext


@dataclass(frozen=True)
class Foreign:
    document: Document
    node: Node


class CompiledXPath:
    def __init__(
        self,
        expression: str,
        namespaces: Mapping[str, str] | None = None,
        version: str = "auto",
        limits: Limits = NATIVE,
    ) -> None:
        from oxml_mcp.xpath import XPath

        self.xpath = XPath(expression, StaticContext(namespaces or {}, version, limits=limits))
        self.version, self.names = self.xpath.version, self.xpath.names

    def evaluate(self, document: Document) -> Sequence[Any]:
        from oxml_mcp.xpath import DynamicContext, is_node

        context = DynamicContext([document])
        items = self.xpath.evaluate(context)
        self._non_number = context.notes.non_number
        return [
            self.xpath.to_text(item)
            if not is_node(item)
            else item
            if context.document_of(item) is document
            else Foreign(context.document_of(item), item)
            for item in items
        ]

    def first_non_number(self, document: Document) -> str | None:
        return self._non_number


compile_xpath = CompiledXPath
