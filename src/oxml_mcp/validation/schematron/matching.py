"""Finds the nodes that an XSLT pattern matches, as in a rule's `context`.

The pattern `a/b` selects as `//a/b` does. It is tested on one node at a time only where that
differs: `current()` is the node being tested, and a node whose test fails with an error does not
match (XSLT 3.0, 5.5.4).
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node
from oxml_mcp.errors import ExpressionError
from oxml_mcp.validation.schematron.absent_names import needed_to_select
from oxml_mcp.validation.schematron.source import SourceElement
from oxml_mcp.validation.schematron.variables import Variables
from oxml_mcp.xpath import XPath, is_node, syntax
from oxml_mcp.xpath.syntax import ANY_DEPTH, ContextItem, Path, Root, Step, Syntax

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.run import Run

_DOWNWARD = frozenset({"child", "attribute", "descendant", "descendant-or-self", "self"})
_MOST_ALTERNATIVES = 1_000  # `(a|b)/(c|d)/…` doubles with each step
_EVERY_NODE = Path(Root(), (ANY_DEPTH,))
_START = "#start"  # no variable of a rule set can have this name


class MatchPattern:
    def __init__(self, xpath: XPath, written: SourceElement) -> None:
        self.source = xpath.source
        self.names = xpath.names
        self._alternatives = [
            _Alternative(xpath, tree, written) for tree in _alternatives(xpath.tree)
        ]

    def select(self, run: Run, document: Document, variables: Variables) -> list[Node]:
        """In no order, and with a node once for each alternative that it matches."""
        features = run.features(document)
        found: list[Node] = []
        for alternative in self._alternatives:
            if features is None or alternative.needed <= features:
                found += alternative.select(run, document, variables)
        return found


def _alternatives(tree: Syntax) -> list[Syntax]:
    """Moves unions to the top, so that `(a|b)/c` is `a/c` and `b/c`."""
    match tree:
        case syntax.SetOperation(symbols, operands) if set(symbols) <= {"|", "union"}:
            return [each for operand in operands for each in _alternatives(operand)]
        case Path(syntax.SetOperation() | syntax.Slash() | syntax.Filter() as source, steps):
            return _joined(tree, _alternatives(source), [Path(ContextItem(), steps)])
        case syntax.Slash(left, right):
            return _joined(tree, _alternatives(left), _alternatives(right))
        case syntax.Filter(source, predicates) if not any(map(syntax.is_positional, predicates)):
            test = Path(ContextItem(), (Step("self", syntax.ANY_NODE, predicates),))
            return _joined(tree, _alternatives(source), [test])
    return [tree]


def _joined(whole: Syntax, starts: list[Syntax], ends: list[Syntax]) -> list[Syntax]:
    first = [each for each in starts if isinstance(each, Path)]
    last = [
        each for each in ends if isinstance(each, Path) and isinstance(each.source, ContextItem)
    ]
    if (first, last) != (starts, ends) or len(first) * len(last) > _MOST_ALTERNATIVES:
        return [whole]
    return [Path(start.source, start.steps + end.steps) for start in first for end in last]


def _tests_for_document(step: Step) -> bool:
    """At the start of a pattern, `document-node()` means the node itself and not a child."""
    first = step.predicates[0] if step.predicates else None
    return (
        isinstance(first, syntax.InstanceOf)
        and getattr(first.wanted.item, "kind", "") == "document-node"
    )


class _Alternative:
    def __init__(self, xpath: XPath, tree: Syntax, written: SourceElement) -> None:
        self._xpath, self._tree, self._written = xpath, tree, written
        self.needed = needed_to_select(tree)
        self._uses_current = syntax.CURRENT in syntax.reads(tree)
        self._is_relative = syntax.ITEM in syntax.reads(tree)
        #: From the document node, if the pattern is a plain path.
        self._steps: tuple[Step, ...] = ()
        if (
            isinstance(tree, Path)
            and isinstance(tree.source, ContextItem | Root)
            and all(step.axis in _DOWNWARD for step in tree.steps)
        ):
            first, *others = self._steps = tree.steps
            if _tests_for_document(first):
                self._steps = (replace(first, axis="self"), *others)
            elif isinstance(tree.source, ContextItem):
                self._steps = (ANY_DEPTH, *tree.steps)
        elif self._uses_current:
            raise written.unsupported("current() in a pattern that is no plain path")

    @cached_property
    def _selection(self) -> XPath:
        if self._steps:
            return self._xpath.with_tree(Path(Root(), self._steps))
        tree = syntax.Slash(_EVERY_NODE, self._tree) if self._is_relative else self._tree
        return self._xpath.with_tree(tree)

    def select(self, run: Run, document: Document, variables: Variables) -> Sequence[Node]:
        if not self._uses_current:
            try:
                found = self._selection.evaluate(run, document.top, variables)
            except ExpressionError:
                pass
            else:
                if self._steps or all(map(is_node, found)):
                    return found
                raise self._written.error("the pattern gives values, and must match nodes.")
        return self._select_one_by_one(run, document, variables)

    def _select_one_by_one(self, run: Run, document: Document, variables: Variables) -> list[Node]:
        found: list[Node] = []
        candidates: Sequence[Node] = [document.top]
        if self._steps or self._is_relative:
            candidates = self._candidates.evaluate(run, document.top, variables)
        for node in candidates:
            try:
                found += self._matched_at(run, node, variables)
            except ExpressionError as error:
                run.note_unmatched(self._written, node, error)
        return found

    @cached_property
    def _candidates(self) -> XPath:
        steps = tuple(replace(step, predicates=()) for step in self._steps)
        return self._xpath.with_tree(Path(Root(), steps) if steps else _EVERY_NODE)

    def _matched_at(self, run: Run, node: Node, variables: Variables) -> Sequence[Node]:
        if not self._steps:
            return self._as_written.evaluate(run, node, variables)
        document = run.document_of(node)
        reached = [node]
        for test in reversed(self._step_tests):
            origins = (
                origin
                for each in reached
                for origin in _origins(document, each, test.axis)
                if test.selects(run, origin, each, node, variables)
            )
            reached = list(dict.fromkeys(origins))
        return [node] if document.top in reached else []

    @cached_property
    def _as_written(self) -> XPath:
        return self._xpath.with_tree(self._tree)

    @cached_property
    def _step_tests(self) -> list[_StepTest]:
        return [_StepTest(self._xpath, step) for step in self._steps]


class _StepTest:
    """A step is taken from its origin if positions may count, and else tested on the node."""

    def __init__(self, xpath: XPath, step: Step) -> None:
        start, predicates = syntax.Variable(f"${_START}"), step.predicates
        self.axis = step.axis
        self._from_origin = xpath.with_tree(Path(start, (step,)))
        self._on_node = xpath.with_tree(Path(start, (replace(step, axis="self"),)))
        self._may_count = any(map(syntax.is_positional, predicates))
        self._counts = any(
            each.type.kind == "number" or not each.inputs.isdisjoint((syntax.POSITION, syntax.SIZE))
            for each in predicates
        )

    def selects(
        self, run: Run, origin: Node, node: Node, current: Node, variables: Variables
    ) -> bool:
        def selected_from(start: Node, xpath: XPath) -> bool:
            scope = ChainMap({_START: [start]}, variables)  # type: ignore[arg-type]
            return node in xpath.evaluate(run, current, scope)

        if self._may_count:
            try:
                return selected_from(origin, self._from_origin)
            except ExpressionError:  # perhaps a sibling's
                if self._counts:
                    raise
        return selected_from(node, self._on_node)


def _origins(document: Document, node: Node, axis: str) -> Iterator[Node]:
    """The nodes from which the axis leads to this one."""
    if axis.endswith("self"):
        yield node
    parent = None if axis == "self" else document.parent(node)
    while parent is not None:
        yield parent
        parent = document.parent(parent) if axis.startswith("descendant") else None
