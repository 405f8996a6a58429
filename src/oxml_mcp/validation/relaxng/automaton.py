"""States inside an element, with the transitions that documents have taken so far.

Several element patterns may have one name, so a state follows all of their contents at once. It
says nothing of the elements around it, which is why documents soon need no new ones.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from operator import or_

from oxml_mcp.validation.relaxng.derivatives import Derivatives
from oxml_mcp.validation.relaxng.patterns import EMPTY, NOT_ALLOWED, NameIndex, Pattern, Patterns
from oxml_mcp.validation.relaxng.values import Values

_MOST_REMEMBERED = 100_000  # an interleave has a state for each subset of its parts


class State:
    __slots__ = ("accepted", "attributes", "children", "closed", "contents", "first", "next")

    def __init__(self, contents: tuple[tuple[int, Pattern], ...]) -> None:
        #: The bit of each element pattern that still fits, with the rest of its content.
        self.contents = contents
        self.first: int = reduce(or_, [rest.first for _, rest in contents], 0)
        self.attributes: int = reduce(or_, [rest.attributes for _, rest in contents], 0)
        #: The element patterns that match if the element ends here.
        self.accepted = sum(bit for bit, rest in contents if rest.is_nullable)
        #: After a node, by the leaves that it matched.
        self.next: dict[int, State] = {}
        #: At the start of a child, by its name.
        self.children: dict[str, State] = {}
        #: After the start tag.
        self.closed: State | None = None

    @property
    def elements(self) -> int:
        return sum(bit for bit, _ in self.contents)


class Automaton:
    """A state with no `contents` is the dead end."""

    def __init__(self, start: Pattern, patterns: Patterns) -> None:
        self.patterns = patterns
        self.derivatives = Derivatives(patterns)
        self.values = Values(patterns, self.derivatives)
        self.elements = NameIndex(patterns, "element")
        self.attributes = NameIndex(patterns, "attribute")
        self._of_schema = dict(patterns.interned)
        self._states: dict[tuple[tuple[int, Pattern], ...], State] = {}
        #: In characters, for the names that only a wildcard accepts, which documents choose.
        self._room_for_names = _MOST_REMEMBERED
        self.start = State(((1, start),))

    def after(self, state: State, matched: int) -> State:
        if (found := state.next.get(matched)) is None:
            found = self._changed(state, lambda rest: self.derivatives.after(rest, matched))
            state.next[matched] = found
        return found

    def after_skipping(self, state: State, matched: int) -> State:
        return self._changed(
            state, lambda rest: self.derivatives.after(rest, matched, skipping=True)
        )

    def child(self, state: State, name: str) -> State:
        if (found := state.children.get(name)) is None:
            found = self.inside(state.first & self.elements[name])
            is_named = name in self.elements.by_name
            if found.contents and (is_named or self._room_for_names > 0):
                state.children[name] = found
                self._room_for_names -= 0 if is_named else len(name)
        return found

    def inside(self, elements: int) -> State:
        return self._state((leaf.bit, leaf.content) for leaf in self.patterns.members(elements))

    def closed(self, state: State) -> State:
        state.closed = state.closed or self._changed(state, self.derivatives.without_attributes)
        return state.closed

    def closed_anyway(self, state: State) -> State:
        """As if the missing attributes were there."""
        return self._changed(state, lambda rest: self.derivatives.without_attributes(rest, EMPTY))

    def _changed(self, state: State, change: Callable[[Pattern], Pattern]) -> State:
        if len(self.derivatives.known) + len(self._states) > _MOST_REMEMBERED:
            self._forget()
        return self._state((bit, change(rest)) for bit, rest in state.contents)

    def _state(self, contents: Iterable[tuple[int, Pattern]]) -> State:
        key = tuple(each for each in contents if each[1] is not NOT_ALLOWED)
        return self._states.get(key) or self._states.setdefault(key, State(key))

    def _forget(self) -> None:
        for state in (self.start, *self._states.values()):
            state.next.clear()
            state.children.clear()
        self._states.clear()
        self._room_for_names = _MOST_REMEMBERED
        self.derivatives.known.clear()
        self.patterns.interned = dict(self._of_schema)
