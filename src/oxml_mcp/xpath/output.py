"""Where the push form of an expression writes: into a tree, or else into a sequence."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeAlias

from oxml_mcp.document.builder import Builder, Problem
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.atomic import TYPE_NAMES
from oxml_mcp.xpath.values.items import NODES, Array, Item, Items, describe, flatten


class Output(Builder):
    #: XQuery's error codes. "function" is for a map or a function as the content of a node.
    codes: ClassVar[Mapping[str, str]] = {
        "late": "XQTY0024",
        "in document": "XPTY0004",
        "duplicate": "XQDY0025",
        "conflict": "XQDY0102",
        "default namespace": "XQDY0102",
        "function": "XQTY0105",
    }

    def __init__(self, frame: Frame, base_uri: str | None = None) -> None:
        self.context, self.environment = frame.context, frame.environment
        self._frame = frame
        Builder.__init__(self, self.context.budget(self.environment.limits), base_uri)

    def add(self, items: Items) -> None:
        """Into a node, nodes are copied and values become text. A sequence takes them as such."""
        if self._node is None:
            self._frame.extend(self.items, items)
            return
        for item in items:
            cls = type(item)
            if cls in NODES:
                document, keeps = self.context.document_of(item), self.environment.keeps_namespaces
                self.copy(document, item, keeps_namespaces=keeps)
            elif cls in TYPE_NAMES:
                self.value(item if cls is str else self.environment.dialect.format_atomic(item))
            elif cls is Array:
                self.add(list(flatten([item])))
            else:
                raise Fault(self.codes["function"], f"{describe(item)} cannot go into a node")

    def error(self, problem: Problem, cause: str) -> Exception:
        return Fault(self.codes[problem], cause)


#: The push form of a compiled expression. It returns None, or a call in tail position to be made.
Push: TypeAlias = Callable[[Item, Frame, Output], Any]
