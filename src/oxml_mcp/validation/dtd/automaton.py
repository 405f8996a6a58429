"""An element's content model as an automaton whose steps are made as documents need them.

A model need not be deterministic, which XML asks only for compatibility with SGML.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from oxml_mcp.document import declarations
from oxml_mcp.errors import LimitError
from oxml_mcp.validation import particles
from oxml_mcp.validation.particles import Move, Particle, Rest, Term, counted, may_end, moves

# A model can have exponentially many states. All that DocBook's need is far below this.
_MOST_WORK = 1_000_000
_MOST_WORK_KEPT = 50_000


class Work:
    """Counts the particles that the automata of one DTD visit."""

    def __init__(self) -> None:
        self.done = 0

    def add(self, amount: int) -> None:
        self.done += amount
        if self.done > _MOST_WORK:
            raise LimitError(
                f"The DTD's content models need more than the limit of {_MOST_WORK:,} steps."
            )


class Automata:
    """Those of one DTD. They serve one document after another, until they have grown large."""

    def __init__(self) -> None:
        self._work, self._earlier_work = Work(), 0
        self._by_name: dict[str, Automaton] = {}

    def end_document(self) -> None:
        """The limit on work is for each document."""
        self._earlier_work += self._work.done
        self._work.done = 0
        if self._earlier_work > _MOST_WORK_KEPT:
            self._by_name.clear()
            self._earlier_work = 0

    def of(self, element: declarations.ElementDeclaration) -> Automaton:
        if element.name not in self._by_name:
            self._by_name[element.name] = Automaton(element.model, self._work)
        return self._by_name[element.name]


@dataclass(eq=False, slots=True)
class State:
    rests: particles.State
    may_end: bool
    expected: list[str] | None = None


class Automaton:
    """States do not refer to each other: freeing a long chain overflows WebAssembly's stack."""

    def __init__(self, model: declarations.Particle, work: Work) -> None:
        self._work = work
        self._names: set[str] = set()
        self._states: dict[particles.State, State] = {}
        self._steps: dict[tuple[State, str], State | None] = {}
        #: None stands for every name that the model lacks.
        self._recoveries: dict[tuple[State, str | None], State] = {}
        self.start = self._state([(self._particle(model),)])

    def step(self, state: State, name: str) -> State | None:
        """None if the element is not allowed here."""
        if (state, name) not in self._steps:
            rests = [rest for _, rest in self._moves(state, name)]
            self._steps[state, name] = self._state(rests) if rests else None
        return self._steps[state, name]

    def recover(self, state: State, name: str) -> State:
        """Goes on after an unexpected element, so that one mistake gives one violation.

        The element may be one too many, take the place of another, or follow a missing one.
        """
        key = state, name if name in self._names else None
        if key not in self._recoveries:
            found = *self._moves(state, None), *self._moves(state, name, skipping=True)
            self._recoveries[key] = self._state([*state.rests, *(rest for _, rest in found)])
        return self._recoveries[key]

    def expected(self, state: State) -> list[str]:
        """The elements that may come next."""
        if state.expected is None:
            names = (name for leaf, _ in self._moves(state, None) for name in leaf.declarations)
            state.expected = list(dict.fromkeys(names))
        return state.expected

    def _moves(self, state: State, name: str | None, *, skipping: bool = False) -> Iterator[Move]:
        def fits(leaf: Term) -> bool:
            self._work.add(1)
            return name is None or name in leaf.declarations

        for rest in state.rests:
            self._work.add(len(rest))
            for move in moves(rest, fits, name, skipping=skipping):
                self._work.add(len(move[1]))
                yield move

    def _state(self, rests: list[Rest]) -> State:
        kept = particles.without_subsumed(rests)
        return self._states.setdefault(kept, State(kept, any(map(may_end, kept))))

    def _particle(self, written: declarations.Particle) -> Particle:
        if isinstance(written.term, str):
            self._names.add(written.term)
            term = Term("leaf", declarations={written.term: None})
        else:
            items = list(map(self._particle, written.term))
            term = Term("choice" if written.is_choice and items else "sequence", items)
        return counted(term, *particles.OCCURRENCES[written.occurrence])
