"""Finds the paths whose last name, or its documentation, has some words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice, pairwise, zip_longest

from oxml_mcp.document.characters import FORBIDDEN, forbidden_character
from oxml_mcp.errors import ArgumentError, LimitError
from oxml_mcp.schema_tools.navigation import Navigator, Route, Step

# What a match costs, by where it is, in levels of depth.
_NAME, _END_OF_NAME, _PART_OF_NAME, _DOCUMENTATION = 0, 0.5, 1.5, 3.25
_RANKED_TOGETHER = 50
_MOST_PHRASES = 20
_SHORTENED = re.compile("[A-Za-z][b-df-hj-np-tv-z]+")
_SHORTEST_SHARE = 0.3  # of a word's letters, as Rmt has of remittance
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")  # of a name in camel case


def find_routes(navigator: Navigator, start: Route, text: str) -> tuple[Iterator[Route], list[str]]:
    """The routes, the best first, and the phrases that have none.

    The results of comma-separated phrases are interleaved.
    With `start`, only the routes below it are searched.
    """
    if forbidden := FORBIDDEN.search(text):
        raise ArgumentError(f"In the words to find, {forbidden_character(forbidden[0])}")
    phrases = (re.findall(r"[\w.-]+(?![\w.-]*:)", it) for it in text.casefold().split(","))
    if not (asked := list(dict.fromkeys(map(tuple, filter(None, phrases))))):
        raise ArgumentError("There is no word to find.")
    if len(asked) > _MOST_PHRASES:
        raise LimitError(f"At most {_MOST_PHRASES} phrases can be found in one call, the limit.")
    roots = [] if start else navigator.outermost(navigator.roots or navigator.named_types)
    starts: list[Route] = [start] if start else [(root,) for root in roots]
    reached: set[object] = set()
    steps = [step for route in starts for step in navigator.reachable(route[-1], reached)]
    descriptions = {step: navigator.description(step) for step in steps}
    names = {step.expanded_name[1] for steps in (descriptions, *starts) for step in steps}
    found, unmatched = [], []
    for words in asked:
        forms = dict.fromkeys([_abbreviated(words, names), words])
        routes = _interleaved(_matches(navigator, starts, descriptions, each) for each in forms)
        if first := next(routes, None):
            found.append(chain([first], routes))
        else:
            unmatched.append(" ".join(words))
    return _interleaved(found), unmatched


def _interleaved(sources: Iterable[Iterator[Route]]) -> Iterator[Route]:
    seen: set[Route] = set()
    for route in filter(None, chain.from_iterable(zip_longest(*sources))):
        if route not in seen:
            seen.add(route)
            yield route


def _abbreviated(words: Sequence[str], names: Iterable[str]) -> tuple[str, ...]:
    """Each word that no name has, as the names shorten it: ISO 20022 writes Dbtr for debtor."""
    text = " ".join(names)
    every = set(_WORD.findall(text))
    parts = {part.casefold() for part in every if _SHORTENED.fullmatch(part)}
    if len(parts) < len(every) / 4:  # this schema writes its words out
        return tuple(words)

    def shortens(part: str, word: str) -> bool:
        letters = iter(word)
        is_long_enough = len(part) >= len(word) * _SHORTEST_SHARE
        return is_long_enough and part[0] == word[0] and all(letter in letters for letter in part)

    return tuple(
        word
        if word in text.casefold()
        else max(sorted(it for it in parts if shortens(it, word)), key=len, default=word)
        for word in words
    )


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
        """An element that was found by another route, or is in optional ones, is less likely.

        So is a path with many different words: Party/PartyName is plainer than SalesContact/Name.
        """
        members = (navigator.shapes.of_type(a.type).by_tag.get(b.name) for a, b in pairwise(route))
        optional = sum(not (member and member.least) for member in members)
        parts = {it.casefold() for step in route for it in _WORD.findall(step.expanded_name[1])}
        shown[route[-1]] += 1
        length = (len(route) + len(parts.difference(words))) / 2
        return length + (cost(route[-1]) or 0) + optional / 2 + 1.5 * (shown[route[-1]] > 1)

    routes = filter(fits, navigator.routes(starts, cost))
    while batch := list(islice(routes, _RANKED_TOGETHER)):
        yield from sorted(batch, key=rank)


def _name(step: Step) -> str:
    return step.expanded_name[1].casefold()
