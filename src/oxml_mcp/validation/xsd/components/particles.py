"""A content model as a regular expression with counters, and its derivatives.

xmlschema's own model visitor gives wrong verdicts, both ways, where counted groups nest. Here
nothing is unrolled: what remains to be matched is a tuple of terms, each with the number of
times that it still must and may occur. So `maxOccurs="1000000000"` costs nothing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from xmlschema.validators import XsdAnyElement, XsdElement, XsdGroup

from oxml_mcp.validation.xsd.components.derivation import substitutes


@dataclass(eq=False, slots=True)
class Term:
    """An element, a wildcard, or a group of terms."""

    kind: str  # "leaf", "sequence", "choice" or "all"
    items: tuple[Particle | Unordered, ...] = ()
    emptiable: bool = False
    #: An element and those that may substitute for it, by name.
    declarations: dict[str, XsdElement] = field(default_factory=dict)
    wildcard: XsdAnyElement | None = None


class Particle(NamedTuple):
    term: Term
    low: int
    high: float


class Unordered(NamedTuple):
    """What remains of an xs:all."""

    particles: tuple[Particle, ...]


Rest: TypeAlias = tuple[Particle | Unordered, ...]
Move: TypeAlias = tuple[Term, Rest]


def particle_of(component: Any, leaves: list[Term]) -> Particle:
    """Translates an element, a wildcard or a group, adding the leaves that it has to `leaves`."""
    high = math.inf if component.max_occurs is None else component.max_occurs
    if not high:
        return Particle(Term("sequence", emptiable=True), 0, 0)
    if isinstance(component, XsdGroup):
        term = _group(component, leaves)
    elif isinstance(component, XsdAnyElement):
        leaves.append(term := Term("leaf", wildcard=component))
    else:
        head = component if component.ref is None else component.ref
        members = {member.name: member for member in (head, *substitutes(head))}
        leaves.append(term := Term("leaf", declarations=members))
    return Particle(term, 0 if term.emptiable else component.min_occurs, high)


def _group(group: XsdGroup, leaves: list[Term]) -> Term:
    items = [particle_of(item, leaves) for item in group.content if item.max_occurs != 0]
    if group.model == "choice":
        return Term("choice", tuple(items), any(not item.low for item in items))
    emptiable = not any(item.low for item in items)
    if group.model == "sequence":
        return Term("sequence", tuple(items), emptiable)
    members: list[Particle] = []
    for item in items:
        inner = item.term.items[0] if item.term.kind == "all" else None
        members += inner.particles if isinstance(inner, Unordered) else [item]
    return Term("all", (Unordered(tuple(members)),), emptiable)


def may_end(rest: Iterable[Particle | Unordered]) -> bool:
    return all(map(_is_optional, rest))


def _is_optional(part: Particle | Unordered) -> bool:
    return may_end(part.particles) if isinstance(part, Unordered) else not part.low


def moves(rest: Rest, fits: Callable[[Term], bool], *, skipping: bool = False) -> Iterator[Move]:
    """Each leaf that fits and may come next, with what would remain after it.

    With `skipping`, required particles may be passed over too.
    """
    for index, part in enumerate(rest):
        if isinstance(part, Unordered):
            found = _unordered_moves(part.particles, fits)
        else:
            found = _particle_moves(part, fits, skipping)
        for leaf, remains in found:
            yield leaf, remains + rest[index + 1 :]
        if not (skipping or _is_optional(part)):
            return


def _unordered_moves(parts: tuple[Particle, ...], fits: Callable[[Term], bool]) -> Iterator[Move]:
    for index, part in enumerate(parts):
        if fits(part.term):
            yield part.term, (Unordered(parts[:index] + _after_one(part) + parts[index + 1 :]),)


def _particle_moves(part: Particle, fits: Callable[[Term], bool], skipping: bool) -> Iterator[Move]:
    term = part.term
    if term.kind == "leaf":
        if fits(term):
            yield term, _after_one(part)
        return
    for option in _options(term):
        for leaf, remains in moves(option, fits, skipping=skipping):
            yield leaf, remains + _after_one(part)


def _options(group: Term) -> list[Rest]:
    return [(item,) for item in group.items] if group.kind == "choice" else [group.items]


def _after_one(part: Particle) -> tuple[Particle, ...]:
    return (Particle(part.term, max(part.low - 1, 0), part.high - 1),) if part.high > 1 else ()


def required_leaves(rest: Iterable[Particle | Unordered]) -> Iterator[Term]:
    """The leaves that could meet the first requirement that is still open."""
    part = next((part for part in rest if not _is_optional(part)), None)
    if part is None:
        return
    if isinstance(part, Unordered):
        yield from (each.term for each in part.particles if each.low)
    elif part.term.kind == "leaf":
        yield part.term
    elif part.term.kind == "choice":
        for item in part.term.items:
            yield from required_leaves([item])
    else:
        yield from required_leaves(part.term.items)


def required_before(rest: Rest, fits: Callable[[Term], bool]) -> Iterator[Term]:
    """The first required leaves on the way to one that fits, even inside an optional group."""
    for index, part in enumerate(rest):
        if any(moves((part,), fits, skipping=True)):
            if not may_end(rest[:index]):
                yield from required_leaves(rest)
            elif isinstance(part, Particle):
                for option in _options(part.term):
                    yield from required_before(option, fits)
            return


def without_subsumed(rests: Iterable[Rest]) -> tuple[Rest, ...]:
    """Drops each way that allows no more than another, so that nested counters do not multiply."""
    kept: list[Rest] = []
    for rest in rests:
        if not any(_subsumes(other, rest) for other in kept):
            kept = [other for other in kept if not _subsumes(rest, other)] + [rest]
    return tuple(kept)


def _subsumes(wider: Rest, narrower: Rest) -> bool:
    return len(wider) == len(narrower) and all(
        a.term is b.term and a.low <= b.low and a.high >= b.high
        if isinstance(a, Particle) and isinstance(b, Particle)
        else a == b
        for a, b in zip(wider, narrower, strict=True)
    )
