"""Logic, arithmetic, comparisons, casts, and the operators that combine sequences."""

from __future__ import annotations

import math
from decimal import Decimal
from typing import Any

from oxml_mcp.document.nodes import is_element
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Compiler, Form, guarded, rule
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.dialects import PairTest
from oxml_mcp.xpath.faults import FAILURES, Fault, located
from oxml_mcp.xpath.syntax import Comparison, Literal, Syntax, ValueComparison
from oxml_mcp.xpath.values.arithmetic import in_type_of
from oxml_mcp.xpath.values.atomic import NUMBERS, Atomic
from oxml_mcp.xpath.values.comparing import COMPARISONS, ORDERINGS, compare
from oxml_mcp.xpath.values.items import NODES, Item, Items, appended, describe_all
from oxml_mcp.xpath.values.notes import Notes
from oxml_mcp.xpath.values.ordering import local_date_fault
from oxml_mcp.xpath.values.types import (
    ANY_NODE,
    AtomicType,
    NodeType,
    optional,
    several,
    wrong_value,
)

_INTEGER = optional(AtomicType("integer"), "an xs:integer")
_NODE = optional(ANY_NODE, "one node")
_NODES = several(ANY_NODE, "nodes")


@rule(syntax.Concatenation, "items")
def _concatenation(compiler: Compiler, node: syntax.Concatenation) -> Evaluate[Items]:
    parts = [compiler.compile(operand, "items") for operand in node.operands]
    if not (parts and isinstance(node.operands[0], syntax.Variable)):
        return lambda item, frame: frame.concatenated([part(item, frame) for part in parts])

    def extend(item: Item, frame: Frame) -> Items:
        first = parts[0](item, frame)
        rest = frame.concatenated([part(item, frame) for part in parts[1:]])
        frame.check_items(len(first) + len(rest))
        return appended(first, rest)

    return extend


@rule(syntax.Logic, "single")
def _logic(compiler: Compiler, node: syntax.Logic) -> Evaluate[bool]:
    operands = []
    for operand in node.operands:
        operands.append(compiler.compile(operand, "boolean"))
    decisive, (first, second, *others) = node.symbol == "or", operands

    def decide(item: Item, frame: Frame) -> bool:
        for operand in operands:
            if operand(item, frame) == decisive:
                return decisive
        return not decisive

    if others:
        return decide
    if decisive:
        return lambda item, frame: first(item, frame) or second(item, frame)
    return lambda item, frame: first(item, frame) and second(item, frame)


@rule(syntax.If)
def _if(compiler: Compiler, node: syntax.If, form: Form) -> Evaluate[Any]:
    holds = compiler.compile(node.condition, "boolean")
    then, otherwise = compiler.compile(node.then, form), compiler.compile(node.otherwise, form)
    return lambda item, frame: then(item, frame) if holds(item, frame) else otherwise(item, frame)


def pair_test(compiler: Compiler, node: Comparison | ValueComparison) -> PairTest:
    """For one value of each side."""
    test = compiler.dialect.pair_test(node.symbol, node.span, compiler.environment.namespaces)
    if not (compiler.dialect.is_auto and node.symbol in ORDERINGS):
        return test
    if any(
        isinstance(side, Comparison) and side.symbol in ORDERINGS
        for side in (node.left, node.right)
    ):
        return lambda left, right, notes: notes.saw_chain() or test(left, right, notes)
    literals = [side for side in (node.left, node.right) if isinstance(side, Literal)]
    texts = [side for side in literals if isinstance(side.value, str)]
    may_be_versions = "atomic" in (node.left.type.kind, node.right.type.kind)
    for side in () if may_be_versions else texts:
        if fault := local_date_fault(side.value):
            raise located(fault, side.offset)
    if len(literals) != 1 or not texts or not is_word(texts[0].value):
        return test
    holds = ORDERINGS[node.symbol]
    return lambda left, right, notes: (
        holds(left, right)
        if isinstance(left, str) and isinstance(right, str)
        else test(left, right, notes)
    )


def is_word(literal: str) -> bool:
    """`title < 'M'` asks for the order of texts, in which the title "1984" has a place too."""
    return literal[:1].isalpha() and not any(map(str.isdigit, literal))


@rule(Comparison, "single")
def _general_comparison(compiler: Compiler, node: Comparison) -> Evaluate[bool]:
    test, (left, right) = pair_test(compiler, node), _sides(compiler, node)

    def holds(item: Item, frame: Frame) -> bool:
        lefts, rights = left(item, frame), right(item, frame)
        try:
            return any_pair(test, lefts, rights, frame.context.notes)
        except FAILURES as error:
            raise located(error, node.offset) from None

    return holds


def any_pair(test: PairTest, lefts: Items, rights: Items, notes: Notes) -> bool:
    for left in lefts:
        for right in rights:
            if test(left, right, notes):
                return True
    return False


def compares_existence(compiler: Compiler, node: Comparison) -> bool:
    """Whether XPath 1.0 may compare a boolean with a node-set, as with whether that is empty."""
    kinds = {node.left.type.kind, node.right.type.kind}
    is_xpath1 = compiler.dialect.converts and not compiler.dialect.is_auto
    return (
        is_xpath1 and kinds <= {"boolean", "node", "item"} and kinds not in ({"node"}, {"boolean"})
    )


def _sides(compiler: Compiler, node: Comparison) -> list[Evaluate[Items]]:
    def beside(side: Syntax, other: Syntax) -> Evaluate[Items]:
        items, values = compiler.compile(side, "items"), compiler.values(side)
        others = compiler.compile(other, "items")

        def convert(item: Item, frame: Frame) -> Items:
            if bool in map(type, others(item, frame)[:1]):
                found = items(item, frame)
                if not found or type(found[0]) in NODES:
                    return [bool(found)]
            return values(item, frame)

        return convert

    left, right = node.left, node.right
    if not compares_existence(compiler, node):
        return [compiler.values(left), compiler.values(right)]
    if "boolean" in (left.type.kind, right.type.kind) and "node" in (
        left.type.kind,
        right.type.kind,
    ):
        tests = [compiler.compile(side, "boolean") for side in (left, right)]
        return [compiler.adapt(test, node, "single", "items") for test in tests]
    return [
        compiler.values(side) if side.type.is_atomic else beside(side, other)
        for side, other in ((left, right), (right, left))
    ]


@rule(ValueComparison, "single")
def _value_comparison(compiler: Compiler, node: ValueComparison) -> Evaluate[bool | None]:
    symbol = node.symbol
    if symbol not in COMPARISONS:
        return guarded(_node_comparison(compiler, node), node)
    left, right = compiler.atomic(node.left, "each side"), compiler.atomic(node.right, "each side")
    test = pair_test(compiler, node) if compiler.dialect.is_auto else None
    is_equality, holds = symbol not in ORDERINGS, COMPARISONS[symbol]

    def decide(item: Item, frame: Frame) -> bool | None:
        try:
            first, second = left(item, frame), right(item, frame)
            if first is None or second is None:
                return None
            if is_equality and isinstance(first, str) and isinstance(second, str):
                return holds(first, second)
            return (
                test(first, second, frame.context.notes) if test else compare(symbol, first, second)
            )
        except FAILURES as error:
            raise located(error, node.offset) from None

    return decide


def _node_comparison(compiler: Compiler, node: ValueComparison) -> Evaluate[bool | None]:
    sides = [compiler.compile(side, "items") for side in (node.left, node.right)]

    def decide(item: Item, frame: Frame) -> bool | None:
        left, right = [_NODE.convert(side(item, frame), "each side") for side in sides]
        if not left or not right:
            return None
        if node.symbol == "is":
            return bool(left[0] == right[0])
        first, second = frame.context.order_key(left[0]), frame.context.order_key(right[0])
        return first < second if node.symbol == "<<" else first > second

    return decide


def empty_is_nan(compiler: Compiler, operand: Syntax) -> bool:
    """XPath 1.0 makes NaN of a path that matches nothing, and 3.1 an empty result."""
    dialect = compiler.dialect
    return dialect.takes_first or (dialect.converts and operand.type.kind == "node")


def of_empty(compiler: Compiler, frame: Frame, *sides: tuple[Atomic, bool]) -> Atomic:
    """NaN or None, for two operands of which one is empty. Each comes with `empty_is_nan`."""
    if all(is_nan if value is None else type(value) in NUMBERS for value, is_nan in sides):
        return compiler.dialect.number(None, frame.context.notes)
    return None


@rule(syntax.Arithmetic, "single")
def _arithmetic(compiler: Compiler, node: syntax.Arithmetic) -> Evaluate[Atomic]:
    first, *others = [compiler.operand(operand, "each operand") for operand in node.operands]
    first_is_nan, *are_nan = [empty_is_nan(compiler, operand) for operand in node.operands]
    links = list(zip(node.symbols, others, are_nan, strict=True))
    calculate = compiler.dialect.calculate

    def evaluate(item: Item, frame: Frame) -> Atomic:
        try:
            result, is_nan = first(item, frame), first_is_nan
            for symbol, operand, other_is_nan in links:
                other = operand(item, frame)
                if result is not None and other is not None:
                    result = calculate(symbol, result, other)
                elif not (
                    result := of_empty(compiler, frame, (result, is_nan), (other, other_is_nan))
                ):
                    return None
            return result
        except FAILURES as error:
            raise located(error, node.offset) from None

    return evaluate


@rule(syntax.Signed, "single")
def _signed(compiler: Compiler, node: syntax.Signed) -> Evaluate[Atomic]:
    role, dialect = "what follows a sign", compiler.dialect
    operand, is_nan = compiler.operand(node.operand, role), empty_is_nan(compiler, node.operand)

    def evaluate(item: Item, frame: Frame) -> Atomic:
        number = operand(item, frame)
        if number is None:
            return dialect.number(None, frame.context.notes) if is_nan else None
        if type(number) not in NUMBERS:
            raise wrong_value(role, "a number", [number])
        if dialect.converts and type(number) is int and not number:
            number = Decimal(0)  # which keeps a sign, for `1 div -0`
        elif not (dialect.converts or number or isinstance(number, float)):
            return in_type_of(number, number)  # a decimal has no negative zero
        return in_type_of(number, number * -1 if node.is_negated else number)

    return guarded(evaluate, node)


def as_integer(value: Atomic) -> Atomic:
    """Under "auto" a whole number serves as an integer, as `@n * 2` gives a decimal."""
    is_whole = isinstance(value, Decimal | float) and math.isfinite(value) and value == int(value)
    return int(value) if is_whole else value


@rule(syntax.Range, "items")
def _range(compiler: Compiler, node: syntax.Range) -> Evaluate[Items]:
    ends = [compiler.values(node.first), compiler.values(node.last)]
    converts = compiler.dialect.converts
    most = 1 if converts and not compiler.dialect.is_auto else 2  # XSLT 1.0 takes the first

    def evaluate(item: Item, frame: Frame) -> Items:
        given = [end(item, frame)[:most] for end in ends]
        if converts:
            given = [list(map(as_integer, values)) for values in given]
        first, last = [_INTEGER.convert(values, "each end") for values in given]
        if not first or not last:
            return []
        frame.check_items(last[0] - first[0] + 1)
        return range(int(first[0]), last[0] + 1)

    return guarded(evaluate, node)


@rule(syntax.SetOperation, "items")
def _set_operation(compiler: Compiler, node: syntax.SetOperation) -> Evaluate[Items]:
    operands = [
        (compiler.compile(each, "items"), each.type.kind == "node") for each in node.operands
    ]
    updates = {"intersect": set.intersection_update, "except": set.difference_update}
    steps = [updates.get(symbol, set.update) for symbol in ("|", *node.symbols)]

    def evaluate(item: Item, frame: Frame) -> Items:
        nodes: set[Item] = set()
        for update, (operand, are_nodes) in zip(steps, operands, strict=True):
            found = operand(item, frame)
            update(nodes, found if are_nodes else _NODES.convert(found, "each side"))
        return compiler.in_document_order(nodes, frame)

    return guarded(evaluate, node)


@rule(syntax.InstanceOf, "single")
def _instance_of(compiler: Compiler, node: syntax.InstanceOf) -> Evaluate[bool]:
    operand, wanted = compiler.compile(node.operand, "items"), node.wanted
    if wanted.item == NodeType("element") and wanted.least == wanted.most == 1:  # the usual case
        return lambda item, frame: len(found := operand(item, frame)) == 1 and is_element(found[0])
    return lambda item, frame: wanted.matches(operand(item, frame))


@rule(syntax.Treat, "items")
def _treat(compiler: Compiler, node: syntax.Treat) -> Evaluate[Items]:
    operand = compiler.compile(node.operand, "items")

    def check(item: Item, frame: Frame) -> Items:
        items: Items = operand(item, frame)
        if not node.wanted.matches(items):
            raise Fault("XPDY0050", f"{describe_all(items)} is not {node.wanted.written}")
        return items

    return guarded(check, node)


def _cast_values(compiler: Compiler, node: syntax.Cast | syntax.Castable, values: Items) -> Items:
    if len(values) > 1:
        raise wrong_value("what is cast", "one value", values)
    if values:
        namespaces = dict(node.namespaces) or compiler.environment.namespaces
        return compiler.dialect.cast(values[0], node.target, namespaces)
    if not node.allows_empty:
        raise Fault("XPTY0004", f"there is nothing to cast. xs:{node.target}? would allow that")
    return []


@rule(syntax.Cast, "items")
def _cast(compiler: Compiler, node: syntax.Cast) -> Evaluate[Items]:
    values = compiler.values(node.operand)
    return guarded(lambda item, frame: _cast_values(compiler, node, values(item, frame)), node)


@rule(syntax.Castable, "single")
def _castable(compiler: Compiler, node: syntax.Castable) -> Evaluate[bool]:
    values = compiler.values(node.operand)

    def evaluate(item: Item, frame: Frame) -> bool:
        found = values(item, frame)
        try:
            _cast_values(compiler, node, found)
        except FAILURES:
            return False
        return True

    return evaluate
