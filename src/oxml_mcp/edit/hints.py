"""A query's hints as they apply to an edit, where a suggestion must never select more nodes."""

from __future__ import annotations

from dataclasses import replace

from oxml_mcp.errors import OxmlError
from oxml_mcp.query import Request
from oxml_mcp.query.compiling import compile_query
from oxml_mcp.remedies import Hint
from oxml_mcp.xpath import syntax


def without_widening(hint: str, request: Request) -> str:
    """Keeps a suggested expression only if it corrects names, bindings or literals, and no more.

    Another path, a wildcard or a looser comparison is a guess at what was meant.
    """
    if not isinstance(hint, Hint) or not hint.remedy or "xpath" not in hint.remedy.settings:
        return hint
    settings = hint.remedy.settings
    namespaces = {**request.namespaces, **settings.get("namespaces", {})}
    try:
        suggested = replace(request, xpath=settings["xpath"], namespaces=namespaces)
        if _shape(suggested) == _shape(request):
            return hint
    except OxmlError:
        pass
    return type(hint)(hint.cause)


def _shape(request: Request) -> list[object]:
    return [
        (node.axis.replace("attribute", "child"), bool(node.test.name))
        if isinstance(node, syntax.Step)
        else type(node)
        for node in compile_query(request).xpath.tree.walk()
    ]
