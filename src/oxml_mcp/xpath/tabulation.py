"""Syntax for a caller that wants the results of a loop as columns, as one pass and tables do."""

from __future__ import annotations

from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import ITEM, Inputs, Syntax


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

    The value is one list, with an item or None for each member, or empty if the operand has no
    fast column form. A node's string value may replace the node.
    """

    operand: Syntax
    refocuses = ("operand",)

    def _inputs(self) -> Inputs:
        return super()._inputs() | {ITEM}
