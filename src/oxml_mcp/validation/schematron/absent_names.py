"""A fast path: most tests of a large rule set are about names that the document does not have.

A feature is an element's name, `@` and an attribute's name, or a parent's and a child's name.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import chain
from operator import eq, ge, gt, le, lt, ne
from typing import TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.xpath import syntax

Features: TypeAlias = frozenset[Hashable]

_NONE: Features = frozenset()
_RELATIONS = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


def features_of(document: Document) -> Features:
    nodes = document.tree_nodes
    pairs = {(parent.tag, child.tag) for parent in filter(len, nodes) for child in parent}
    attributes = set(chain.from_iterable(map(Element.keys, nodes)))
    return frozenset([*pairs, *(name for _, name in pairs), *(f"@{name}" for name in attributes)])


def needed_to_select(tree: syntax.Syntax) -> Features:
    """It selects nothing in a document that lacks any of these."""
    if not isinstance(tree, syntax.Path) or not isinstance(
        tree.source, syntax.ContextItem | syntax.Root
    ):
        return _NONE
    needed: set[Hashable] = set()
    parent = None
    for step in tree.steps:
        name = step.test.name if step.test.kind in ("element", "attribute") else None
        if name and step.test.kind == "attribute":
            needed.add(f"@{name}")
        elif name:
            needed.update([name, (parent, name)] if parent and step.axis == "child" else [name])
        parent = name
    return frozenset(needed)


def needed_to_differ(tree: syntax.Syntax, outcome: bool) -> Features:
    """The test has this outcome in a document that lacks any of these.

    A predicate on the way might raise an error, which XPath lets us skip (3.1, section 2.3.4).
    """
    match tree:
        case syntax.Call(function, (argument,)) if function.name in ("not", "boolean"):
            return needed_to_differ(argument, outcome != (function.name == "not"))
        case syntax.Call(function, (argument,)) if function.name in ("exists", "empty"):
            return needed_to_select(argument) if outcome == (function.name == "empty") else _NONE
        case syntax.Comparison(symbol, syntax.Call(function, (path,)), syntax.Literal(number)) if (
            function.name == "count" and not isinstance(number, str)
        ):
            return needed_to_select(path) if _RELATIONS[symbol](0, number) == outcome else _NONE
        case syntax.Logic(symbol, operands):
            return _needed_by_chain(operands, symbol == "or", outcome)
    return _NONE if outcome else needed_to_select(tree)


def _needed_by_chain(
    operands: tuple[syntax.Syntax, ...], deciding: bool, outcome: bool
) -> Features:
    """An operand with the `deciding` value ends the chain, if all before it had the other value."""
    first, *others = operands
    decided = needed_to_differ(first, deciding)
    passed = needed_to_differ(first, not deciding)
    for operand in others:
        if not passed:
            break
        decided |= passed & needed_to_differ(operand, deciding)
        passed &= needed_to_differ(operand, not deciding)
    return decided if outcome == deciding else passed
