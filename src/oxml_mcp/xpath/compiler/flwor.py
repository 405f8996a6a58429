"""FLWOR expressions and quantifiers.

`for`, `let` and `where` pass each binding of the variables on at once. `group by`, `order by` and
`count` first gather all the bindings as rows.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Compiler, Form, guarded, push_rule, rule
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.output import Push
from oxml_mcp.xpath.syntax import Clause, Count, For, GroupBy, Let, OrderBy, Syntax, Where
from oxml_mcp.xpath.values.atomic import Untyped
from oxml_mcp.xpath.values.collations import folded
from oxml_mcp.xpath.values.items import Array, Item, Items
from oxml_mcp.xpath.values.sorting import group_numbers, ranks

#: Runs the remaining clauses for the variables as they are bound now, and adds to a list or an
#: `Output`. Lets pass on a call in tail position.
_Continuation: TypeAlias = Callable[[Item, Frame, Any], Any]
#: The value of each variable, and then each key.
_Row: TypeAlias = list[Any]


@rule(syntax.Quantified, "single")
def _quantified(compiler: Compiler, node: syntax.Quantified) -> Evaluate[bool]:
    source, holds = compiler.compile(node.source, "items"), compiler.compile(node.test, "boolean")
    slot, decisive = node.slot, not node.is_every

    def decide(item: Item, frame: Frame) -> bool:
        variables = frame.variables
        for each in source(item, frame):
            variables[slot] = [each]
            if holds(item, frame) == decisive:
                return decisive
        return not decisive

    return decide


@rule(syntax.Windows, "items")
def _windows(compiler: Compiler, node: syntax.Windows) -> Evaluate[Items]:
    size_of, starts = (
        compiler.compile(node.size, "single"),
        compiler.compile(node.starts, "boolean"),
    )
    ends = compiler.compile(node.ends, "boolean") if node.ends else None

    def evaluate(item: Item, frame: Frame) -> Items:
        size, variables, first = size_of(item, frame), frame.variables, 1
        windows: list[list[int]] = []
        while first <= size:
            variables[node.first_slot], last = [first], first
            if not starts(item, frame):
                pass
            elif ends is None:
                if windows:
                    windows[-1][1] = first - 1
                windows.append([first, size])
            else:
                for last in range(first, size + 1):
                    variables[node.last_slot] = [last]
                    if ends(item, frame) or (last == size and not node.needs_end):
                        windows.append([first, last])
                        break
            first = (first if node.is_sliding else last) + 1
        return [Array([[first], [last]]) for first, last in windows]

    return evaluate


@rule(syntax.Flwor)
def _flwor(compiler: Compiler, node: syntax.Flwor, form: Form) -> Evaluate[Any]:
    lets = [clause for clause in node.clauses if isinstance(clause, Let)]
    if len(lets) < len(node.clauses):
        return compiler.adapt(guarded(_loop(compiler, node), node), node, "items", form)
    values = [(let.slot, compiler.compile(let.value, "items")) for let in lets]
    result = compiler.compile(node.result, form)

    def bind(item: Item, frame: Frame) -> Any:
        for slot, value in values:
            frame.variables[slot] = value(item, frame)
        return result(item, frame)

    return bind


@push_rule(syntax.Flwor)
def _pushed_flwor(compiler: Compiler, node: syntax.Flwor) -> Push:
    return _clauses(compiler, node, compiler.push(node.result), is_bounded=False)


def _loop(compiler: Compiler, node: syntax.Flwor) -> Evaluate[Items]:
    run = _clauses(compiler, node, _emitter(compiler, node.result), is_bounded=True)

    def evaluate(item: Item, frame: Frame) -> Items:
        found: list[Item] = []
        run(item, frame, found)
        return found

    return evaluate


def _clauses(
    compiler: Compiler, node: syntax.Flwor, result: _Continuation, *, is_bounded: bool
) -> _Continuation:
    """With `is_bounded`, the results go to a list, whose length is checked."""
    stages = []
    pending: list[Clause] = []
    bound: list[int] = []
    for index, clause in enumerate(node.clauses):
        if isinstance(clause, For | Let | Where):
            pending.append(clause)
            bound += clause.slots
            continue
        read = frozenset[Any]().union(*map(syntax.reads, (*node.clauses[index + 1 :], node.result)))
        bound = [slot for slot in bound if slot in read]
        keys: Sequence[Syntax] = ()
        if isinstance(clause, GroupBy | OrderBy):
            keys = clause.keys if isinstance(clause, GroupBy) else [key.key for key in clause.keys]
        gather = _chain(compiler, pending, _gatherer(compiler, bound, keys), is_bounded=True)
        pending, bound = [], [*bound, *clause.slots]
        stages.append((gather, clause, tuple(bound)))
    finish = _chain(compiler, pending, result, is_bounded=is_bounded)

    def run(item: Item, frame: Frame, found: Any) -> None:
        rows: list[_Row] = [[]]
        slots: Sequence[int] = ()
        for gather, clause, next_slots in stages:
            gathered: list[_Row] = []
            for row in rows:
                frame.variables.update(zip(slots, row, strict=False))
                gather(item, frame, gathered)
            rows, slots = _arrange(clause, next_slots, gathered, frame), next_slots
        for row in rows:
            frame.variables.update(zip(slots, row, strict=False))
            finish(item, frame, found)

    return run if stages else finish


def _chain(
    compiler: Compiler, clauses: Sequence[Clause], last: _Continuation, *, is_bounded: bool
) -> _Continuation:
    holds = None
    for clause in reversed(clauses):
        if isinstance(clause, For):
            last, holds = _for(compiler, clause, holds, last, is_bounded), None
        elif isinstance(clause, Let):
            last, holds = _let(compiler, clause, _where(holds, last)), None
        elif isinstance(clause, Where):
            last, holds = _where(holds, last), compiler.compile(clause.condition, "boolean")
    return _where(holds, last)


def _for(
    compiler: Compiler,
    clause: For,
    holds: Evaluate[bool] | None,
    rest: _Continuation,
    is_bounded: bool,
) -> _Continuation:
    source = compiler.compile(clause.source, "items")
    slot, position_slot = clause.slot, clause.position_slot
    limit = compiler.environment.limits.range_items

    def run(item: Item, frame: Frame, found: list[Any]) -> None:
        items, variables = source(item, frame), frame.variables
        for position, each in enumerate(items, 1):
            variables[slot] = [each]
            if position_slot is not None:
                variables[position_slot] = [position]
            if holds is None or holds(item, frame):
                rest(item, frame, found)
                if is_bounded and len(found) > limit:
                    frame.check_items(len(found))
        if clause.allows_empty and not items:
            variables[slot], variables[position_slot] = [], [0]
            _where(holds, rest)(item, frame, found)

    return run


def _let(compiler: Compiler, clause: Let, rest: _Continuation) -> _Continuation:
    slot, value = clause.slot, compiler.compile(clause.value, "items")

    def run(item: Item, frame: Frame, found: Any) -> Any:
        frame.variables[slot] = value(item, frame)
        return rest(item, frame, found)

    return run


def _where(holds: Evaluate[bool] | None, rest: _Continuation) -> _Continuation:
    if holds is None:
        return rest
    return lambda item, frame, found: rest(item, frame, found) if holds(item, frame) else None


def _emitter(compiler: Compiler, result: Syntax) -> _Continuation:
    evaluate = compiler.compile(result, "single" if result.type.is_one else "items")
    if result.type.is_one:
        return lambda item, frame, found: found.append(evaluate(item, frame))

    def emit(item: Item, frame: Frame, found: list[Any]) -> None:
        items = evaluate(item, frame)
        if len(items) > 1:
            frame.check_items(len(found) + len(items))
        found += items

    return emit


def _gatherer(compiler: Compiler, slots: Sequence[int], keys: Sequence[Syntax]) -> _Continuation:
    readers = [compiler.atomic(key, "a key") for key in keys]

    def gather(item: Item, frame: Frame, rows: list[Any]) -> None:
        row = list(map(frame.variables.__getitem__, slots))
        for read in readers:
            row.append(read(item, frame))
        rows.append(row)

    return gather


def _arrange(clause: Clause, slots: Sequence[int], rows: list[_Row], frame: Frame) -> list[_Row]:
    if isinstance(clause, Count):
        return [[*row, [number]] for number, row in enumerate(rows, 1)]
    if isinstance(clause, GroupBy):
        return _grouped(clause, slots, rows, frame)
    assert isinstance(clause, OrderBy)
    columns = range(len(slots), len(slots) + len(clause.keys))
    order = sorted_indexes(clause, [[row[column] for row in rows] for column in columns], frame)
    return [rows[index] for index in order]


def sorted_indexes(clause: OrderBy, columns: Sequence[Items], frame: Frame) -> list[int]:
    """Each column has one key's value, or None, for all the rows."""
    notes = frame.context.notes if frame.environment.dialect.is_auto else None
    order = list(range(len(columns[0])))
    # Each sort is stable, so the first key goes last.
    for key, values in zip(clause.keys[::-1], columns[::-1], strict=True):
        try:
            keys = ranks(values, key.collation, notes, empty_is_greatest=key.empty_is_greatest)
        except FAILURES as error:
            raise located(error, key.offset) from None
        order.sort(key=keys.__getitem__, reverse=key.is_descending)
    return order


def _grouped(clause: GroupBy, slots: Sequence[int], rows: list[_Row], frame: Frame) -> list[_Row]:
    columns = {key.slot: column for column, key in enumerate(clause.keys, len(slots))}
    numbers = [
        group_numbers(folded([row[column] for row in rows], collation))
        for column, collation in enumerate(clause.collations, len(slots))
    ]
    groups: dict[object, list[_Row]] = {}
    for number, row in zip(zip(*numbers, strict=True), rows, strict=True):
        groups.setdefault(number, []).append(row)

    def value(group: list[_Row], column: int, slot: int) -> Items:
        if slot not in columns:
            return frame.concatenated([row[column] for row in group])
        key = group[0][columns[slot]]
        return [] if key is None else [str(key) if type(key) is Untyped else key]

    return [[value(group, *place) for place in enumerate(slots)] for group in groups.values()]
