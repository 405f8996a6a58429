"""Memoises what does not change from one turn of a loop to the next."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeAlias

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.constructors import ComputedName
from oxml_mcp.xpath.declarations import Catch
from oxml_mcp.xpath.optimizer.fresh import with_fresh_calls
from oxml_mcp.xpath.optimizer.joins import with_index, with_indexed_source
from oxml_mcp.xpath.optimizer.simplifying import simplified
from oxml_mcp.xpath.syntax import (
    CURRENT,
    FOCUS,
    LEAVES,
    NEW,
    ROOT,
    UPWARD_AXES,
    Call,
    Clause,
    Flwor,
    Inputs,
    Memo,
    Path,
    Step,
    Syntax,
    is_range,
    origin,
    reads,
)

#: What changes in each loop around a node, outermost first.
_Loops: TypeAlias = tuple[Inputs, ...]

_TRIVIAL = (
    *(syntax.Literal, syntax.Variable, syntax.ContextItem, syntax.Root, syntax.FocusNumber),
    *(syntax.Placeholder, syntax.SortKey, Step, Catch, ComputedName),
)


def optimize(tree: Syntax, *, is_repeated: bool) -> Syntax:
    """`is_repeated` says that the caller evaluates it at one item after another."""
    if not is_repeated:
        return _hoist(tree, ())
    external = frozenset(slot for slot in reads(tree) if str(slot).startswith("$"))
    each_item = FOCUS - {ROOT} | {CURRENT}
    return _hoist(tree, (external, each_item) if external else (each_item,))


def optimize_body(tree: Syntax, changing: Inputs) -> Syntax:
    """For a function or a template. `changing` is what differs from one call to the next."""
    outer_variables = frozenset(slot for slot in reads(tree) - changing if isinstance(slot, int))
    each_call = changing - {ROOT}
    return _hoist(
        with_fresh_calls(tree), (outer_variables, each_call) if outer_variables else (each_call,)
    )


def _hoist(node: Syntax, loops: _Loops, *, is_searched: bool = False) -> Syntax:
    """A side of a comparison `is_searched`: it is prepared once, even if it is cheap to read."""
    if not is_searched and (type(node) in LEAVES or (type(node) is Step and not node.predicates)):
        return node
    is_invariant = bool(loops) and node.inputs.isdisjoint(loops[-1]) and NEW not in node.inputs
    has_anchors = is_invariant and not reads(node).isdisjoint(loops[-1])
    if is_invariant and _is_worth_keeping(node, has_anchors, is_searched):
        return Memo(_hoist_below(node, _outside(node, loops)), span=node.span, offset=node.offset)
    return _hoist_below(node, loops)


def _hoist_below(node: Syntax, loops: _Loops) -> Syntax:
    node = simplified(node)
    if isinstance(node, syntax.Fresh):  # the call itself must not be memoised
        return replace(node, operand=_hoist_below(node.operand, loops))
    if loops:
        node = with_index(node, loops[-1])
        if len(loops) > 1 and _is_anchored(node, loops[-1]):
            node = with_index(node, loops[-2])
    if isinstance(node, Flwor):
        return _hoist_clauses(node, loops)
    searches = isinstance(node, syntax.Comparison) or (
        isinstance(node, Call) and node.function.name == "index-of"
    )

    def hoisted(child: Syntax, bound: Inputs) -> Syntax:
        if isinstance(node, syntax.IndexLookup) and child is node.source:  # it keeps that itself
            return _hoist_below(child, loops if is_range(child) else _outside(child, loops))
        inner = (*loops, bound - {ROOT}) if bound else loops
        if bound and loops and isinstance(node, syntax.Filter) and not node.source.type.many:
            inner = (*loops[:-1], loops[-1] | inner[-1])  # one item makes no loop of its own
        return _hoist(child, inner, is_searched=searches)

    return node.rewrite(hoisted)


def _is_anchored(node: Syntax, changing: Inputs) -> bool:
    """Whether only anchors change it. Those may stay the same through an outer loop too."""
    changed = node.inputs & changing
    return bool(changed) and all(isinstance(each, Path) for each in changed)


def _outside(node: Syntax, loops: _Loops) -> _Loops:
    """The loops that evaluate a memoised node again."""
    if anchors := loops and {each for each in node.inputs if origin(each) in loops[-1]}:
        loops = (*loops[:-1], loops[-1] | anchors)
    while loops and reads(node).isdisjoint(loops[-1]):
        loops = loops[:-1]
    return loops


def _hoist_clauses(flwor: Flwor, loops: _Loops) -> Syntax:
    clauses: list[Clause] = []
    own: Inputs = frozenset()
    for index, clause in enumerate(flwor.clauses):
        if loops and isinstance(clause, syntax.For):
            clause = with_indexed_source(
                clause, flwor.clauses[index + 1 :], flwor.result, loops[-1]
            )
        slots, read = frozenset(clause.slots), reads(clause)
        is_grouping = isinstance(clause, syntax.GroupBy)
        clauses.append(clause if is_grouping else _hoist_below(clause, loops))  # type: ignore[arg-type]
        own |= slots
        if isinstance(clause, syntax.Let):
            loops = tuple(each if read.isdisjoint(each | {NEW}) else each | slots for each in loops)
        elif not isinstance(clause, syntax.Where):
            loops = (*loops, slots if isinstance(clause, syntax.For) else own)
    return replace(flwor, clauses=tuple(clauses), result=_hoist(flwor.result, loops))


def _is_worth_keeping(node: Syntax, has_anchors: bool, is_searched: bool) -> bool:
    if has_anchors:
        own_axes = (*UPWARD_AXES, "self", "attribute")
        return not isinstance(node, _TRIVIAL) and any(
            isinstance(part, Step) and part.axis not in own_axes for part in node.walk()
        )
    if is_searched:
        return not isinstance(node, syntax.Literal)
    if isinstance(node, Path) and isinstance(node.source, _TRIVIAL) and not node.type.many:
        return node.steps[0].axis != "attribute" or bool(node.steps[0].predicates)
    return not (isinstance(node, _TRIVIAL) or (isinstance(node, Call) and not node.arguments))
