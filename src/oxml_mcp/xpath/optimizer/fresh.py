"""Marks the calls of function items, which may create nodes without their syntax showing it."""

from __future__ import annotations

from oxml_mcp.xpath.syntax import LEAVES, NOTHING, Call, DynamicCall, Fresh, Inputs, Syntax
from oxml_mcp.xpath.values.types import AnyFunction, Signature


def with_fresh_calls(node: Syntax, _bound: Inputs = NOTHING) -> Syntax:
    if type(node) in LEAVES:
        return node
    node = node.rewrite(with_fresh_calls)
    if isinstance(node, DynamicCall) or (isinstance(node, Call) and _gives_results_of_calls(node)):
        return Fresh(node, span=node.span, offset=node.offset)
    return node


def _gives_results_of_calls(call: Call) -> bool:
    wanted = (parameter.item for parameter in call.function.signature.parameters)
    takes_function = any(isinstance(item, Signature | AnyFunction) for item in wanted)
    return takes_function and not (call.function.picks or call.type.is_atomic)
