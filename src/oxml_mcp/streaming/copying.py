"""What goes into a constructor is copied anyway. Copying it early lets its section be freed."""

from __future__ import annotations

from collections.abc import Sequence

from oxml_mcp.xpath import Frame, Function, Items, is_node, syntax
from oxml_mcp.xpath.constructors import SERIALIZE_CONTENT, DocumentConstructor, ElementConstructor
from oxml_mcp.xpath.output import Output
from oxml_mcp.xpath.syntax import Call, Syntax
from oxml_mcp.xpath.values.items import flatten


def content_parts(node: Syntax, is_content: bool) -> set[int]:
    """The ids of the children that become content. `is_content` is that of the node itself."""
    parts: Sequence[Syntax] = ()
    match node:
        case ElementConstructor():
            parts = node.content
        case DocumentConstructor():
            parts = [node.content]
        case Call(function) if function.name == SERIALIZE_CONTENT:
            parts = node.arguments
        case syntax.Concatenation(operands) | syntax.Choice(_, operands) if is_content:
            parts = operands
        case syntax.If() if is_content:
            parts = node.then, node.otherwise
        case syntax.Flwor() if is_content:
            parts = [node.result]
    return set(map(id, parts))


def copies(node: Syntax) -> Syntax:
    return Call(_COPIES, (node,), span=node.span, offset=node.offset)


def _copies(frame: Frame, items: Items) -> Items:
    context, out = frame.context, Output(frame)
    for item in flatten(items):
        if is_node(item) and not context.has_built(document := context.document_of(item)):
            out.copy(document, item)
        else:
            out.items.append(item)
    return out.items


_COPIES = Function("copies(item()*) as item()*", _copies, given="frame")
