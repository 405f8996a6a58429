"""Chooses for each run of a loop between its closures and its columns, by the number of items.

Columns are compiled when they are first needed.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Form, Stage, guarded
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast.texts import MANY, TextCompiler
from oxml_mcp.xpath.output import Output, Push
from oxml_mcp.xpath.syntax import POSITION, SIZE, Flwor, For, Let, Syntax
from oxml_mcp.xpath.tabulation import Cells, Tabulation
from oxml_mcp.xpath.values.items import Item, Items

if TYPE_CHECKING:
    from oxml_mcp.xpath.fast.columns.compiler import ColumnCompiler
    from oxml_mcp.xpath.fast.columns.rows import Rows

#: Adds the results of a loop to a list or an `Output`.
_Adder = Callable[[Item, Frame, Any], Any]
#: Compiles what follows the clauses. What that gives adds the results of some rows to a target.
_Finisher = Callable[["ColumnCompiler", Syntax], "Callable[[Rows, Frame, Any], object] | None"]


def _loops() -> Any:
    return import_module("oxml_mcp.xpath.fast.columns.loops")


class LoopCompiler(TextCompiler):
    def each_kept(self, predicate: Syntax) -> Stage:
        return self._either(super().each_kept(predicate), "filtering", predicate)

    def mapping(self, action: Syntax) -> Stage:
        plain = super().mapping(action)
        is_positional = not action.inputs.isdisjoint((POSITION, SIZE))
        return plain if is_positional else self._either(plain, "mapping", action)

    def _either(self, plain: Stage, loop: str, node: Syntax) -> Stage:
        by_columns = None

        def stage(items: Items, frame: Frame) -> Items:
            nonlocal by_columns
            if len(items) < MANY:
                return plain(items, frame)
            by_columns = by_columns or getattr(_loops(), loop)(self, node)
            return by_columns(items, frame)  # type: ignore[no-any-return]

        return stage

    def build(self, node: Syntax, form: Form) -> Evaluate[Any]:
        if isinstance(node, Cells):
            return _loops().cells(self, node.operand)  # type: ignore[no-any-return]
        if isinstance(node, syntax.Quantified) and node.source.type.many:
            return self.adapt(self._quantified(node), node, "single", form)
        if isinstance(node, Flwor) and (split := _with_lets_outside(node)):
            return self.compile(split, form)
        loop = node.rows if isinstance(node, Tabulation) else node
        if isinstance(loop, Flwor) and loop is not node and (split := _with_lets_outside(loop)):
            return self.compile(replace(split, result=Tabulation(split.result)), form)
        if not (isinstance(loop, Flwor) and _may_be_long(loop)):
            return super().build(node, form)
        plain = super().build(
            _over_variable(loop) if loop is node else Tabulation(_over_variable(loop)), "items"
        )
        run = self._flwor(
            loop,
            lambda item, frame, found: found.extend(plain(item, frame)),
            _collector if loop is node else _tabulator,
        )

        def evaluate(item: Item, frame: Frame) -> Items:
            found: list[Item] = []
            run(item, frame, found)
            return found

        return self.adapt(guarded(evaluate, node), node, "items", form)

    def push(self, node: Syntax) -> Push:
        if isinstance(node, Flwor) and (split := _with_lets_outside(node)):
            return self.push(split)
        if isinstance(node, Flwor) and syntax.NEW in node.inputs and _may_be_long(node):
            return self._flwor(node, super().push(_over_variable(node)), _pusher)
        return super().push(node)

    def _quantified(self, node: syntax.Quantified) -> Evaluate[bool]:
        source, holds = self.unordered(node.source), self.compile(node.test, "boolean")
        slot, decisive = node.slot, not node.is_every
        by_columns = cache(lambda: _loops().quantifying(self, node))

        def decide(item: Item, frame: Frame) -> bool:
            items, variables = source(item, frame), frame.variables
            if type(items) is list and len(items) >= 8 * MANY:
                if (done := by_columns()(items, item, frame)) is None:
                    return decisive
                items = items[done:]
            for each in items:
                variables[slot] = [each]
                if holds(item, frame) == decisive:
                    return decisive
            return not decisive

        return decide

    def _flwor(self, node: Flwor, plain: _Adder, finisher: _Finisher) -> _Adder:
        """`plain` takes the items of the `for` from its variable."""
        first: Any = node.clauses[0]
        source = self.compile(first.source, "items")

        @cache
        def by_columns() -> Any:
            loop = _loops().Loop(self, node)
            finish = loop.rest and finisher(loop.compiler, loop.rest)
            return finish and (loop, finish)

        def run(item: Item, frame: Frame, target: Any) -> Any:
            items = frame.variables[first.slot] = source(item, frame)
            if len(items) < MANY or not by_columns():
                return plain(item, frame, target)
            loop, finish = by_columns()
            return loop.run(items, item, frame, lambda rows: finish(rows, frame, target))

        return run


def _may_be_long(flwor: Flwor) -> bool:
    first = flwor.clauses[0]
    if not (isinstance(first, For) and first.source.type.many and not first.allows_empty):
        return False
    return first.source != syntax.Variable(first.slot)


def _over_variable(flwor: Flwor) -> Flwor:
    """The source is evaluated once, to choose, and then kept in the loop's own variable."""
    first: Any = flwor.clauses[0]
    source = syntax.Variable(first.slot, first.source.type)
    return replace(flwor, clauses=(replace(first, source=source), *flwor.clauses[1:]))


def _with_lets_outside(flwor: Flwor) -> Flwor | None:
    """`let … for …` as `let … return for …`, unless `group by` would repeat their values."""
    clauses = flwor.clauses
    count = next((n for n, each in enumerate(clauses) if not isinstance(each, Let)), 0)
    if not (count and isinstance(clauses[count], For)):
        return None
    inner = replace(flwor, clauses=clauses[count:])
    if any(let.slots[0] in inner.grouped_reads() for let in clauses[:count]):
        return None
    return replace(flwor, clauses=clauses[:count], result=inner)


def _collector(compiler: ColumnCompiler, result: Syntax) -> Any:
    items = compiler.items(result)
    return lambda rows, frame, found: frame.extend(found, items(rows, frame).values)


def _tabulator(compiler: ColumnCompiler, result: Syntax) -> Any:
    if not isinstance(result, syntax.ArrayConstructor):
        return None
    parts = [compiler.items(operand) for operand in result.operands]
    return lambda rows, frame, tables: tables.append([part(rows, frame) for part in parts])


def _pusher(compiler: ColumnCompiler, result: Syntax) -> Any:
    push = compiler.closures.push(result)

    def finish(rows: Rows, frame: Frame, out: Output) -> None:
        compiler.by_row(result, lambda item, frame: push(item, frame, out))(rows, frame)

    return finish if syntax.NEW in result.inputs else None
