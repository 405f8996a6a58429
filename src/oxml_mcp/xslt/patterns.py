"""Match patterns (section 5.5): their default priorities, and tests of one item at a time.

A pattern is parsed as an expression. A path is tested from its last step to its first. Anything
else is evaluated as the specification defines it, once for each tree.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import (
    COMMENT,
    DOCUMENT,
    INSTRUCTION,
    Attribute,
    Namespace,
    Node,
    Text,
    is_element,
)
from oxml_mcp.xpath import Frame, Item, syntax
from oxml_mcp.xpath.axes import AXES, node_matcher
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.faults import FAILURES
from oxml_mcp.xpath.static_types import ONE_ITEM, StaticType
from oxml_mcp.xpath.syntax import (
    ANY_DEPTH,
    ANY_NODE,
    CURRENT,
    ContextItem,
    Path,
    Root,
    Step,
    Syntax,
)
from oxml_mcp.xpath.values.atomic import NUMBERS
from oxml_mcp.xpath.values.items import NODES, truth
from oxml_mcp.xpath.values.types import NodeType
from oxml_mcp.xslt.expressions import Expressions
from oxml_mcp.xslt.source import StyleElement

Test: TypeAlias = Evaluate[bool]

_DOWNWARD = ("child", "attribute", "namespace", "descendant", "descendant-or-self", "self")
_NOT_IN_PATTERNS = ("current-group", "current-merge")
_STARTING_FUNCTIONS = ("doc", "id", "element-with-id", "key", "root")
#: What rules are indexed by, besides names: the class of a node, or the tag of an unnamed one.
_KINDS: dict[str, Hashable] = {
    "element": Element,
    "attribute": Attribute,
    "namespace": Namespace,
    "text": Text,
    "comment": COMMENT,
    "processing-instruction": INSTRUCTION,
    "document-node": DOCUMENT,
}
_CHILDREN = (Element, Text, COMMENT, INSTRUCTION)
#: The kind of any item that is not a node.
VALUE = object
ALL_KINDS = (*_KINDS.values(), VALUE)


class Pattern:
    def __init__(
        self,
        expressions: Expressions,
        written: StyleElement,
        tree: Syntax,
        *,
        takes_any_path: bool = False,
    ) -> None:
        if not (_is_predicate_pattern(tree) or takes_any_path or _is_pattern(tree)):
            raise written.error("XTSE0340", "this is an expression, and not a pattern")
        for part in tree.walk() if "current-" in "".join(written.attributes.values()) else ():
            if isinstance(part, syntax.Call) and part.function.name.startswith(_NOT_IN_PATTERNS):
                raise written.error("XTSE1060", f"a pattern cannot call {part.function.name}()")
        self.tree = tree
        #: The local variables that it reads.
        self.variables = frozenset(
            slot for slot in syntax.reads(tree) if isinstance(slot, int) and slot != CURRENT
        )
        self.alternatives = [Alternative(expressions, written, each) for each in _branches(tree)]

    @property
    def focus(self) -> StaticType:
        """What is known of an item that it matches."""
        kinds = {kind for each in self.alternatives for kind in each.kinds}
        if VALUE in kinds:
            return ONE_ITEM
        return StaticType("node", untyped=kinds <= {Element, Attribute, Text, DOCUMENT})

    def matches(self, item: Item, frame: Frame) -> bool:
        for each in self.alternatives:  # noqa: SIM110 (a generator would take the C stack)
            if each.matches(item, frame):
                return True
        return False

    def select(self, document: Document, frame: Frame) -> Sequence[Node]:
        """All the nodes that it matches in a tree, in document order."""
        found = [list(each.select(document, frame)) for each in self.alternatives]
        if len(found) == 1 and len(self.alternatives[0].kinds) == 1:
            return found[0]
        return frame.context.in_document_order(node for nodes in found for node in nodes)


class Alternative:
    def __init__(self, expressions: Expressions, written: StyleElement, tree: Syntax) -> None:
        self._expressions, self._written, self.tree = expressions, written, tree
        if isinstance(tree, Path) and _kind_test(tree.steps[0]).kind == "document-node":
            # At the start of a pattern, it means the node itself and not a child.
            self.tree = tree = replace(
                tree, steps=(replace(tree.steps[0], axis="self"), *tree.steps[1:])
            )
        #: The kinds of item that it can match, and the one name if there is one.
        self.kinds, self.name = _kinds_and_name(tree)
        #: False for an expression that only Schematron takes as a pattern.
        self._is_pattern = _is_predicate_pattern(tree) or _is_pattern(tree)
        if not self._is_pattern:
            self.kinds, self.name = ALL_KINDS[:-1], None
        #: Whether every item of those kinds and that name matches.
        self.is_certain = isinstance(tree, Root) or (
            self._is_pattern
            and _is_one_step(tree)
            and isinstance(tree, Path)
            and not tree.steps[0].predicates
            and (self.name is not None or tree.steps[0].test[1:] == (None, None))
        )

    @property
    def priority(self) -> float:
        """Section 6.5."""
        tree = self.tree
        if _is_predicate_pattern(tree):
            return -1 if isinstance(tree, ContextItem) else 1
        while isinstance(tree, syntax.SetOperation):
            tree = tree.operands[0]
        if isinstance(tree, Root):
            return -0.5
        if not isinstance(tree, Path) or not isinstance(tree.source, ContextItem):
            return 0.5
        step, test = tree.steps[0], _kind_test(tree.steps[0])
        if tree.steps[1:] or step.predicates[_has_kind_check(step) :]:
            return 0.5
        test = test.root or test
        return {0: -0.5, 1: -0.25, 2: 0}[(test.uri is not None) + (test.local is not None)] + (
            0.25 * (test.kind == "processing-instruction" and test.uri is None and bool(test.local))
        )

    def matches(self, item: Item, frame: Frame) -> bool:
        return kind_key(item) in self.kinds and self.has_name(item) and self.test(item, frame)

    def has_name(self, item: Item) -> bool:
        return self.name is None or self.name == (
            item.name if type(item) is Attribute else item.tag
        )

    def select(self, document: Document, frame: Frame) -> Iterable[Node]:
        if self._select_all and document.top.tag == DOCUMENT:
            with suppress(*FAILURES):  # on an error, fall back to testing each node
                return self._select_all(document.top, frame)  # type: ignore[no-any-return]
        candidates = _nodes_of(document, self.kinds, self.name)
        test = self.test
        return candidates if self.is_certain else [n for n in candidates if test(n, frame)]

    @cached_property
    def _select_all(self) -> Evaluate[Any] | None:
        """`a/b` matches what `//a/b` selects, which takes whole sets at a time."""
        if self.is_certain or not self._is_pattern or CURRENT in syntax.reads(self.tree):
            return None
        tree = _from_root(self.tree)
        return self._closure(tree, "items") if tree else None

    @cached_property
    def test(self) -> Test:
        """For an item of the right kind and name. An error means no match (section 5.5.4)."""
        if self.is_certain:
            return lambda item, frame: True
        written = self._written
        holds = (
            self._compile(self.tree, is_named=True)
            if self._is_pattern
            else self._by_definition(self.tree)
        )
        uses_current = CURRENT in syntax.reads(self.tree)

        def test(item: Item, frame: Frame) -> bool:
            if uses_current:
                frame.variables[CURRENT] = [item]
            try:
                return holds(item, frame)
            except FAILURES as error:
                frame.context.pattern_failed(written, item, error)  # type: ignore[attr-defined]
                return False

        return test

    def _closure(self, tree: Syntax, form: Any) -> Evaluate[Any]:
        return self._expressions.compile(self._written, tree, form)

    def _compile(self, tree: Syntax, *, is_named: bool = False) -> Test:
        if _is_predicate_pattern(tree):
            selects = self._closure(tree, "items")
            return lambda item, frame: bool(selects(item, frame))
        if isinstance(tree, Root):
            return lambda node, frame: getattr(node, "tag", None) == DOCUMENT
        if isinstance(tree, syntax.SetOperation) and tree.is_union:
            tests = [self._compile(each) for each in tree.operands]
            return lambda node, frame: any(test(node, frame) for test in tests)
        if isinstance(tree, syntax.Filter) and not any(map(syntax.is_positional, tree.predicates)):
            tree = Path(tree.source, (Step("self", ANY_NODE, tree.predicates),))
        if isinstance(tree, syntax.Slash):
            return self._from_ancestor(tree)
        if not isinstance(tree, Path):
            return self._by_definition(tree)
        before = None if isinstance(tree.source, ContextItem) else self._compile(tree.source)
        steps = list(tree.steps)
        while steps:
            step = steps.pop(0)
            if "descendant" in step.axis and any(map(syntax.is_positional, step.predicates)):
                return self._by_definition(tree)
            axis = step.axis
            if step == ANY_DEPTH and steps and steps[0].axis in ("child", "attribute"):
                step, axis = steps.pop(0), "descendant"
            before = _chained(self._step(step, is_named=is_named and not steps), axis, before)
        assert before
        return before

    def _step(self, step: Step, *, is_named: bool) -> Test:
        name, test = step.test.name, node_matcher(*step.test)
        tests: list[Test] = []
        if is_named and (self.name or step.test[1:] == (None, None)):
            pass  # the rule index has already checked the kind and name
        elif name and step.test.kind == "element" and step.axis not in ("attribute", "namespace"):
            tests.append(lambda node, frame: getattr(node, "tag", None) == name)
        else:
            kinds = _kinds_of(step)
            tests.append(lambda node, frame: kind_key(node) in kinds and test(node))
        for place, predicate in enumerate(step.predicates):
            if not syntax.is_positional(predicate):
                tests.append(self._closure(predicate, "boolean"))
                continue
            counted = self._positional_test(replace(step, predicates=step.predicates[: place + 1]))
            if predicate.type.kind != "number" and not predicate.inputs & _POSITION_INPUTS:
                counted = _unless_boolean(self._closure(predicate, "items"), counted)
            tests.append(counted)
        return _all_of(tests)

    def _positional_test(self, step: Step) -> Test:
        """Positions count among the siblings, so the step is taken from the parent."""
        path = Path(ContextItem(), (step,))
        from_parent, kept = self._closure(path, "items"), self._cache(path)
        alone = self._closure(Path(ContextItem(), (replace(step, axis="self"),)), "boolean")

        def test(node: Item, frame: Frame) -> bool:
            parent = frame.context.document_of(node).parent(node)
            if parent is None or step.axis == "self":
                return alone(node, frame)  # type: ignore[no-any-return]
            known = kept(node, frame)
            if parent not in known:
                known[parent] = set(from_parent(parent, frame))
            return node in known[parent]

        return test

    def _from_ancestor(self, tree: syntax.Slash) -> Test:
        """For a pattern such as `a/(b|c)`: tries each ancestor as the start of the last part."""
        starts, select = self._compile(tree.left), self._closure(tree.right, "items")
        kept = self._cache(tree.right)

        def test(node: Item, frame: Frame) -> bool:
            known = kept(node, frame)
            for start in AXES["ancestor-or-self"](frame.context.document_of(node), node):
                if starts(start, frame):
                    if start not in known:
                        known[start] = set(select(start, frame))
                    if node in known[start]:
                        return True
            return False

        return test

    def _by_definition(self, tree: Syntax) -> Test:
        is_relative = syntax.ITEM in syntax.reads(tree) and not _is_rooted(tree)
        whole = syntax.Slash(Path(ContextItem(), (ANY_DEPTH,)), tree) if is_relative else tree
        select, kept = self._closure(whole, "items"), self._cache(tree)

        def test(node: Item, frame: Frame) -> bool:
            if type(node) not in NODES:
                return False
            root, known = frame.context.document_of(node).root_node(node), kept(node, frame)
            if root not in known:
                known[root] = {each for each in select(root, frame) if type(each) in NODES}
            return node in known[root]

        return test

    def _cache(self, tree: Syntax) -> Evaluate[dict[Node, set[Node]]]:
        return self._expressions.cache_for(self._written, tree)


_POSITION_INPUTS = frozenset((syntax.POSITION, syntax.SIZE))


def kind_key(item: Item) -> Any:
    if isinstance(item, Element):
        return Element if is_element(item) else item.tag
    return type(item) if type(item) in NODES else VALUE


def _chained(here: Test, axis: str, before: Test | None) -> Test:
    """`here` holds for a node, and `before` for one from which the axis leads to it."""
    if before is None:
        if axis != "descendant":
            return here
        before = lambda node, frame: True  # noqa: E731
    if "descendant" in axis or axis == "self":
        origins = AXES[axis.replace("descendant", "ancestor")]
        return lambda node, frame: (
            here(node, frame)
            and any(before(each, frame) for each in origins(frame.context.document_of(node), node))
        )

    def test(node: Item, frame: Frame) -> bool:
        # The parent's name is quicker to test than most predicates.
        parent = frame.context.document_of(node).parent(node)
        return parent is not None and before(parent, frame) and here(node, frame)

    return test


def _all_of(tests: list[Test]) -> Test:
    if len(tests) < 2:
        return tests[0] if tests else lambda node, frame: True
    first, rest = tests[0], _all_of(tests[1:])
    return lambda node, frame: first(node, frame) and rest(node, frame)


def _unless_boolean(evaluate: Evaluate[Any], counted: Test) -> Test:
    def test(node: Item, frame: Frame) -> bool:
        value = evaluate(node, frame)
        is_position = len(value) == 1 and type(value[0]) in NUMBERS
        return counted(node, frame) if is_position else truth(value)

    return test


def _from_root(tree: Syntax) -> Syntax | None:
    """An expression that selects all that the pattern matches, if it is made of paths."""
    match tree:
        case Path(ContextItem(), steps):
            return Path(Root(), (ANY_DEPTH, *steps))
        case syntax.Filter(_, predicates) if any(map(syntax.is_positional, predicates)):
            return None
        case Path(source) | syntax.Filter(source) if start := _from_root(source):
            return replace(tree, source=start)
        case syntax.Slash(left) if start := _from_root(left):
            return replace(tree, left=start)
        case syntax.SetOperation(_, operands) if tree.is_union:
            parts: Any = tuple(map(_from_root, operands))
            return replace(tree, operands=parts) if all(parts) else None
    return tree if isinstance(tree, Root) else None


def _branches(tree: Syntax) -> Iterator[Syntax]:
    if isinstance(tree, syntax.SetOperation) and tree.is_union:
        for operand in tree.operands:
            yield from _branches(operand)
    else:
        yield tree


def _is_predicate_pattern(tree: Syntax) -> bool:
    """`.` with any predicates, which can match any item."""
    return isinstance(_unfiltered(tree), ContextItem)


def _unfiltered(tree: Syntax) -> Syntax:
    return _unfiltered(tree.source) if isinstance(tree, syntax.Filter) else tree


def _is_rooted(tree: Syntax) -> bool:
    tree = _unfiltered(tree)
    return _is_rooted(tree.source) if isinstance(tree, Path) else isinstance(tree, syntax.Call)


def _is_pattern(tree: Syntax, *, is_first: bool = True) -> bool:
    match _unfiltered(tree):
        case Path(source, steps):
            is_downward = all(step.axis in _DOWNWARD for step in steps)
            return is_downward and (isinstance(source, ContextItem) or _is_pattern(source))
        case syntax.SetOperation(_, operands):
            return all(map(_is_pattern, operands))
        case syntax.Slash(left, right):
            return _is_pattern(left) and _is_pattern(right, is_first=False)
        case syntax.Call(function, arguments):
            plain = (syntax.Literal, syntax.Variable, ContextItem, Root)
            are_plain = all(isinstance(each, plain) for each in arguments)
            return is_first and function.name in _STARTING_FUNCTIONS and are_plain
        case syntax.Variable(slot):
            return is_first and (isinstance(slot, str) or slot >= 0)
    return isinstance(_unfiltered(tree), Root)


def _is_one_step(tree: Syntax) -> bool:
    return (
        isinstance(tree, Path)
        and isinstance(tree.source, ContextItem)
        and len(tree.steps) == 1
        and tree.steps[0].axis != "descendant"
    )


def _has_kind_check(step: Step) -> bool:
    """The parser writes a test such as `document-node(element(a))` as a first predicate."""
    first = step.predicates[0] if step.predicates else None
    return isinstance(first, syntax.InstanceOf) and first.span == (0, 0)


def _kind_test(step: Step) -> NodeType:
    first: Any = _has_kind_check(step) and step.predicates[0]
    return first.wanted.item if first else NodeType(*step.test)


def _kinds_of(step: Step) -> Sequence[Hashable]:
    on_axis: Sequence[Hashable] = tuple(_KINDS.values()) if "self" in step.axis else _CHILDREN
    if step.axis in ("attribute", "namespace"):
        on_axis = [_KINDS[step.axis]]
    kind = _kind_test(step).kind
    return on_axis if kind == "node" else [each for each in on_axis if each == _KINDS[kind]]


def _kinds_and_name(tree: Syntax) -> tuple[Sequence[Hashable], str | None]:
    tree = _unfiltered(tree)
    if isinstance(tree, Path):
        last = tree.steps[-1]
        return _kinds_of(last), last.test.name if last.test.kind in (
            "element",
            "attribute",
        ) else None
    if isinstance(tree, Root):
        return [DOCUMENT], None
    if isinstance(tree, syntax.Slash | syntax.SetOperation):
        parts = [tree.right] if isinstance(tree, syntax.Slash) else tree.operands
        kinds = {kind for part in parts for kind in _kinds_and_name(part)[0]}
        return [kind for kind in ALL_KINDS[:-1] if kind in kinds], None
    return ALL_KINDS if isinstance(tree, ContextItem) else ALL_KINDS[:-1], None


def nodes_like(document: Document, node: Node) -> Iterable[Node]:
    """The nodes of the same kind, in document order. For an element, those of the same name."""
    return _nodes_of(document, [kind_key(node)], node.tag if is_element(node) else None)  # type: ignore[union-attr]


def _nodes_of(document: Document, kinds: Sequence[Hashable], name: str | None) -> Iterable[Node]:
    """The nodes of these kinds. Only those of one kind are in document order among themselves."""
    if list(kinds) == [Element]:
        return document.by_tag(name) if name else filter(is_element, document.tree_nodes)
    if list(kinds) == [DOCUMENT]:
        return [document.top] if document.top.tag == DOCUMENT else []
    attributes: Callable[[], Iterator[Node]] = lambda: (  # noqa: E731
        Attribute(element, key)
        for element in document.tree_nodes
        for key in element.keys()  # noqa: SIM118
        if name is None or key == name
    )
    if list(kinds) == [Attribute]:
        return attributes()
    nodes = [*AXES["descendant-or-self"](document, document.top), *attributes()]
    if list(kinds) == [Namespace]:
        nodes = [each for node in nodes for each in AXES["namespace"](document, node)]
    return [node for node in nodes if kind_key(node) in kinds]
