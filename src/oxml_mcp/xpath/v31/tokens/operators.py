"""Logic, arithmetic, comparisons, and the operators that combine sequences."""

from __future__ import annotations

from oxml_mcp.xpath.ordering import ORDERINGS
from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.tokens.base import Binary, Binds, Chain, Token
from oxml_mcp.xpath.v31.values.arithmetic import calculate, in_type_of
from oxml_mcp.xpath.v31.values.atomic import spell
from oxml_mcp.xpath.v31.values.comparing import compare, compare_automatically, compare_generally
from oxml_mcp.xpath.v31.values.items import Items, atomic_or_none, atomize, truth
from oxml_mcp.xpath.v31.values.types import ANY_NODE, AtomicType, optional, several

VALUE_COMPARISONS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}

_NUMBER = optional(AtomicType("numeric"), "a number")
_INTEGER = optional(AtomicType("integer"), "an xs:integer")
_NODE = optional(ANY_NODE, "one node")
_NODES = several(ANY_NODE, "nodes")


class Comma(Chain):
    lbp = Binds.COMMA

    def compute(self, focus: Focus) -> Items:
        return focus.run.concatenated([operand.compute(focus) for operand in self.operands])


class Logic(Chain):
    is_test = True

    def compute(self, focus: Focus) -> Items:
        decisive = self.text == "or"
        for operand in self.operands:
            if truth(operand.compute(focus)) == decisive:
                return [decisive]
        return [not decisive]


class Or(Logic):
    lbp = Binds.OR


class And(Logic):
    lbp = Binds.AND


class GeneralComparison(Binary):
    lbp = Binds.COMPARISON
    is_test = True

    def compute(self, focus: Focus) -> Items:
        left, right = self.operands
        return [self.holds(atomize(left.compute(focus)), atomize(right.compute(focus)))]

    def holds(self, lefts: Items, rights: Items) -> bool:
        is_automatic = self.parser.auto and self.text in ORDERINGS
        compare_pair = compare_automatically if is_automatic else compare_generally
        for left in lefts:
            for right in rights:
                if compare_pair(self.text, left, right, self.parser.namespaces):
                    return True
        return False


class ValueComparison(Binary):
    lbp = Binds.COMPARISON
    is_test = True

    def compute(self, focus: Focus) -> Items:
        left, right = [atomic_or_none(operand.compute(focus)) for operand in self.operands]
        if left is None or right is None:
            return []
        return [compare(VALUE_COMPARISONS[self.text], left, right)]


class NodeComparison(Binary):
    lbp = Binds.COMPARISON
    is_test = True

    def compute(self, focus: Focus) -> Items:
        left, right = [_NODE.convert(side.compute(focus), "each side") for side in self.operands]
        if not left or not right:
            return []
        if self.text == "is":
            return [left[0] == right[0]]
        first, second = focus.run.order_key(left[0]), focus.run.order_key(right[0])
        return [first < second if self.text == "<<" else first > second]


class Concatenation(Chain):
    lbp = Binds.CONCATENATION

    def compute(self, focus: Focus) -> Items:
        values = [atomic_or_none(operand.compute(focus)) for operand in self.operands]
        return [focus.run.joined([spell(value) for value in values if value is not None])]


class Range(Binary):
    lbp = Binds.RANGE

    def compute(self, focus: Focus) -> Items:
        first, last = [_INTEGER.convert(end.compute(focus), "each end") for end in self.operands]
        if not first or not last:
            return []
        focus.run.check_items(last[0] - first[0] + 1)
        return range(int(first[0]), last[0] + 1)


class Arithmetic(Chain):
    def compute(self, focus: Focus) -> Items:
        result, *others = [atomic_or_none(operand.compute(focus)) for operand in self.operands]
        for symbol, other in zip(self.symbols, others, strict=True):
            if result is None or other is None:
                return []
            result = calculate(symbol, result, other)
        return [result]


class Sum(Arithmetic):
    lbp = Binds.SUM

    def nud(self) -> Token:
        self.parser.refuse_inside(Binds.MAP, self)
        signs = [self.text]
        while self.parser.next_token.text in ("+", "-"):
            signs.append(self.parser.advance().text)
        signed = self.become(Signed, self.parser.expression(Binds.SIGN))
        signed.factor = (-1) ** signs.count("-")
        return signed


class Product(Arithmetic):
    lbp = Binds.PRODUCT


class Signed(Token):
    factor: int

    def compute(self, focus: Focus) -> Items:
        numbers = _NUMBER.convert(self.operands[0].compute(focus), "what follows a sign")
        return [in_type_of(number, number * self.factor) for number in numbers]


class NodeSets(Chain):
    is_test = True

    def compute(self, focus: Focus) -> Items:
        first, *others = [_NODES.convert(o.compute(focus), "each side") for o in self.operands]
        nodes = set(first)
        for symbol, other in zip(self.symbols, others, strict=True):
            if symbol == "intersect":
                nodes.intersection_update(other)
            elif symbol == "except":
                nodes.difference_update(other)
            else:
                nodes.update(other)
        return focus.run.in_document_order(nodes)


class Union(NodeSets):
    lbp = Binds.UNION


class Intersection(NodeSets):
    lbp = Binds.INTERSECTION
