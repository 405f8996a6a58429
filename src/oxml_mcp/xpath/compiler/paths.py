"""The context item, variables, steps, filters, `/` and `!`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from oxml_mcp.document.nodes import DOCUMENT, Node
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.axes import AXES, node_matcher
from oxml_mcp.xpath.compiler.base import Compiler, Form, Stage, guarded, push_rule, rule
from oxml_mcp.xpath.constructors import Constructor
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.faults import Fault, located
from oxml_mcp.xpath.output import Output, Push
from oxml_mcp.xpath.syntax import POSITION, Path, Step, Syntax
from oxml_mcp.xpath.values.items import NODES, Item, Items, context_item, context_node, describe


@rule(syntax.Literal)
def _literal(compiler: Compiler, node: syntax.Literal, form: Form) -> Evaluate[Any]:
    value = [node.value] if form == "items" else node.value
    return compiler.adapt(
        lambda item, frame: value, node, "items" if form == "items" else "single", form
    )


@rule(syntax.ContextItem, "single")
def _context_item(compiler: Compiler, node: Syntax) -> Evaluate[Item]:
    return lambda item, frame: item if item is not None else context_item(item)


@rule(syntax.FocusNumber, "single")
def _focus_number(compiler: Compiler, node: syntax.FocusNumber) -> Evaluate[Item]:
    if node.name == POSITION:
        return lambda item, frame: frame.position if item is not None else context_item(item)
    return lambda item, frame: frame.size if item is not None else context_item(item)


@rule(syntax.Root, "single")
def _root(compiler: Compiler, node: Syntax) -> Evaluate[Item]:
    def root(item: Item, frame: Frame) -> Item:
        top = frame.context.document_of(item if type(item) in NODES else start_node(item, node)).top
        if top.tag != DOCUMENT:
            cause = "this tree has no document node for `/` to select. Start the path with `.`"
            raise located(Fault("XPDY0050", cause), node.offset)
        return top

    return root


def start_node(item: Item, place: Syntax) -> Node:
    try:
        return context_node(item)
    except Fault as fault:
        raise located(fault, place.offset) from None


@rule(syntax.Variable)
def _variable(compiler: Compiler, node: syntax.Variable, form: Form) -> Evaluate[Any]:
    slot = node.slot
    if isinstance(slot, str):
        name = slot[1:]
        return compiler.adapt(lambda item, frame: frame.external[name], node, "items", form)
    if form == "single" and node.type.is_one:
        return lambda item, frame: frame.variables[slot][0]
    return compiler.adapt(lambda item, frame: frame.variables[slot], node, "items", form)


@rule(Path, "items")
def _path(compiler: Compiler, path: Path) -> Evaluate[Items]:
    return pipeline(compiler, path, [_step(compiler, step) for step in path.steps])


def pipeline(compiler: Compiler, path: Path, stages: Sequence[Stage]) -> Evaluate[Items]:
    """Each stage takes and gives nodes of one document, in document order."""
    known = path.source.type

    def advance(nodes: Items, frame: Frame) -> Items:
        for stage in stages:
            if not nodes:
                break
            nodes = stage(nodes, frame)
        return nodes

    if isinstance(path.source, syntax.ContextItem):
        onward = stages[0] if len(stages) == 1 else advance
        return lambda item, frame: onward(
            [item if type(item) in NODES else start_node(item, path)], frame
        )
    begin = compiler.compile(path.source, "items")

    def select(item: Item, frame: Frame) -> Items:
        nodes, context = begin(item, frame), frame.context
        if known.kind != "node":
            _require_nodes(nodes, path)
        if len(nodes) < 2:
            return advance(nodes, frame)
        if known.order != "document":
            nodes = _in_document_order(nodes, path, known.order, frame)
        if context.only:
            return advance(nodes, frame)
        documents = groupby(nodes, context.document_of)
        return [node for _, own in documents for node in advance(list(own), frame)]

    return select


def _step(compiler: Compiler, step: Step) -> Stage:
    axis, matches = AXES[step.axis], node_matcher(*step.test)
    keep = compiler.predicates(step.predicates)

    def advance(nodes: Items, frame: Frame) -> Items:
        document = frame.context.document_of(nodes[0])
        found: set[Node] = set()
        for node in nodes:
            found.update(keep(list(filter(matches, axis(document, node))), frame))
        return frame.context.in_document_order(found)

    return advance


def _require_nodes(items: Items, place: Syntax) -> Items:
    for item in items:
        if type(item) not in NODES:
            cause = f"`/` goes on from nodes, not from {describe(item)}. For values, use `!`"
            raise located(Fault("XPTY0019", cause), place.offset)
    return items


def _in_document_order(nodes: Items, slash: Syntax, order: str | None, frame: Frame) -> Items:
    ordered = frame.context.in_document_order(nodes)
    if order == "sorted" and ordered != list(dict.fromkeys(nodes)):
        frame.context.notes.unsorted[slash.offset] = None
    return ordered


@rule(syntax.Filter, "items")
def _filter(compiler: Compiler, node: syntax.Filter) -> Evaluate[Items]:
    source, keep = compiler.compile(node.source, "items"), compiler.predicates(node.predicates)
    return lambda item, frame: keep(source(item, frame), frame)


@push_rule(syntax.SimpleMap)
def _pushed_map(compiler: Compiler, node: syntax.SimpleMap) -> Push:
    return _pushed_for_each(compiler.compile(node.left, "items"), compiler.push(node.right))


@push_rule(syntax.Slash)
def _pushed_slash(compiler: Compiler, node: syntax.Slash) -> Push:
    """New nodes are distinct, and in the order in which they were made."""
    if not (isinstance(node.right, Constructor) and node.left.type.kind == "node"):
        return compiler.added(node)
    return _pushed_for_each(compiler.compile(node.left, "items"), compiler.push(node.right))


def _pushed_for_each(source: Evaluate[Items], action: Push) -> Push:
    def push(item: Item, frame: Frame, out: Output) -> None:
        items = source(item, frame)
        frame = frame.over(len(items))
        for frame.position, each in enumerate(items, 1):
            action(each, frame, out)

    return push


@rule(syntax.SimpleMap, "items")
def _simple_map(compiler: Compiler, node: syntax.SimpleMap) -> Evaluate[Items]:
    source, each = compiler.compile(node.left, "items"), compiler.mapping(node.right)
    return lambda item, frame: each(source(item, frame), frame)


@rule(syntax.Slash, "items")
def _slash(compiler: Compiler, node: syntax.Slash) -> Evaluate[Items]:
    source, each = compiler.compile(node.left, "items"), compiler.mapping(node.right)
    left, right = node.left.type, node.right.type

    def select(item: Item, frame: Frame) -> Items:
        starts = source(item, frame)
        found = each(starts if left.kind == "node" else _require_nodes(starts, node), frame)
        if right.is_atomic or NODES.isdisjoint(map(type, found)):
            return found
        if not NODES.issuperset(map(type, found)):
            raise Fault("XPTY0018", "the last step of a path gives both nodes and values. Use `!`")
        return _in_document_order(found, node, left.order, frame)

    return guarded(select, node)


@rule(syntax.Memo)
def _memo(compiler: Compiler, node: syntax.Memo, form: Form) -> Evaluate[Any]:
    return compiler.memoized(node.inputs, compiler.compile(node.operand, form))


@rule(syntax.Fresh)
def _fresh(compiler: Compiler, node: syntax.Fresh, form: Form) -> Evaluate[Any]:
    return compiler.compile(node.operand, form)


@rule(syntax.SiblingFilter, "items")
def _sibling_filter(compiler: Compiler, node: syntax.SiblingFilter) -> Evaluate[Items]:
    source, keep = compiler.compile(node.source, "items"), compiler.predicates(node.predicates)

    def select(item: Item, frame: Frame) -> Items:
        nodes = source(item, frame)
        families: dict[object, list[Node]] = {}
        for each in nodes:
            families.setdefault(frame.context.document_of(each).parent(each), []).append(each)
        kept = {each for siblings in families.values() for each in keep(siblings, frame)}
        return [each for each in nodes if each in kept]

    return select


@rule(syntax.IndexLookup, "items")
def _index_lookup(compiler: Compiler, node: syntax.IndexLookup) -> Evaluate[Items]:
    return compiler.compile(node.source, "items")
