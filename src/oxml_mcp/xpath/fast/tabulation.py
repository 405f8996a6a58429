"""Syntax for a caller that wants the results of a loop as columns, as one pass does."""

from __future__ import annotations

from oxml_mcp.xpath.compiler.base import Compiler, rule
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.fast.columns.rows import Ragged
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import Syntax
from oxml_mcp.xpath.values.atomic import Atomic
from oxml_mcp.xpath.values.items import Item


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
