"""Reads the texts of nodes without making the nodes, or atomic values, first."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, repeat
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast import shortcuts
from oxml_mcp.xpath.fast.analysis import simplified
from oxml_mcp.xpath.fast.indexes import child_texts, nests
from oxml_mcp.xpath.fast.lists import element_name, findable_name, string_values
from oxml_mcp.xpath.fast.paths import PathCompiler
from oxml_mcp.xpath.fast.predicates import CONTEXT_NODE
from oxml_mcp.xpath.syntax import (
    SPARE_SLOTS,
    Memo,
    Path,
    Step,
    Syntax,
    Variable,
)
from oxml_mcp.xpath.values.atomic import Atomic, Untyped
from oxml_mcp.xpath.values.items import Item, Items

#: Work on whole columns pays for its fixed cost from this many items on.
MANY = 48


class TextCompiler(PathCompiler):
    def is_text(self, node: Syntax) -> bool:
        return node.type.kind == "node" and (node.type.untyped or self.dialect.converts)

    def texts(self, node: Syntax) -> Evaluate[list[str]]:
        """The string values of nodes."""
        if isinstance(node, Memo):
            return self.memoized(node.inputs, self.texts(node.operand))
        if parts := self.rebased(node):
            start, onward = parts[0], self.texts(parts[1])
            return lambda item, frame: onward(start(item, frame), frame)
        if not node.type.many:
            one = self.text(node, "", None)
            return lambda item, frame: [] if (text := one(item, frame)) is None else [text]
        steps = simplified(node.steps) if isinstance(node, Path) else []
        name = steps and shortcuts.attribute_name(Path(CONTEXT_NODE, (steps[-1],)))
        if name and isinstance(node, Path) and (steps[1:] or node.source.type.order == "document"):
            before = replace(node, steps=tuple(steps[:-1])) if steps[1:] else node.source
            owners = self.compile(before, "items")
            return lambda item, frame: _attribute_texts(owners(item, frame), name)
        if (
            len(steps) > 1
            and steps[-2].axis == "descendant"
            and (column := self._column(node, steps))
        ):
            return column
        nodes = self.compile(node, "items")
        return lambda item, frame: string_values(nodes(item, frame))

    def _column(self, path: Any, steps: list[Step]) -> Evaluate[list[str]] | None:
        """For `//record/field`."""
        *before, last = steps
        tag = last.axis == "child" and not last.predicates and findable_name(last.test)
        if not (tag and (parent_tag := element_name(before[-1].test))):
            return None
        parents_of = self.compile(replace(path, steps=tuple(before)), "items")
        slot = next(SPARE_SLOTS)
        children = self.compile(
            Path(Variable(slot, before[-1].type._replace(many=True)), (last,)), "items"
        )

        def texts(item: Item, frame: Frame) -> list[str]:
            parents = frame.variables[slot] = parents_of(item, frame)
            document = len(parents) >= MANY and frame.context.common_document(parents)
            is_flat = document and not nests(document, parent_tag)
            if is_flat and (found := child_texts(parents, tag, frame.context)):
                return [text for text in found if text is not None]
            return string_values(children(item, frame))

        return texts

    def values(self, node: Syntax) -> Evaluate[Items]:
        if isinstance(node, Memo) or not node.type.untyped:
            return super().values(node)
        texts = self.texts(node)
        return lambda item, frame: list(map(Untyped, texts(item, frame)))

    def item(self, node: Syntax, role: str) -> Evaluate[Item]:
        if not (isinstance(node, Path) and node.type.many):
            return super().item(node, role)
        nodes, choose = self.ordered(node), self.chooser(node, role)
        if self._ignores_later_nodes:
            return lambda item, frame: next(iter(nodes(item, frame)), None)

        def one(item: Item, frame: Frame) -> Item:
            found = iter(nodes(item, frame))
            first, second = next(found, None), next(found, None)
            return first if second is None else choose(chain((first, second), found), frame)

        return one

    def text(self, node: Syntax, role: str, default: str | None) -> Evaluate[Any]:
        if isinstance(node, Memo):
            return self.memoized(node.inputs, self.text(node.operand, role, default))
        if parts := self.rebased(node):
            start, onward = parts[0], self.text(parts[1], role, default)
            return lambda item, frame: onward(start(item, frame), frame)
        choose = None if self._ignores_later_nodes else self.chooser(node, role)
        return shortcuts.text(node, default, choose) or super().text(node, role, default)

    def string(self, node: Syntax, default: str | None = "") -> Evaluate[Any]:
        if not self.is_text(node):
            return super().string(node, default)
        if not node.type.many:
            return self.text(node, "", default)
        texts = self.texts(node)

        def text(item: Item, frame: Frame) -> str | None:
            found = texts(item, frame)
            return found[0] if len(found) == 1 else frame.joined(found, " ") if found else default

        return text

    def atomic(self, node: Syntax, role: str) -> Evaluate[Atomic]:
        if not node.type.untyped:
            return super().atomic(node, role)
        one = self.text(node, role, None)
        return lambda item, frame: None if (text := one(item, frame)) is None else Untyped(text)

    def operand(self, node: Syntax, role: str) -> Evaluate[Atomic]:
        if isinstance(node, Memo):
            return self.memoized(node.inputs, self.operand(node.operand, role))
        if not self.is_text(node):
            return super().operand(node, role)
        one, read, convert = (
            self.text(node, role, None),
            self.dialect.read_number,
            self.dialect.operand,
        )

        def number(item: Item, frame: Frame) -> Atomic:
            if (text := one(item, frame)) is None:
                return None
            found = read(text)
            return found if found == found else convert(Untyped(text), frame.context.notes)

        return number

    @property
    def _ignores_later_nodes(self) -> bool:
        return self.dialect.takes_first and not self.dialect.is_auto


def _attribute_texts(owners: Items, name: str) -> list[str]:
    try:
        texts = list(map(Element.get, owners, repeat(name)))
    except TypeError:  # some are attributes or texts
        return _attribute_texts([each for each in owners if isinstance(each, Element)], name)
    return [text for text in texts if text is not None] if None in texts else texts  # type: ignore[return-value]
