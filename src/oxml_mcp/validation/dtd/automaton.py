"""Matches a sequence of child elements against a content model.

The model becomes an NFA of linear size, and DFA states are made from it as a document needs them.
So a model need not be deterministic, which XML asks only for compatibility with SGML.
States do not refer to each other, as freeing a long chain would overflow WebAssembly's stack.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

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
class State:
    #: The numbers of NFA states.
    positions: frozenset[int]
    #: For each element that may come next, in the model's order: where it leads.
    expected: dict[str, list[int]]
    may_end: bool


class Automaton:
    def __init__(self, model: Particle, work: Work) -> None:
        self._work = work
        #: A position with a name consumes that element. One without moves on for free.
        self._names: list[str | None] = []
        self._following: list[list[int]] = []
        self._end = self._position(None, [])
        self._states: dict[frozenset[int], State] = {}
        self._steps: dict[tuple[State, str], State] = {}
        #: None stands for every name that the model lacks.
        self._recoveries: dict[tuple[State, str | None], State] = {}
        self.start = self._state([self._compile(model, self._end)])
        self._known_names = set(self._names)

    def step(self, state: State, name: str) -> State | None:
        """None if the element is not allowed here."""
        following = self._steps.get((state, name))
        if not following and name in state.expected:
            self._work.add(len(state.expected[name]))
            following = self._steps[state, name] = self._state(state.expected[name])
        return following

    def recover(self, state: State, name: str) -> State:
        """Goes on after an unexpected element, so that one mistake gives one violation.

        The element may be one too many, take the place of another, or follow a missing one.
        """
        key = state, name if name in self._known_names else None
        if key not in self._recoveries:
            replaced = [position for targets in state.expected.values() for position in targets]
            later = self._reachable(state.positions, through_names=True)
            skipped_to = [self._following[each][0] for each in later if self._names[each] == name]
            self._recoveries[key] = self._state([*state.positions, *replaced, *skipped_to])
        return self._recoveries[key]

    def _state(self, positions: list[int]) -> State:
        key = frozenset(positions)
        if key not in self._states:
            reached = self._reachable(positions, through_names=False)
            expected: dict[str, list[int]] = {}
            for position in reached:
                if name := self._names[position]:
                    expected.setdefault(name, []).append(self._following[position][0])
            self._states[key] = State(key, expected, self._end in reached)
        return self._states[key]

    def _reachable(self, start: Iterable[int], *, through_names: bool) -> dict[int, None]:
        reached: dict[int, None] = {}
        pending = list(start)[::-1]
        while pending:
            position = pending.pop()
            if position not in reached:
                reached[position] = None
                if through_names or not self._names[position]:
                    pending += reversed(self._following[position])
        self._work.add(len(reached))
        return reached

    def _compile(self, particle: Particle, after: int) -> int:
        """The position at which `particle` begins."""
        term, occurrence, is_choice = particle
        fork = self._position(None, [])  # into the particle, or past it
        first = last = fork if occurrence in ("*", "+") else after
        if isinstance(term, str):
            first = self._position(term, [last])
        elif is_choice:
            first = self._position(None, [self._compile(each, last) for each in term])
        else:
            for each in reversed(term):
                first = self._compile(each, first)
        self._following[fork] = [first, after]
        return fork if occurrence in ("*", "?") else first

    def _position(self, name: str | None, following: list[int]) -> int:
        self._names.append(name)
        self._following.append(following)
        return len(self._names) - 1
