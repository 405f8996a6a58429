"""Picks the fast rule for each node, and compares with sets in place of every pair."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from oxml_mcp.document.nodes import string_value
from oxml_mcp.xpath.compiler.base import Form, guarded
from oxml_mcp.xpath.compiler.operators import any_pair, compares_existence, pair_test
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast import calls, sets, shortcuts, singles
from oxml_mcp.xpath.fast.analysis import as_alternatives
from oxml_mcp.xpath.fast.comparisons import RightSide, mirrored, plain_pairs, right_side, value_test
from oxml_mcp.xpath.fast.looping import LoopCompiler
from oxml_mcp.xpath.fast.predicates import CONTEXT_NODE
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.syntax import (
    Call,
    Comparison,
    Filter,
    IndexLookup,
    Literal,
    Memo,
    Path,
    SetOperation,
    SiblingFilter,
    Syntax,
    ValueComparison,
    Variable,
)
from oxml_mcp.xpath.values.atomic import Untyped
from oxml_mcp.xpath.values.comparing import COMPARISONS
from oxml_mcp.xpath.values.index import FEW
from oxml_mcp.xpath.values.items import Item


class FastCompiler(LoopCompiler):
    def build(self, node: Syntax, form: Form) -> Evaluate[Any]:
        if parts := self.rebased(node):
            start, onward = parts[0], self.compile(parts[1], form)
            return lambda item, frame: onward(start(item, frame), frame)
        if form == "boolean" and (alternatives := as_alternatives(node)):
            return self.compile(alternatives, form)
        if isinstance(node, Path):
            if form == "boolean":
                return shortcuts.exists(node) or self._exists(node)
            return self.adapt(self.path(node), node, "items", form)
        if (
            form == "boolean"
            and isinstance(node, Filter | SetOperation)
            and node.type.kind == "node"
        ):
            return self._exists(node)
        if isinstance(node, Filter):
            return self.adapt(self.filter(node), node, "items", form)
        if isinstance(node, SiblingFilter):
            nodes = self.among_siblings(node, super().build(node, "items"))
            return self.adapt(nodes, node, "items", form)
        if isinstance(node, IndexLookup):
            return self.adapt(self.looked_up(node), node, "items", form)
        if isinstance(node, SetOperation) and sets.operator_of(node) in ("except", "intersect"):
            nodes = sets.difference_or_intersection(self, node, super().build(node, "items"))
            return self.adapt(nodes, node, "items", form)
        if isinstance(node, SetOperation) and (united := sets.union(self, node)):
            return self.adapt(united, node, "items", form)
        found = None
        if isinstance(node, Comparison) and not compares_existence(self, node):
            found = self._comparison(node)
        elif isinstance(node, ValueComparison) and node.symbol in COMPARISONS:
            found = self._one_pair(node)
        elif isinstance(node, Call):
            found = calls.specialized(self, node)
        if found is None:
            return super().build(node, form)
        return self.adapt(found, node, "items" if node.type.many else "single", form)

    def _exists(self, path: Syntax) -> Evaluate[bool]:
        nodes = self.unordered(path)
        return lambda item, frame: next(iter(nodes(item, frame)), None) is not None

    def _comparison(self, node: Comparison) -> Evaluate[bool]:
        if _invariance(node.left) > _invariance(node.right):
            node = mirrored(node)
        left, right = node.left, node.right
        if _invariance(right) and self.is_text(left):
            return self._texts_against(node)
        if not (left.type.many or right.type.many or "item" in (left.type.kind, right.type.kind)):
            return self._one_pair(node)
        test, lefts, rights = pair_test(self, node), self.values(left), self.values(right)
        prepared = right_side(self, node) if _invariance(right) else None

        def holds(item: Item, frame: Frame) -> bool:
            values, notes = lefts(item, frame), frame.context.notes
            if prepared:
                side = prepared(item, frame)
            elif min(len(values), len(others := rights(item, frame))) > FEW:
                side = RightSide(node.symbol, others, self.dialect, test)
            else:
                return any_pair(test, values, others, notes)
            return any(side.holds(value, notes) for value in values)

        if isinstance(left, Variable) and isinstance(right, Literal):
            accepts = RightSide(node.symbol, [right.value], self.dialect, test).accepts
            items, plain = self.compile(left, "items"), guarded(holds, node)
            return singles.against_literal(items, node.symbol, right.value, accepts, plain)
        return guarded(holds, node)

    def atomic(self, node: Syntax, role: str) -> Evaluate[Any]:
        plain = super().atomic(node, role)
        if isinstance(node, Variable) and node.type.kind == "item":
            return singles.atomic(self.compile(node, "items"), plain)
        return plain

    def _texts_against(self, node: Comparison) -> Evaluate[bool]:
        """The left side is nodes, and the right side stays the same."""

        def full_test(side: RightSide, text: str, frame: Frame) -> bool:
            try:
                return side.holds(Untyped(text), frame.context.notes)
            except FAILURES as error:
                raise located(error, node.offset) from None

        if isinstance(node.right, Literal):
            side = RightSide(node.symbol, [node.right.value], self.dialect, pair_test(self, node))
            start, path = self.rebased(node.left) or (None, node.left)
            if isinstance(path, Variable) and path.type.is_one:
                start, path = self.compile(path, "single"), CONTEXT_NODE
            direct = shortcuts.has_value(path, side.accepts, lambda *given: full_test(side, *given))
            if direct and start:
                return lambda item, frame: direct(start(item, frame), frame)
            if direct:
                return direct
        prepared, texts = right_side(self, node), self._lazy_texts(node.left)

        def holds(item: Item, frame: Frame) -> bool:
            side = None
            for text in texts(item, frame):
                side = side or prepared(item, frame)
                verdict = side.accepts(text)
                if verdict or (verdict is None and full_test(side, text, frame)):
                    return True
            return False

        return holds

    def _lazy_texts(self, node: Syntax) -> Evaluate[Iterable[str]]:
        """In any order. A search along a long axis stops at its first match."""
        if not isinstance(node, Path) or all(s.axis in ("child", "attribute") for s in node.steps):
            return self.texts(node)
        nodes = self.unordered(node)
        return lambda item, frame: map(string_value, nodes(item, frame))

    def _one_pair(self, node: Comparison | ValueComparison) -> Evaluate[Any]:
        holds, plain, test = (
            COMPARISONS[node.symbol],
            plain_pairs(self, node),
            value_test(self, node),
        )
        left, right = self.atomic(node.left, "each side"), self.atomic(node.right, "each side")

        def decide(item: Item, frame: Frame) -> bool | None:
            try:
                first, second = left(item, frame), right(item, frame)
            except FAILURES as error:
                raise located(error, node.offset) from None
            if (type(first), type(second)) in plain and first == first and second == second:
                return holds(first, second)
            return test(first, second, frame)

        return decide


def _invariance(side: Syntax) -> int:
    return 2 if isinstance(side, Literal) else isinstance(side, Memo)
