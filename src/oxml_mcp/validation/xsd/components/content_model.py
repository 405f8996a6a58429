"""The children that a complex type allows, as an automaton whose states are made on demand.

xmlschema's own model visitor gives wrong verdicts, both ways, where counted groups nest.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from xmlschema.validators import XsdAnyElement, XsdGroup

from oxml_mcp.validation.particles import (
    Move,
    Particle,
    State,
    Term,
    counted,
    may_end,
    moves,
    required_before,
    required_leaves,
    without_subsumed,
)
from oxml_mcp.validation.xsd.components.derivation import substitutes
from oxml_mcp.validation.xsd.components.wildcards import admits


class Transition(NamedTuple):
    #: The element declaration or the wildcard that the child matched.
    matched: Any
    state: State


class ContentModel:
    def __init__(self, group: XsdGroup) -> None:
        self.leaves: list[Term] = []
        self.particle = self._particle(group)
        self.start: State = ((self.particle,),)
        self.declarations = {
            name: declaration
            for leaf in self.leaves
            for name, declaration in leaf.declarations.items()
        }
        self.open_mode = group.open_content_mode
        self.open_wildcard = group.open_content and group.open_content.any_element

    def _particle(self, component: Any) -> Particle:
        """Translates an element, a wildcard or a group, and adds its leaves to `leaves`."""
        high = math.inf if component.max_occurs is None else component.max_occurs
        if not high:
            return Particle(Term("sequence"), 0, 0)
        if isinstance(component, XsdGroup):
            items = [self._particle(item) for item in component.content if item.max_occurs != 0]
            if component.model == "all":  # a reference to another xs:all adds its members
                items = [
                    each
                    for item in items
                    for each in (item.term.items if item.term.kind == "all" else [item])
                ]
            term = Term(component.model, items)
        elif isinstance(component, XsdAnyElement):
            self.leaves.append(term := Term("leaf", wildcard=component))
        else:
            head = component if component.ref is None else component.ref
            members = {member.name: member for member in (head, *substitutes(head))}
            self.leaves.append(term := Term("leaf", declarations=members, reference=component))
        return counted(term, component.min_occurs, high)

    def accepts(self, state: State) -> bool:
        return any(map(may_end, state))

    def step(self, state: State, tag: str, *, skipping: bool = False) -> Transition | None:
        """None if `tag` cannot come next. With `skipping`, required elements may be left out."""
        if found := declarations_first(self.moves(state, tag, skipping=skipping)):
            leaf = found[0][0]
            following = without_subsumed(rest for _, rest in found)
            return Transition(leaf.declarations.get(tag, leaf.wildcard), following)
        if self.open_wildcard is not None and admits(self.open_wildcard, tag, self.declarations):
            if self.open_mode == "interleave":
                return Transition(self.open_wildcard, state)
            if self.accepts(state):
                return Transition(self.open_wildcard, ((),))
        return None

    def moves(self, state: State, tag: str, *, skipping: bool = False) -> list[Move]:
        fits = partial(self._fits, tag)
        return [move for rest in state for move in moves(rest, fits, tag, skipping=skipping)]

    def allowed(self, state: State) -> Iterator[Term]:
        return (leaf for rest in state for leaf, _ in moves(rest, lambda _: True))

    def required(self, state: State) -> Iterator[Term]:
        return (leaf for rest in state for leaf in required_leaves(rest))

    def required_before(self, state: State, tag: str) -> Iterator[Term]:
        return (leaf for rest in state for leaf in required_before(rest, partial(self._fits, tag)))

    def _fits(self, tag: str, leaf: Term) -> bool:
        if leaf.wildcard is None:
            return tag in leaf.declarations
        return admits(leaf.wildcard, tag, self.declarations)


def declarations_first(found: list[Move]) -> list[Move]:
    """A declaration takes precedence over a wildcard, as XSD 1.1 says."""
    return [move for move in found if move[0].wildcard is None] or found
