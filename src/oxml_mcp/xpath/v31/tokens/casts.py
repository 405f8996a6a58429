"""`instance of`, `treat as`, `cast as` and `castable as`."""

from __future__ import annotations

from typing import Any

from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.tokens.base import Binds, Token
from oxml_mcp.xpath.v31.tokens.type_syntax import read_sequence_type, read_type_name
from oxml_mcp.xpath.v31.values.casting import TARGETS, cast_to_sequence
from oxml_mcp.xpath.v31.values.items import Items, atomic_or_none, atomize, describe_all


class Instance(Token):
    lbp = Binds.INSTANCE
    is_test = True

    def led(self, left: Any) -> Token:
        self.parser.expect("of" if self.text == "instance" else "as")
        self.operands.append(left)
        self.type = read_sequence_type(self.parser)
        self.parser.refuse_operator(self.lbp)
        return self

    def compute(self, focus: Focus) -> Items:
        return [self.type.matches(self.operands[0].compute(focus))]


class Treat(Instance):
    lbp = Binds.TREAT
    is_test = False

    def compute(self, focus: Focus) -> Items:
        items = self.operands[0].compute(focus)
        if not self.type.matches(items):
            raise Fault("XPDY0050", f"{describe_all(items)} is not {self.type.written}")
        return items


class Cast(Token):
    lbp = Binds.CAST

    def led(self, left: Any) -> Token:
        self.parser.expect("as")
        self.operands.append(left)
        self.target = read_type_name(self.parser, TARGETS)
        self.allows_empty = self.parser.accept("?")
        self.parser.refuse_operator(self.lbp)
        return self

    def compute(self, focus: Focus) -> Items:
        return self.cast(self.operands[0].compute(focus))

    def cast(self, items: Items) -> Items:
        value = atomic_or_none(items)
        if value is not None:
            return cast_to_sequence(value, self.target, self.parser.namespaces)
        if not self.allows_empty:
            raise Fault("XPTY0004", f"there is nothing to cast. xs:{self.target}? would allow that")
        return []


class Castable(Cast):
    lbp = Binds.CASTABLE
    is_test = True

    def compute(self, focus: Focus) -> Items:
        values = atomize(self.operands[0].compute(focus))
        try:
            self.cast(values)
        except (Fault, OverflowError):
            return [False]
        return [True]
