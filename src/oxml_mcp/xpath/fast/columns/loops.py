"""The loops that evaluate by columns: predicates, `/` and `!`, and FLWOR."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from operator import not_
from typing import Any, TypeAlias

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Compiler, Stage
from oxml_mcp.xpath.compiler.flwor import sorted_indexes
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast.columns import calls, comparisons, operators  # noqa: F401 (they declare rules)
from oxml_mcp.xpath.fast.columns.compiler import Column, ColumnCompiler, column_rule
from oxml_mcp.xpath.fast.columns.fields import Field
from oxml_mcp.xpath.fast.columns.rows import CHUNK, Irregular, Rows, speculatively
from oxml_mcp.xpath.fast.lists import string_values
from oxml_mcp.xpath.fast.texts import TextCompiler
from oxml_mcp.xpath.syntax import (
    ITEM,
    Clause,
    Count,
    Flwor,
    For,
    GroupBy,
    Let,
    OrderBy,
    Syntax,
    Where,
    reads,
)
from oxml_mcp.xpath.tabulation import Key
from oxml_mcp.xpath.values.atomic import Untyped
from oxml_mcp.xpath.values.collations import folded
from oxml_mcp.xpath.values.items import NODES, Item, Items
from oxml_mcp.xpath.values.ragged import Ragged
from oxml_mcp.xpath.values.sorting import group_numbers

_RowStep: TypeAlias = Callable[[Rows, Frame], Rows]


def filtering(closures: TextCompiler, predicate: Syntax) -> Stage:
    holds = ColumnCompiler(closures).boolean(predicate)

    def keep(items: Items, frame: Frame) -> Items:
        kept: list[Item] = []
        for rows in Rows(None, len(items), {ITEM: items}).chunks():
            kept += compress(rows.columns[ITEM], holds(rows, frame))
        return kept

    return keep


def mapping(closures: TextCompiler, action: Syntax) -> Stage:
    compiler = ColumnCompiler(closures)
    if action.type.many and not (
        compiler.values(action) if action.type.is_atomic else compiler.nodes(action)
    ):
        return Compiler.mapping(closures, action)
    results = compiler.items(action)

    def each(items: Items, frame: Frame) -> Items:
        found: list[Item] = []
        for rows in Rows(None, len(items), {ITEM: items}).chunks():
            frame.extend(found, results(rows, frame).values)
        return found

    return each


def cells(closures: TextCompiler, node: Syntax) -> Evaluate[Items]:
    """For `tabulation.Cells`."""
    compiler = ColumnCompiler(closures)
    column = compiler.texts(node) if closures.is_text(node) else compiler.values(node)
    if node.type.kind == "item" and not node.type.many:
        column = compiler.items(node)

    def evaluate(array: Item, frame: Frame) -> Items:
        if isinstance(node, syntax.ContextItem) and NODES.issuperset(map(type, array.members)):
            return [string_values(array.members)]
        rows = Rows(None, len(array.members), {ITEM: array.members})
        with suppress(Irregular):
            if column and not (found := speculatively(column, rows, frame)).has_several:
                return [found.singles()]
        return []

    return evaluate if compiler.is_small(node) else lambda array, frame: []


def _deciding(closures: TextCompiler, node: syntax.Quantified) -> Column:
    """Whether each item makes `some` true, or `every` false."""
    compiler = ColumnCompiler(closures, {node.slot: False})
    return compiler.negation(node.test) if node.is_every else compiler.boolean(node.test)


def quantifying(closures: TextCompiler, node: syntax.Quantified) -> Callable[..., int | None]:
    """For `some` and `every`. Gives None if an item decides, or else how many were ruled out."""
    decides = _deciding(closures, node)

    def search(items: Items, item: Item, frame: Frame) -> int | None:
        done = 0
        with suppress(Irregular):
            while done < len(items):  # in growing parts, since an early item may decide
                part = items[done : done + min(done + 16, CHUNK)]
                if any(speculatively(decides, Rows(item, len(part), {node.slot: part}), frame)):
                    return None
                done += len(part)
        return done

    return search


@column_rule(syntax.Quantified)
def _quantified(compiler: ColumnCompiler, node: syntax.Quantified) -> Column | None:
    if not (Field.of(node.source, compiler.columns) and compiler.is_invariant(node.test)):
        return None
    source, decides = compiler.items(node.source), _deciding(compiler.closures, node)

    def decide(rows: Rows, frame: Frame) -> Sequence[bool]:
        found, verdicts = source(rows, frame), list[bool]()
        for part in Rows(rows.item, len(found.values), {node.slot: found.values}).chunks():
            verdicts += speculatively(decides, part, frame)
        decided = found.any_true(verdicts)
        return list(map(not_, decided)) if node.is_every else decided

    return decide


@column_rule(Key)
def _key(compiler: ColumnCompiler, node: Key) -> Column:
    return compiler.atomic(node.operand, "a key")


class Loop:
    """The clauses of a FLWOR expression, which begins with a `for`, as far as they have columns.

    `rest` is what remains to be evaluated for each row, with `compiler`. It is None if a clause
    that needs all the rows follows one that has no column, such as a `for` over
    anything but a field.
    """

    def __init__(self, closures: TextCompiler, flwor: Flwor) -> None:
        first = flwor.clauses[0]
        assert isinstance(first, For)
        self._closures, self._first = closures, first
        self._columns: dict[syntax.Slot, bool] = dict.fromkeys(first.slots, False)
        #: Steps for one chunk of rows at a time, each list followed by a step for all the rows.
        self._stages: list[tuple[list[_RowStep], _RowStep]] = []
        self._steps: list[_RowStep] = []
        later: Flwor | None = replace(flwor, clauses=flwor.clauses[1:])
        while later and later.clauses:
            flwor, later = (
                later,
                self._add(later.clauses[0], replace(later, clauses=later.clauses[1:])),
            )
        self.rest: Syntax | None = later.result if later else flwor
        if not later and not all(isinstance(each, For | Let | Where) for each in flwor.clauses):
            self.rest = None

    @property
    def compiler(self) -> ColumnCompiler:
        return ColumnCompiler(self._closures, self._columns)

    def run(self, items: Items, item: Item, frame: Frame, finish: Callable[[Rows], object]) -> None:
        """`items` are those of the `for`. `finish` gets the rows that remain, a chunk at a time."""
        cells = items, range(1, len(items) + 1)
        rows = Rows(item, len(items), dict(zip(self._first.slots, cells, strict=False)))
        for steps, arrange in self._stages:
            if not (rows := _gathered(steps, rows, frame)).size:
                return
            rows = arrange(rows, frame)
        _run_steps(self._steps, rows, frame, finish)

    def _add(self, clause: Clause, later: Flwor) -> Flwor | None:
        """What is then left to add. None if the clause has no column."""
        if isinstance(clause, Let):
            return self._let(clause, later)
        if isinstance(clause, For):
            return self._for(clause, later)
        if isinstance(clause, Where):
            holds = self.compiler.boolean(clause.condition)
            self._steps.append(lambda rows, frame: rows.where(holds(rows, frame)))
            return later
        if isinstance(clause, GroupBy):
            keys: Sequence[Syntax] = clause.keys
            arrange: Any = _grouped
        elif isinstance(clause, OrderBy):
            keys, arrange = [key.key for key in clause.keys], _ordered
        elif isinstance(clause, Count):
            keys, arrange = (), _counted
        else:
            return None
        readers = [self.compiler.atomic(key, "a key") for key in keys]
        before = {slot: many for slot, many in self._columns.items() if slot in reads(later)}

        def gather(rows: Rows, frame: Frame) -> Rows:
            columns: dict[Any, Sequence[Any]] = {slot: rows.columns[slot] for slot in before}
            for number, read in enumerate(readers):
                columns[Key, number] = read(rows, frame)
            return Rows(rows.item, rows.size, columns)

        def arranged(rows: Rows, frame: Frame) -> Rows:
            values = [rows.columns.pop((Key, number)) for number in range(len(readers))]
            return arrange(clause, rows, values, before, frame)  # type: ignore[no-any-return]

        self._stages.append(([*self._steps, gather], arranged))
        self._steps, self._columns = [], before | dict.fromkeys(clause.slots, False)
        if isinstance(clause, GroupBy):
            self._columns = dict.fromkeys(before, True) | {key.slot: False for key in clause.keys}
        return later

    def _let(self, let: Let, later: Flwor) -> Flwor | None:
        compiler, slot, value = self.compiler, let.slot, let.value
        is_grouped = slot in later.grouped_reads()
        if compiler.is_invariant(value):
            if is_grouped:
                return None
            # It stays one object, by which memoised values know that it has not changed.
            evaluate = self._closures.compile(value, "items")

            def bind(rows: Rows, frame: Frame) -> Rows:
                frame.variables[slot] = evaluate(rows.item, frame)
                return rows

            self._steps.append(bind)
            return later
        is_field = Field.of(value, self._columns) is not None
        if (
            (is_field or compiler.child_column(value) is not None)
            and not is_grouped
            and slot not in reads(inlined := substituted(later, let))
        ):
            return inlined  # type: ignore[return-value]
        if _is_only_a_key(slot, later):
            column, is_many = compiler.atomic(value, "a key"), False
        elif not value.type.many and compiler.is_small(value):
            column, is_many = compiler.single(value), False
        elif is_field:
            items, is_many = compiler.items(value), True
            column = lambda rows, frame: items(rows, frame).sequences()  # noqa: E731
        else:
            return None
        self._columns[slot] = is_many
        self._steps.append(lambda rows, frame: rows.having(slot, column(rows, frame)))
        return later

    def _for(self, clause: For, later: Flwor) -> Flwor | None:
        if (
            len(clause.slots) > 1
            or clause.allows_empty
            or not Field.of(clause.source, self._columns)
        ):
            return None
        source = self.compiler.items(clause.source)
        outer = {slot: many for slot, many in self._columns.items() if slot in reads(later)}

        def expand(rows: Rows, frame: Frame) -> Rows:
            found = source(rows, frame)
            # The rows of one outer item share its sequence, by which memoised values know it.
            shared = {
                slot: cells if is_many else Ragged.of_singles(cells).sequences()
                for slot, is_many in outer.items()
                for cells in [rows.columns[slot]]
            }
            return rows._replace(columns=shared).at(found.owners).having(clause.slot, found.values)

        self._steps.append(expand)
        self._columns = dict.fromkeys(outer, True) | {clause.slot: False}
        return later


def substituted(body: Syntax, let: Let) -> Syntax:
    if let.slot not in reads(body):
        return body
    if isinstance(body, syntax.Variable):
        return let.value
    return body.rewrite(lambda child, _: substituted(child, let))


def _is_only_a_key(slot: int, later: Flwor) -> bool:
    """Whether the variable serves only as a key, so that its column may hold atomic values."""
    variable = syntax.Variable(slot)
    for clause in later.clauses:
        if slot in reads(clause):
            return isinstance(clause, GroupBy)
        if isinstance(clause, GroupBy):
            return False
    parts = later.result.operands if isinstance(later.result, syntax.ArrayConstructor) else ()
    return [part for part in parts if slot in reads(part)] == [Key(variable)]


def _run_steps(
    steps: Sequence[_RowStep], rows: Rows, frame: Frame, finish: Callable[[Rows], object]
) -> None:
    for chunk in rows.chunks():
        if steps:
            _run_steps(steps[1:], steps[0](chunk, frame), frame, finish)
        else:
            finish(chunk)


def _gathered(steps: Sequence[_RowStep], rows: Rows, frame: Frame) -> Rows:
    columns: dict[Any, Any] = defaultdict(list)
    size = 0

    def gather(part: Rows) -> None:
        nonlocal size
        frame.check_items(size := size + part.size)
        for slot, cells in part.columns.items():
            columns[slot] += cells

    _run_steps(steps, rows, frame, gather)
    return Rows(rows.item, size, dict(columns))


def _counted(clause: Count, rows: Rows, *_: object) -> Rows:
    return rows.having(clause.slot, range(1, rows.size + 1))


def _ordered(clause: OrderBy, rows: Rows, keys: list[Items], _: object, frame: Frame) -> Rows:
    return rows.at(sorted_indexes(clause, keys, frame))


def _grouped(
    clause: GroupBy, rows: Rows, keys: list[Items], are_many: dict[Any, bool], frame: Frame
) -> Rows:
    numbers = [group_numbers(folded(*each)) for each in zip(keys, clause.collations, strict=True)]
    members: dict[object, list[int]] = defaultdict(list)
    labels = numbers[0] if len(numbers) == 1 else zip(*numbers, strict=True)
    deque(map(list.append, map(members.__getitem__, labels), range(rows.size)), maxlen=0)
    columns: dict[Any, Sequence[Any]] = {}
    for key, values in zip(clause.keys, keys, strict=True):
        firsts = [values[group[0]] for group in members.values()]
        columns[key.slot] = [str(each) if type(each) is Untyped else each for each in firsts]
    for slot in rows.columns.keys() - columns.keys():
        cells = rows.columns[slot]
        groups: list[Any] = [list(map(cells.__getitem__, group)) for group in members.values()]
        if are_many[slot]:
            groups = list(map(frame.concatenated, groups))
        elif not Ragged.of_singles(cells).has_one_each:
            groups = [Ragged.of_singles(group).values for group in groups]
        columns[slot] = groups
    return Rows(rows.item, len(members), columns)
