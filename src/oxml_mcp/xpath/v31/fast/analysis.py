"""What the value of an expression depends on."""

from __future__ import annotations

from oxml_mcp.xpath.v31.tokens.base import ContextItem, Token
from oxml_mcp.xpath.v31.tokens.bindings import Binding, InlineFunction, Variable
from oxml_mcp.xpath.v31.tokens.calls import Reference
from oxml_mcp.xpath.v31.tokens.paths import Filter, Path, Root, SimpleMap, Step

#: The parts of the focus, numbered apart from the variables.
ITEM, POSITION, SIZE, DOCUMENT = -1, -2, -3, -4
FOCUS = frozenset((ITEM, POSITION, SIZE, DOCUMENT))

_FOCUS_READ = {"position": {POSITION}, "last": {SIZE}, "function-lookup": FOCUS}


def needs(token: Token) -> set[int]:
    """The variables and the parts of the focus that the token reads from outside itself."""
    found = _own_needs(token)
    for index, operand in enumerate(token.operands):
        found |= needs(operand) - bound_for(token, index)
    return found


def bound_for(token: Token, index: int) -> frozenset[int]:
    """What a token sets anew for one of its operands."""
    if isinstance(token, Step) or (isinstance(token, Path | SimpleMap | Filter) and index):
        return FOCUS
    if isinstance(token, Binding) and index:
        return frozenset([token.slot])
    return FOCUS.union(token.slots) if isinstance(token, InlineFunction) else frozenset()


def ignores_position(predicate: Token) -> bool:
    return predicate.is_test and needs(predicate).isdisjoint((POSITION, SIZE))


def _own_needs(token: Token) -> set[int]:
    if isinstance(token, Variable):
        return {token.slot}
    if isinstance(token, Reference) and not token.builtin.takes_context_item:
        return set(_FOCUS_READ.get(token.builtin.declared.name, ()))
    if isinstance(token, Reference | ContextItem | Step):
        return {ITEM}
    return {DOCUMENT} if isinstance(token, Root) else set()
