"""A path from the root to a node, such as `/invoice/line[2]/@currency`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import (
    COMMENT,
    INSTRUCTION,
    Attribute,
    Namespace,
    Node,
    Text,
    children,
    split_instruction,
)
from oxml_mcp.document.tree import Document

NameTest = Callable[[Element | Attribute], str]


class Paths:
    """Numbers each parent's children once, so keep one of these for all the nodes of a call.

    `name_test` gives the test for an element's or attribute's name; by default as it was written.
    Where `document` is a section of a file, `earlier` has each element that is split, with how many
    children of each `sibling_kind` came before the section.
    """

    def __init__(
        self,
        document: Document,
        name_test: NameTest | None = None,
        earlier: Mapping[Element, Mapping[str, int]] | None = None,
    ) -> None:
        self._earlier = earlier or {}
        self._document = document
        self._name_test = name_test or document.names.qualified
        #: A node's place among its siblings of the same kind; 0 for the only one.
        self._places: dict[Element | Text, int] = {}
        #: The latest node's parent, with its path. The next node is often a sibling.
        self._latest: tuple[Element | None, str] = None, ""

    def path(self, node: Node) -> str:
        parent = self._document.parent(node)
        if parent is None:
            return "/"
        if self._latest[0] is not parent:
            steps, inner = [], parent
            for outer in self._document.ancestors(parent):
                steps.append("/" + self._step(inner, outer))
                inner = outer
            self._latest = parent, "".join(reversed(steps))
        return f"{self._latest[1]}/{self._step(node, parent)}"

    def _step(self, node: Node, parent: Element) -> str:
        if isinstance(node, Attribute):
            return "@" + self._name_test(node)
        if isinstance(node, Namespace):
            return f"namespace::{node.prefix or '*[not(name())]'}"
        if node not in self._places:
            self._number_children(parent, with_texts=isinstance(node, Text))
        test = _kind_test(node) or self._name_test(node)  # type: ignore[arg-type]
        return f"{test}[{self._predicate(node, parent)}]" if self._places[node] else test

    def _predicate(self, node: Element | Text, parent: Element) -> str:
        """Tells the node from its siblings of the same kind."""
        return str(self._places[node])

    def _number_children(self, parent: Element, *, with_texts: bool) -> None:
        kinds: dict[str, list[Element | Text]] = defaultdict(list)
        for child in children(parent) if with_texts else parent:
            kinds[sibling_kind(child)].append(child)
        before = self._earlier.get(parent)
        for kind, siblings in kinds.items():
            if before is None or siblings[0] is self._document.root:
                first = 1 if len(siblings) > 1 else 0
            else:
                first = before.get(kind, 0) + 1
            self._places.update(zip(siblings, range(first, first + len(siblings)), strict=True))


def sibling_kind(node: Element | Text) -> str:
    """Siblings of one kind are numbered together."""
    return _kind_test(node) or node.tag  # type: ignore[union-attr]


def _kind_test(node: Element | Text) -> str | None:
    """None for an element."""
    if isinstance(node, Text):
        return "text()"
    if node.tag is INSTRUCTION:
        return f"processing-instruction('{split_instruction(node)[0]}')"
    return "comment()" if node.tag is COMMENT else None
