"""Matches a sequence of child elements against a content model.

The model becomes an NFA of linear size, and DFA states are made from it as a document needs them.
So a model need not be deterministic, which XML asks only for compatibility with SGML.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from oxml_mcp.document.declarations import Particle
from oxml_mcp.errors import LimitError

# A model can have exponentially many DFA states. All that DocBook's need is far below this.
_MOST_WORK = 1_000_000


class Work:
    """Counts the NFA states that the automata of one validation visit."""

    def __init__(self) -> None:
        self._done = 0

    def add(self, amount: int) -> None:
        self._done += amount
        if self._done > _MOST_WORK:
            raise LimitError(
                f"The DTD's content models need more than the limit of {_MOST_WORK:,} steps."
            )


@dataclass(eq=False, slots=True)
class _Position:
    """An NFA state. With a name it consumes that element; without, it moves on for free."""

    name: str | None
    following: list[_Position]


@dataclass(eq=False, slots=True)
class State:
    positions: frozenset[_Position]
    #: For each element that may come next, in the model's order: where it leads.
    expected: dict[str, list[_Position]]
    may_end: bool
    successors: dict[str, State] = field(default_factory=dict)
    #: After an unexpected element. None stands for every name that the model lacks.
    recoveries: dict[str | None, State] = field(default_factory=dict)


class Automaton:
    def __init__(self, model: Particle, work: Work) -> None:
        self._work = work
        self._end = _Position(None, [])
        self._states: dict[frozenset[_Position], State] = {}
        self.start = self._state([_compile(model, self._end)])

    def step(self, state: State, name: str) -> State | None:
        """None if the element is not allowed here."""
        if name not in state.successors and name in state.expected:
            self._work.add(len(state.expected[name]))
            state.successors[name] = self._state(state.expected[name])
        return state.successors.get(name)

    def recover(self, state: State, name: str) -> State:
        """Goes on after an unexpected element, so that one mistake gives one violation.

        The element may be one too many, take the place of another, or follow a missing one.
        """
        key = name if name in self._names else None
        if key not in state.recoveries:
            replaced = [position for targets in state.expected.values() for position in targets]
            later = _reachable(state.positions, through_names=True)
            self._work.add(len(later))
            skipped_to = [position.following[0] for position in later if position.name == name]
            state.recoveries[key] = self._state([*state.positions, *replaced, *skipped_to])
        return state.recoveries[key]

    @cached_property
    def _names(self) -> set[str | None]:
        return {position.name for position in _reachable(self.start.positions, through_names=True)}

    def _state(self, positions: list[_Position]) -> State:
        key = frozenset(positions)
        if key not in self._states:
            reached = _reachable(positions, through_names=False)
            self._work.add(len(reached))
            expected: dict[str, list[_Position]] = {}
            for position in reached:
                if position.name:
                    expected.setdefault(position.name, []).append(position.following[0])
            self._states[key] = State(key, expected, self._end in reached)
        return self._states[key]


def _compile(particle: Particle, after: _Position) -> _Position:
    """The position at which `particle` begins."""
    term, occurrence, is_choice = particle
    fork = _Position(None, [])  # into the particle, or past it
    first = last = fork if occurrence in ("*", "+") else after
    if isinstance(term, str):
        first = _Position(term, [last])
    elif is_choice:
        first = _Position(None, [_compile(each, last) for each in term])
    else:
        for each in reversed(term):
            first = _compile(each, first)
    fork.following = [first, after]
    return fork if occurrence in ("*", "?") else first


def _reachable(start: Iterable[_Position], *, through_names: bool) -> dict[_Position, None]:
    reached: dict[_Position, None] = {}
    pending = list(start)[::-1]
    while pending:
        position = pending.pop()
        if position not in reached:
            reached[position] = None
            if through_names or not position.name:
                pending += reversed(position.following)
    return reached
