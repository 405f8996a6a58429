"""Rewrites a node into a cheaper one with the same value."""

from __future__ import annotations

from dataclasses import replace

from oxml_mcp.xpath.syntax import (
    Comparison,
    ContextItem,
    Literal,
    Path,
    Quantified,
    Root,
    SetOperation,
    Slash,
    Syntax,
    Variable,
)


def simplified(node: Syntax) -> Syntax:
    match node:
        # `some $a in A satisfies $a = 'x'` is `A = 'x'`, which needs no variable.
        case Quantified(False, slot, source, Comparison(_, Variable(read), Literal()) as test) if (
            read == slot
        ):
            return replace(test, left=source)
        # `//(a | b)` is `//a | //b`, which needs no union at each node.
        case Slash(Path(Root() | ContextItem(), steps) as left, SetOperation() as union) if (
            union.is_union and not any(step.predicates for step in steps)
        ):
            paths = [
                replace(left, steps=steps + each.steps)
                for each in union.operands
                if isinstance(each, Path) and isinstance(each.source, ContextItem)
            ]
            if len(paths) == len(union.operands):
                return replace(union, operands=tuple(paths), span=node.span)
    return node
