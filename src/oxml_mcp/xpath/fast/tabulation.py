"""Syntax for a caller that wants the results of a loop as columns, as one pass does."""

from __future__ import annotations

from oxml_mcp.xpath.compiler.base import Compiler, rule
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast.columns.rows import Ragged
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import ITEM, Inputs, Syntax
from oxml_mcp.xpath.values.atomic import Atomic
from oxml_mcp.xpath.values.items import Item, Items


class Key(Syntax):
    """One atomic value at most, as `group by` and `order by` take it."""

    operand: Syntax

    def _type(self) -> StaticType:
        return StaticType("atomic", optional=True)


class Tabulation(Syntax):
    """`rows` gives arrays of one length. The value is a list of tables that hold those rows.

    A table is a list with a `Ragged` for each place in the arrays.
    """

    rows: Syntax


class Cells(Syntax):
    """The operand for each member of the context item, an array of items.

    The value is empty unless that is quick. Or else it is one list, with an item or None for each
    member. The text of a node may stand for it.
    """

    operand: Syntax
    refocuses = ("operand",)

    def _inputs(self) -> Inputs:
        return super()._inputs() | {ITEM}


@rule(Cells, "items")
def _cells(compiler: Compiler, node: Cells) -> Evaluate[Items]:
    return lambda item, frame: []


@rule(Key, "single")
def _key(compiler: Compiler, node: Key) -> Evaluate[Atomic]:
    return compiler.atomic(node.operand, "a key")


@rule(Tabulation, "items")
def _tabulation(compiler: Compiler, node: Tabulation) -> Evaluate[list[list[Ragged]]]:
    arrays = compiler.compile(node.rows, "items")

    def transposed(item: Item, frame: Frame) -> list[list[Ragged]]:
        rows = [array.members for array in arrays(item, frame)]
        return [list(map(Ragged.of_sequences, zip(*rows, strict=True)))] if rows else []

    return transposed
