"""The forms in which an expression can be evaluated for rows. They mirror the closures' forms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from operator import not_
from typing import Any, TypeAlias, TypeVar

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast.analysis import as_alternatives, window
from oxml_mcp.xpath.fast.columns.fields import Field, start_elements
from oxml_mcp.xpath.fast.columns.rows import ForRows, Irregular, Rows, speculatively
from oxml_mcp.xpath.fast.lists import string_values
from oxml_mcp.xpath.fast.predicates import CONTEXT_NODE
from oxml_mcp.xpath.fast.texts import TextCompiler
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.static_types import BOOLEAN
from oxml_mcp.xpath.syntax import FOCUS, ITEM, NEW, Syntax, reads
from oxml_mcp.xpath.values.atomic import TYPE_NAMES, Untyped
from oxml_mcp.xpath.values.items import Item
from oxml_mcp.xpath.values.ragged import Ragged

Column: TypeAlias = ForRows[Sequence[Any]]
Rule = TypeVar("Rule", bound=Callable[..., Column | None])

_RULES: dict[type, Callable[..., Column | None]] = {}


def column_rule(cls: type[Syntax]) -> Callable[[Rule], Rule]:
    """Declares the column of a node that has one item at most. None leaves it to its closure."""

    def declare(build: Rule) -> Rule:
        _RULES[cls] = build
        return build

    return declare


def placed(column: ForRows[Any], node: Syntax) -> ForRows[Any]:
    """Gives errors the node's position in the source."""

    def guard(rows: Rows, frame: Frame) -> Any:
        try:
            return column(rows, frame)
        except FAILURES as error:
            raise located(error, node.offset) from None

    return guard


class ColumnCompiler:
    """`columns` has the inputs that differ by row: the context item, or else some variables.

    It maps each to whether its cells are sequences. No expression here may read the position.
    """

    def __init__(self, closures: TextCompiler, columns: Mapping[Any, bool] | None = None) -> None:
        self.closures = closures
        self.columns = {ITEM: False} if columns is None else dict(columns)
        self._varying = {NEW, *(FOCUS if ITEM in self.columns else self.columns)}

    def is_invariant(self, node: Syntax) -> bool:
        return reads(node).isdisjoint(self._varying)

    def is_small(self, node: Syntax) -> bool:
        """Whether a column of its values takes little more memory than the rows' own texts."""
        if NEW in node.inputs:
            return False
        if node.type.kind in ("number", "boolean") or isinstance(node, syntax.Memo):
            return True
        if self.is_invariant(node) or _input(node) is not None or Field.of(node, self.columns):
            return True
        if self.child_column(node) is not None:
            return True
        if isinstance(node, syntax.Filter) and _window_of(node):
            return self.is_small(node.source)
        is_known = type(node) in _RULES or isinstance(node, syntax.Concatenation)
        return is_known and all(map(self.is_small, node.children()))

    def by_row(self, node: Syntax, evaluate: Evaluate[Any]) -> Column:
        """`evaluate` is a closure of the node."""
        if self.is_invariant(node):
            return lambda rows, frame: [evaluate(self.focus(rows), frame)] * rows.size
        each_row = self._each_row(node, evaluate)
        if (slot := self._parent_column(node)) is None:
            return each_row

        def for_each_parent(rows: Rows, frame: Frame) -> list[Any]:
            parents, samples = self._parents(slot, rows, frame)
            found = speculatively(each_row, rows.at(list(samples.values())), frame)
            return list(map(dict(zip(samples, found, strict=True)).__getitem__, parents))

        return _with_fallback(for_each_parent, each_row)

    def _each_row(self, node: Syntax, evaluate: Evaluate[Any]) -> Column:
        if ITEM in self.columns:
            return lambda rows, frame: [evaluate(item, frame) for item in rows.columns[ITEM]]
        read = reads(node)
        slots = [(slot, is_many) for slot, is_many in self.columns.items() if slot in read]

        def for_each(rows: Rows, frame: Frame) -> list[Any]:
            item, variables, found = rows.item, frame.variables, []
            bindings = [
                (slot, cells if is_many else [() if one is None else (one,) for one in cells])
                for slot, is_many in slots
                for cells in [rows.columns[slot]]
            ]
            for row in range(rows.size):
                for slot, cells in bindings:
                    variables[slot] = cells[row]
                found.append(evaluate(item, frame))
            return found

        return for_each

    def focus(self, rows: Rows) -> Item:
        """A context item at which to evaluate an expression that is the same for all rows."""
        return rows.columns[ITEM][0] if ITEM in self.columns else rows.item

    def or_by_row(self, column: Column | None, node: Syntax, evaluate: Evaluate[Any]) -> Column:
        by_row = self.by_row(node, evaluate)
        return _with_fallback(column, by_row) if column else by_row

    def single(self, node: Syntax) -> Column:
        """An item or None, where the static type allows no more."""
        if (slot := _input(node)) in self.columns and not self.columns[slot]:
            return lambda rows, frame: rows.columns[slot]
        # New nodes are in the order in which they were made, so that must be row by row.
        build = None if self.is_invariant(node) or NEW in node.inputs else _RULES.get(type(node))
        column = build and build(self, node)
        if isinstance(node, syntax.Path | syntax.Filter) and (items := self._of_rows(node)):
            column = lambda rows, frame: items(rows, frame).singles()  # noqa: E731
        return self.or_by_row(column, node, self.closures.compile(node, "single"))

    def boolean(self, node: Syntax) -> Column:
        if node.type == BOOLEAN:
            return self.single(node)
        if alternatives := as_alternatives(node):
            return self.single(alternatives)
        column = self.counts(node, only_whether=True) if node.type.kind == "node" else None
        if node.type.kind in ("boolean", "string") and not node.type.many:
            single = self.single(node)
            return lambda rows, frame: list(map(bool, single(rows, frame)))
        return self.or_by_row(column, node, self.closures.compile(node, "boolean"))

    def negation(self, node: Syntax) -> Column:
        holds = self.boolean(node)
        return lambda rows, frame: list(map(not_, holds(rows, frame)))

    def text(self, node: Syntax, role: str, default: str | None) -> Column:
        """The string value of one node at most."""
        texts = self.texts(node)

        def column(rows: Rows, frame: Frame) -> Sequence[Any]:
            if (found := texts(rows, frame)).has_several:  # type: ignore[misc]
                raise Irregular
            return found.singles(default)

        return self.or_by_row(texts and column, node, self.closures.text(node, role, default))

    def atomic(self, node: Syntax, role: str) -> Column:
        if node.type.is_atomic and not node.type.many:
            return self.single(node)
        if node.type.untyped:
            text = self.text(node, role, None)

            def column(rows: Rows, frame: Frame) -> Sequence[Any]:
                found = Ragged.of_singles(text(rows, frame))
                return found.having(map(Untyped, found.values)).singles()

        else:
            column = self.by_row(node, self.closures.atomic(node, role))  # type: ignore[assignment]
        if self.columns.get(slot := _input(node), True):
            return column

        def of_variable(rows: Rows, frame: Frame) -> Sequence[Any]:
            cells = rows.columns[slot]
            are_atomic = set(map(type, cells)) - {type(None)} <= TYPE_NAMES.keys()
            return cells if are_atomic else column(rows, frame)

        return of_variable

    def items(self, node: Syntax) -> ForRows[Ragged]:
        """All the rows' items together count towards the limit on one sequence."""
        if not node.type.many:
            single = self.single(node)
            return lambda rows, frame: Ragged.of_singles(single(rows, frame))
        evaluate, total = self.closures.compile(node, "items"), object()

        def counted(item: Item, frame: Frame) -> Any:
            items, memo = evaluate(item, frame), frame.context.memo
            if len(items) > 16:
                memo[total] += len(items)
                frame.check_items(memo[total])
            return items

        cells = self.by_row(node, counted)

        def by_row(rows: Rows, frame: Frame) -> Ragged:
            frame.context.memo[total] = 0
            sequences = cells(rows, frame)
            frame.check_items(sum(map(len, sequences)))
            return Ragged.of_sequences(sequences)

        column = self.values(node) if node.type.is_atomic else self.nodes(node)
        return _with_fallback(column, by_row) if column else by_row

    # Those below give None unless the sequences are small and can be had without closures.
    # What they give may raise `Irregular`.

    def nodes(self, node: Syntax) -> ForRows[Ragged] | None:
        if (slot := _input(node)) in self.columns:
            joined = Ragged.of_sequences if self.columns[slot] else Ragged.of_singles
            return lambda rows, frame: joined(rows.columns[slot])
        return self._of_rows(node) or self._by_parent(node, as_texts=False)

    def _of_rows(self, node: Syntax) -> ForRows[Ragged] | None:
        """For a field, for `(a, b)`, and for a part such as `[1]` of either."""
        if field := Field.of(node, self.columns):
            return field.nodes(self.columns[field.start], self._on_nodes().boolean)
        if isinstance(node, syntax.Concatenation) and node.operands and self.is_small(node):
            return _concatenated([self.items(operand) for operand in node.operands])
        if isinstance(node, syntax.Filter) and (kept := _window_of(node)):
            source = self.nodes(node.source)
            return source and (lambda rows, frame: source(rows, frame).sliced(kept))
        return None

    def counts(self, node: Syntax, *, only_whether: bool = False) -> Column | None:
        if field := Field.of(node, self.columns):
            is_many, compile_test = self.columns[field.start], self._on_nodes().boolean
            return field.in_any_order().counts(is_many, compile_test, only_whether=only_whether)
        if (slot := _input(node)) not in self.columns:
            return None
        if self.columns[slot]:
            return lambda rows, frame: list(map(bool if only_whether else len, rows.columns[slot]))
        count = Ragged.are_present if only_whether else Ragged.counts
        return lambda rows, frame: count(Ragged.of_singles(rows.columns[slot]))

    def texts(self, node: Syntax, *, in_any_order: bool = False) -> ForRows[Ragged] | None:
        """The string values of nodes."""
        if field := Field.of(node, self.columns):
            field = field.in_any_order() if in_any_order else field
            return field.texts(self.columns[field.start], self._on_nodes().boolean)
        if shared := self._by_parent(node, as_texts=True):
            return shared
        nodes = self.nodes(node)
        return nodes and (
            lambda rows, frame: (found := nodes(rows, frame)).having(string_values(found.values))
        )

    def values(self, node: Syntax) -> ForRows[Ragged] | None:
        """Atomised."""
        if node.type.untyped:
            texts = self.texts(node)
            return texts and (
                lambda rows, frame: (found := texts(rows, frame)).having(map(Untyped, found.values))
            )
        if isinstance(node, syntax.Concatenation) and node.operands and self.is_small(node):
            parts: list[Any] = [self.values(operand) for operand in node.operands]
            return _concatenated(parts) if all(parts) else None
        if not node.type.is_atomic:
            return None
        if not node.type.many:
            return self.items(node)
        match node:
            case syntax.Call(function, (argument,)) if function.name == "data":
                return self.values(argument)
            case syntax.Slash(left, right) | syntax.SimpleMap(left, right) if (
                left.type.kind == "node"
                and not right.type.many
                and reads(right).isdisjoint(self._varying - FOCUS | {syntax.POSITION, syntax.SIZE})
                and (nodes := self.nodes(left))
            ):
                return _for_nodes(nodes, self._on_nodes().single(right))
        return None if _input(node) is None else self.nodes(node)

    def child_column(self, node: Syntax) -> syntax.Slot | None:
        """For a path such as `../@id`, which siblings share: the column that it starts from."""
        if not isinstance(node, syntax.Path | syntax.Memo) or node.type.kind != "node":
            return None
        return self._parent_column(node)

    def _parent_column(self, node: Syntax) -> syntax.Slot | None:
        """The column on whose parents alone the node's value depends, if there is one."""
        inputs = [each for each in node.inputs if syntax.origin(each) in self._varying]
        match inputs:
            case [syntax.Path(_, (first, *_)) as anchor] if first.axis in ("parent", "ancestor"):
                return syntax.origin(anchor)
        return None

    def _by_parent(self, node: Syntax, *, as_texts: bool) -> ForRows[Ragged] | None:
        if (slot := self.child_column(node)) is None:
            return None
        inner, onward = self._on_nodes(), _from_the_parent(node)
        of_parents = (
            onward
            and Field.of(onward, inner.columns)
            and (inner.texts if as_texts else inner.nodes)(onward)
        )
        closure = self.closures.texts(node) if as_texts else self.closures.compile(node, "items")
        of_children = self._each_row(node, closure)

        def column(rows: Rows, frame: Frame) -> Ragged:
            parents, samples = self._parents(slot, rows, frame)
            if of_parents:
                found = of_parents(Rows(None, len(samples), {ITEM: list(samples)}), frame)
            else:
                found = Ragged.of_sequences(of_children(rows.at(list(samples.values())), frame))
            if found.has_several:
                raise Irregular
            by_parent = dict(zip(samples, found.singles(), strict=True))
            return Ragged.of_singles(list(map(by_parent.__getitem__, parents)))

        return column

    def _parents(
        self, slot: syntax.Slot, rows: Rows, frame: Frame
    ) -> tuple[list[Any], dict[Any, int]]:
        """The parent for each row, and one row for each parent."""
        children = start_elements(rows.columns[slot], self.columns[slot])
        document = frame.context.common_document(children.values)
        if not (document and children.has_one_each):
            raise Irregular
        parents = list(map(document.parents.get, children.values))
        return parents, dict(zip(parents, range(rows.size), strict=True))

    def _on_nodes(self) -> ColumnCompiler:
        return ColumnCompiler(self.closures)


def _input(node: Syntax) -> syntax.Slot | None:
    if isinstance(node, syntax.Variable):
        return node.slot
    return ITEM if isinstance(node, syntax.ContextItem) else None


def _from_the_parent(node: Syntax) -> Syntax | None:
    """Of `../a/b`, the path `a/b`."""
    match node.operand if isinstance(node, syntax.Memo) else node:
        case syntax.Path(source, (first, *rest)) if (
            rest and _input(source) is not None and first == syntax.Step("parent", syntax.ANY_NODE)
        ):
            return syntax.Path(CONTEXT_NODE, tuple(rest))
    return None


def _with_fallback(column: ForRows[Any], by_row: ForRows[Any]) -> ForRows[Any]:
    def either(rows: Rows, frame: Frame) -> Any:
        try:
            return column(rows, frame)
        except Irregular:
            pass
        return by_row(rows, frame)

    return either


def _window_of(node: syntax.Filter) -> slice | None:
    return window(node.predicates[0]) if len(node.predicates) == 1 else None


def _concatenated(parts: Sequence[ForRows[Ragged]]) -> ForRows[Ragged]:
    return lambda rows, frame: Ragged.concatenated(
        [speculatively(part, rows, frame) for part in parts]
    )


def _for_nodes(nodes: ForRows[Ragged], action: Column) -> ForRows[Ragged]:
    def column(rows: Rows, frame: Frame) -> Ragged:
        if not (found := nodes(rows, frame)).values:
            return found
        inner = Rows(None, len(found.values), {ITEM: found.values})
        return found.having(action(inner, frame)).without_none()

    return column
