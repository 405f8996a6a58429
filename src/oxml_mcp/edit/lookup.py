"""For long lists of edits, such as `//item[@id = 'a']/price` for each of many ids.

Paths that differ only in the texts that they compare are one expression with variables. The
optimiser then indexes it as any other join.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

from oxml_mcp.errors import ExpressionError
from oxml_mcp.xpath import DynamicContext, Items, XPath
from oxml_mcp.xpath.syntax import Comparison, Literal, Syntax, Variable


class Lookup:
    """Only for the paths that `reads_of` accepts, and while no tree changes."""

    def __init__(self) -> None:
        self._seen: dict[Syntax, XPath | None] = {}
        self._memo: dict[object, Any] = {}

    def evaluate(self, xpath: XPath, context: DynamicContext) -> Items:
        variables: dict[str, Items] = {}

        def with_variables(node: Syntax) -> Syntax:
            match node:
                case Comparison("=", _, Literal(str(text)) as literal):
                    variables[name := f"#{len(variables)}"] = [text]
                    return replace(node, right=Variable(f"${name}", literal.type))
            return node.rewrite(lambda child, _: with_variables(child))

        tree = with_variables(xpath.tree)
        if not (context.only and variables and tree in self._seen):
            self._seen[tree] = None
            return xpath.evaluate(context)
        shared = self._seen[tree] = self._seen[tree] or xpath.with_tree(tree)
        trial = DynamicContext([context.only], variables=variables)
        trial.memo = self._memo.setdefault(context.only, {})
        with suppress(ExpressionError):
            nodes = shared.evaluate(trial, context.only.top)
            if not trial.hints:
                return nodes
        return xpath.evaluate(context)  # for a message about this edit's own expression
