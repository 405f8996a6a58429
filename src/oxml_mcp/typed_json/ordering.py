"""The order in which children are written when no `#order` gives one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import TypeAlias

from oxml_mcp.typed_json.shapes import Shape
from oxml_mcp.validation.particles import State
from oxml_mcp.validation.xsd.components.content_model import ContentModel

# The search backtracks only where a name has several places in the content model.
_STEPS_PER_CHILD = 4
_SPARE_STEPS = 2_000


_Move: TypeAlias = Callable[[ContentModel, State, str], tuple[int, State] | None]


class Orders:
    """Remembers its searches, since most elements of a type have the same children."""

    def __init__(self) -> None:
        self._move = cache(_move)
        self._found: dict[Hashable, list[str]] = {}

    def default(self, shape: Shape, tags: Mapping[str, Sequence[str]]) -> list[str]:
        """A key for each child. `tags` has the tags of each key's children.

        Each child takes the earliest place that leaves one for all the others. Where there is no
        valid order, the children that find no place come last, for validation to name the fault.
        """
        last = len(shape.ranks)
        keys = sorted(tags, key=lambda key: shape.ranks.get(key, last))
        needs_search = shape.interleaves or any(key not in shape.ranks for key in keys)
        if not (shape.model and shape.members and needs_search and len(keys) > 1):
            return [key for key in keys for _ in tags[key]]
        children = {key: tuple(tags[key]) for key in keys}
        if (known := (shape, *children.items())) not in self._found:
            self._found[known] = _Search(shape.model, children, self._move).run()
        return self._found[known]


class _Search:
    def __init__(self, model: ContentModel, tags: Mapping[str, Sequence[str]], move: _Move) -> None:
        self._model, self._tags, self._move = model, tags, move
        self._placed = dict.fromkeys(tags, 0)

    def run(self) -> list[str]:
        count = sum(map(len, self._tags.values()))
        order: list[str] = []
        first_attempt: list[str] | None = None
        choices = [self._choices(self._model.start)]
        for _ in range(_STEPS_PER_CHILD * count + _SPARE_STEPS):
            if choice := next(choices[-1], None):
                key, state = choice
                order.append(key)
                self._placed[key] += 1
                if len(order) == count and self._model.accepts(state):
                    return order
                choices.append(self._choices(state))
                continue
            if first_attempt is None:
                rest = (key for key, done in self._placed.items() for _ in self._tags[key][done:])
                first_attempt = [*order, *rest]
            if not order:
                break
            choices.pop()
            self._placed[order.pop()] -= 1
        assert first_attempt is not None
        return first_attempt

    def _choices(self, state: State) -> Iterator[tuple[str, State]]:
        moves = [
            (key, move)
            for key, placed in self._placed.items()
            if placed < len(tags := self._tags[key])
            and (move := self._move(self._model, state, tags[placed]))
        ]
        moves.sort(key=lambda each: each[1][0])
        return ((key, following) for key, (_, following) in moves)


def _move(model: ContentModel, state: State, tag: str) -> tuple[int, State] | None:
    """How many of the allowed leaves a child would pass over, and the state after it."""
    if not (step := model.step(state, tag)):
        return None
    candidates = [leaf.declarations.get(tag, leaf.wildcard) for leaf in model.allowed(state)]
    rank = next((at for at, it in enumerate(candidates) if it is step.matched), len(candidates))
    return rank, step.state
