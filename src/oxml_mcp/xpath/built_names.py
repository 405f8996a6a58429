"""Under "auto", the documents and the constructors each keep their own default namespace.

In XQuery, `<feed xmlns="…">{//item}</feed>` looks for `item` in the feed's namespace, and finds
nothing. Here a step looks in the documents' namespace. Where its nodes may have been built, or
come from doc(), it looks in both.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from oxml_mcp.xpath import static_types, syntax
from oxml_mcp.xpath.declarations import UserCall
from oxml_mcp.xpath.functions import BUILT_IN
from oxml_mcp.xpath.syntax import FOCUS, Call, Literal, Step, Syntax

#: Those that are negative, such as that of the documents, are none of the query's own.
_CONTEXT_SLOTS = range(-9, 0)


def with_built_names(tree: Syntax, uris: Mapping[int, str], *, has_context: bool) -> Syntax:
    """`uris` has the constructors' namespace for each step where it differs, by its place."""
    #: The variables that hold only nodes of the context documents, and values.
    plain: set[syntax.Slot] = set(_CONTEXT_SLOTS)

    def is_plain(node: Syntax, at_plain: bool) -> bool:
        return syntax.reads(node) <= (plain | FOCUS if at_plain else plain) and not any(
            isinstance(part, UserCall | syntax.DynamicCall)
            or (
                isinstance(part, Call)
                and part.function.name in ("doc", "collection")
                and part.arguments
            )
            for part in node.walk()
        )

    def rewritten(node: Syntax, at_plain: bool) -> Syntax:
        inner = at_plain
        if isinstance(node, syntax.Path | syntax.Filter | syntax.Slash | syntax.SimpleMap):
            inner = is_plain(next(node.children()), at_plain)
        elif isinstance(node, syntax.For | syntax.Let | syntax.Quantified):
            value = next(node.children())
            if value.type.is_atomic or is_plain(value, at_plain):
                plain.add(node.slot)
        node = node.rewrite(
            lambda child, bound: rewritten(
                child, inner if syntax.ITEM in bound or isinstance(child, Step) else at_plain
            )
        )
        if isinstance(node, Step) and node.test.local and not at_plain and node.offset in uris:
            return _in_either(node, uris[node.offset])
        return node

    return rewritten(tree, has_context)


def _in_either(step: Step, other_uri: str) -> Step:
    own = Call(BUILT_IN["namespace-uri"], (syntax.ContextItem(static_types.ONE_NODE),))
    both = syntax.Concatenation((Literal(step.test.uri), Literal(other_uri)))
    predicates = syntax.Comparison("=", own, both), *step.predicates
    return replace(step, test=step.test._replace(uri=None), predicates=predicates)
