"""Finds the paths whose last name, or its documentation, has some words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice, pairwise, zip_longest

from oxml_mcp.errors import ArgumentError, LimitError
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.schema_tools.navigation import Navigator, Route, Step

# What a match costs, by where it is, in levels of depth.
_NAME, _END_OF_NAME, _PART_OF_NAME, _DOCUMENTATION = 0, 0.5, 1.5, 3.25
_RANKED_TOGETHER = 50
_MOST_PHRASES = 20


def find_routes(navigator: Navigator, start: Route, text: str) -> Iterator[Route]:
    """The best first. Phrases between commas take turns. With `start`, only the routes below it."""
    phrases = (re.findall(r"[\w.-]+(?![\w.-]*:)", it) for it in text.casefold().split(","))
    if not (asked := list(dict.fromkeys(map(tuple, filter(None, phrases))))):
        raise ArgumentError("There is no word to find.")
    if len(asked) > _MOST_PHRASES:
        raise LimitError(f"At most {_MOST_PHRASES} phrases can be found in one call, the limit.")
    starts = [start] if start else _starts(navigator)
    reached: set[Step] = set()
    steps = [step for route in starts for step in navigator.reachable(route[-1], reached)]
    descriptions = {
        step: f"{_name(step)} {step.documentation(UNLIMITED).casefold()}" for step in steps
    }
    found = zip_longest(*(_matches(navigator, starts, descriptions, words) for words in asked))
    seen: set[Route] = set()
    for route in filter(None, chain.from_iterable(found)):
        if route not in seen:
            seen.add(route)
            yield route


def _matches(
    navigator: Navigator,
    starts: list[Route],
    descriptions: Mapping[Step, str],
    words: Sequence[str],
) -> Iterator[Route]:
    """The words are all in the last step's name or documentation, or the last word is in its name
    and the others are in the names above it, as in `supplier name`.
    """
    names = " ".join({_name(step) for steps in (descriptions, *starts) for step in steps})
    may_be_spread = all(word in names for word in words)

    @cache
    def cost(step: Step) -> float | None:
        name = _name(step)
        is_named = all(word in name for word in words)
        if is_named or (may_be_spread and words[-1] in name):
            is_whole = name in ("".join(words), words[-1])
            return (
                _NAME if is_whole else _END_OF_NAME if name.endswith(words[-1]) else _PART_OF_NAME
            )
        return _DOCUMENTATION if all(word in descriptions.get(step, "") for word in words) else None

    def fits(route: Route) -> bool:
        places = descriptions.get(route[-1], ""), " ".join(map(_name, route))
        return any(all(word in place for word in words) for place in places)

    shown: Counter[Step] = Counter()

    def rank(route: Route) -> float:
        """An element that was found by another route, or is in optional ones, is less likely."""
        members = (navigator.shapes.of_type(a.type).by_tag.get(b.name) for a, b in pairwise(route))
        optional = sum(not (member and member.least) for member in members)
        shown[route[-1]] += 1
        return len(route) + (cost(route[-1]) or 0) + optional / 2 + 1.5 * (shown[route[-1]] > 1)

    routes = filter(fits, navigator.routes(starts, cost))
    while batch := list(islice(routes, _RANKED_TOGETHER)):
        yield from sorted(batch, key=rank)


def _name(step: Step) -> str:
    return step.expanded_name[1].casefold()


def _starts(navigator: Navigator) -> list[Route]:
    """The roots, without those that can be reached from an earlier one."""
    reached: set[Step] = set()
    roots = navigator.roots or navigator.named_types
    declarations: set[object] = set()
    starts: list[Route] = []
    for root in roots:
        if root.declaration not in declarations:
            starts.append((root,))
            declarations |= {step.declaration for step in navigator.reachable(root, reached)}
    return starts
