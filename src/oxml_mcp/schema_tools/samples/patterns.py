"""Texts that match several of XSD's regular expressions at once, shortest first.

This is a depth-first search through the product of their automata, for one length at a time.
"""

from __future__ import annotations

import re
import string
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TypeAlias

from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.validation.particles import (
    Part,
    Particle,
    State,
    Tail,
    Term,
    moves,
    without_subsumed,
)
from oxml_mcp.validation.xsd.values.patterns import pattern_model

_States: TypeAlias = tuple[State, ...]

_ASCII = (
    f"{string.ascii_uppercase}{string.ascii_lowercase}1234567890-._:{string.punctuation} \t\n\r"
)
_MOST_LENGTHS = 100
_MOST_STEPS = 5_000  # search steps without a match, besides the text's length
_MOST_STATES = 50  # for an ambiguous pattern. Dropping some can only lose texts.
_MOST_BEYOND_ASCII = 20
# Latin-1's signs come last, since versions of Unicode disagree on their categories.
_BLOCKS = (range(0xC0, 0x600), range(0x600, 0x10000), range(0x80, 0xC0), range(0x10000, 0x110000))


def matching_texts(
    patterns: Sequence[str], least: int, most: int, preferred: str = ""
) -> Iterator[str]:
    """With `least` to `most` characters, of which those in `preferred` are tried first."""
    return _Search(preferred).texts(tuple(((pattern_model(it),),) for it in patterns), least, most)


class _Search:
    def __init__(self, preferred: str) -> None:
        self._alphabet = "".join(dict.fromkeys(preferred + _ASCII))
        self._characters = cache(self._characters_of)
        self._span = cache(self._span_of_term)
        #: States, each with a number of characters in which it cannot end.
        self._dead: set[tuple[_States, int]] = set()
        self._steps = 0

    def texts(self, start: _States, least: int, most: int) -> Iterator[str]:
        spans = [self._span_of(state[0][0]) for state in start]
        least = max(least, *(low for low, _ in spans))
        most = int(min(most, least + _MOST_LENGTHS, *(high for _, high in spans)))
        for length in (*range(max(least, 1), most + 1), *([] if least else [0])):
            yield from self._of_length(start, length)

    def _of_length(self, start: _States, length: int) -> Iterator[str]:
        if not length:
            yield ""
            return
        text: list[str] = []
        stack = [(start, self._following(start, length - 1), 0)]
        found = 0
        while stack and self._steps < _MOST_STEPS + length:
            states, options, found_before = stack[-1]
            if (option := next(options, None)) is None:
                stack.pop()
                if found == found_before:
                    self._dead.add((states, length - len(stack)))
                del text[-1:]
            elif len(stack) == length:
                found, self._steps = found + 1, 0
                yield "".join(text) + option[0]
            else:
                self._steps += 1
                text.append(option[0])
                stack.append((option[1], self._following(option[1], length - len(text) - 1), found))

    def _following(self, states: _States, left: int) -> Iterator[tuple[str, _States]]:
        """Each next character after which all patterns can end in `left` more, with the states."""
        options = [
            [
                (leaf.wildcard, remains)
                for rest in state
                for leaf, remains in moves(rest, lambda _: True)
                if self._can_end(remains, left)
            ]
            for state in states
        ]
        sets = dict.fromkeys(characters for found in options for characters, _ in found)
        for character in dict.fromkeys("".join(map(self._characters, sets))):
            following = tuple(
                without_subsumed(rest for it, rest in found if it.match(character))[:_MOST_STATES]
                for found in options
            )
            if all(following) and (following, left) not in self._dead:
                yield character, following

    def _can_end(self, rest: Sequence[Part], left: int) -> bool:
        spans = list(map(self._span_of, rest))
        return sum(low for low, _ in spans) <= left <= sum(high for _, high in spans)

    def _span_of(self, part: Part) -> tuple[int, float]:
        """The fewest and the most characters that it matches."""
        if isinstance(part, Tail):
            return self._span(part.group, part.start)
        assert isinstance(part, Particle)
        low, high = self._span(part.term, 0)
        return low * part.low, high and part.high and high * part.high

    def _span_of_term(self, term: Term, start: int) -> tuple[int, float]:
        if not term.items:
            return (1, 1) if term.kind == "leaf" else (0, 0)
        lows, highs = zip(*map(self._span_of, term.items[start:]), strict=True)
        return (min(lows), max(highs)) if term.kind == "choice" else (sum(lows), sum(highs))

    def _characters_of(self, characters: re.Pattern[str]) -> str:
        found = "".join(filter(characters.match, self._alphabet))
        for codes in () if found else _BLOCKS:
            block = "".join(map(chr, codes))
            if found := "".join(characters.findall(FORBIDDEN.sub("", block))):
                return found[:_MOST_BEYOND_ASCII]
        return found
