"""Steps, predicates, `/` and `!`, as the specification defines them. See also `fast`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from oxml_mcp.errors import truncate
from oxml_mcp.xpath.items import NameUse
from oxml_mcp.xpath.v1.axes import AXES, REVERSE_AXES
from oxml_mcp.xpath.v31.context import Focus, Run
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.tokens.base import Binds, Constant, Token
from oxml_mcp.xpath.v31.tokens.type_syntax import KIND_TESTS, read_kind_test
from oxml_mcp.xpath.v31.values.atomic import NUMBERS
from oxml_mcp.xpath.v31.values.items import NODES, Item, Items, describe, truth
from oxml_mcp.xpath.v31.values.types import ANY_NODE, NodeType

_STARTS_OF_STEPS = ("@", ".", "..", "$", "(", "[", "?")


class Step(Token):
    """Its operands are its predicates."""

    is_test = True
    axis: str
    test: NodeType

    def compute(self, focus: Focus) -> Items:
        node = focus.context_node()
        along = AXES[self.axis](focus.run.document_of(node), node)
        nodes: Items = list(filter(self.test.matches, along))
        for predicate in self.operands:
            nodes = filtered(nodes, predicate, focus)
        return nodes[::-1] if self.axis in REVERSE_AXES else nodes


def step(place: Token, axis: str, test: NodeType) -> Step:
    token = place.become(Step)
    token.axis, token.test = axis, test
    return token


def read_step(name: Token, axis: str | None = None) -> Step:
    """From just after the first token of the node test."""
    parser = name.parser
    if name.text in KIND_TESTS and parser.next_token.text == "(":
        test = read_kind_test(parser)
        usual_axis = test.kind if test.kind in ("attribute", "namespace") else "child"
        return step(name, axis or usual_axis, test)
    kind = axis if axis in ("attribute", "namespace") else "element"
    uri, local = parser.resolve(name, parser.default_namespace if kind == "element" else "")
    if uri is not None and local is not None and kind != "namespace":
        end = name.start + len(name.text)
        parser.names.append(NameUse(uri, local, kind == "attribute", name.start, end))
    return step(name, axis or "child", NodeType(str(kind), uri, local))


def read_axis_step(axis: Token) -> Step:
    if axis.text not in AXES:
        raise axis.fails(
            f"there is no axis `{truncate(axis.text)}`. The axes are {', '.join(AXES)}"
        )
    axis.parser.expect("::")
    return read_step(axis.parser.advance(), axis.text)


class At(Token):
    def nud(self) -> Token:
        return read_step(self.parser.advance(), "attribute")


class Parent(Token):
    def nud(self) -> Token:
        return step(self, "parent", ANY_NODE)


class Root(Token):
    is_test = True

    def compute(self, focus: Focus) -> Items:
        return [focus.run.document_of(focus.context_node()).top]


class Path(Token):
    lbp = Binds.PATH

    def nud(self) -> Token:
        self.parser.refuse_inside(Binds.PATH, self)
        root, following = self.become(Root), self.parser.next_token
        has_steps = (
            self.text == "//"
            or following.text in _STARTS_OF_STEPS
            or isinstance(following, Constant)
            or following.symbol == "(name)"
        )
        return self.led(root) if has_steps else root

    def led(self, left: Any) -> Token:
        if self.text == "//":
            left = self.become(Path, left, step(self, "descendant-or-self", ANY_NODE))
        self.operands += left, self.parser.expression(self.lbp)
        self.is_test = self.operands[1].is_test
        return self

    def compute(self, focus: Focus) -> Items:
        left, right = self.operands
        starts = only_nodes(left.compute(focus))
        return path_result(focus.run, map(right.compute, focus.each(starts)))


def only_nodes(items: Items) -> Items:
    for item in items:
        if type(item) not in NODES:
            cause = f"`/` goes on from nodes, not from {describe(item)}. For values, use `!`"
            raise Fault("XPTY0019", cause)
    return items


def path_result(run: Run, parts: Iterable[Items]) -> Items:
    """Nodes in document order without duplicates, or other items as they come."""
    nodes: dict[Item, None] = {}
    values: list[Item] = []
    for part in parts:
        run.check_items(len(values) + len(part))
        for item in part:
            if type(item) in NODES:
                nodes[item] = None
            else:
                values.append(item)
    if nodes and values:
        raise Fault("XPTY0018", "the last step of a path gives both nodes and values. Use `!`")
    return values or run.in_document_order(nodes)


class SimpleMap(Token):
    lbp = Binds.MAP

    def led(self, left: Any) -> Token:
        self.operands += left, self.parser.expression(self.lbp)
        return self

    def compute(self, focus: Focus) -> Items:
        left, right = self.operands
        return focus.run.concatenated(map(right.compute, focus.each(left.compute(focus))))


class Filter(Token):
    def compute(self, focus: Focus) -> Items:
        items, predicate = self.operands
        return filtered(items.compute(focus), predicate, focus)


def filtered(items: Items, predicate: Token, focus: Focus) -> Items:
    return [inner.item for inner in focus.each(items) if selects(predicate.compute(inner), inner)]


def selects(verdict: Items, focus: Focus) -> bool:
    if len(verdict) == 1 and type(verdict[0]) in NUMBERS:
        return bool(verdict[0] == focus.position)
    return truth(verdict)
