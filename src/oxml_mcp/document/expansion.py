"""Measures what entities and attribute defaults would add, before expat expands anything.

Older versions of expat have no guard against blow-up, and recurse without bound on nested
entities. So the text is scanned here first, and sizes are summed, never built.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from oxml_mcp.document import tokens
from oxml_mcp.document.declarations import Dtd
from oxml_mcp.document.external import Place
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, NAME, REFERENCE, TAG
from oxml_mcp.errors import LimitError
from oxml_mcp.lazy import regex
from oxml_mcp.limits import ENTITY_DEPTH, Limits, spell_size, utf8_size

_UNPARSED = f"{COMMENT}|{INSTRUCTION}|{CDATA}"
_REFERENCES = regex(f"{_UNPARSED}|{REFERENCE}", re.DOTALL)
_REFERENCES_AND_TAGS = regex(
    f"{_UNPARSED}|{REFERENCE}|(?=(?P<tag>{TAG}))<(?P<element>{NAME})", re.DOTALL
)

#: Given an entity's name and its first use: an internal entity's text, or the start of a file.
Replacement = Callable[[str, Place], str | Place]


class _Cost(NamedTuple):
    size: int
    depth: int


class Expansion:
    """Raises LimitError as soon as a sum passes the limit."""

    def __init__(self, dtd: Dtd, replacement: Replacement, limits: Limits) -> None:
        self._replacement = replacement
        self._limits = limits
        self._allowed = limits.expansion_bytes
        self._costs: dict[str, _Cost] = {}
        self._default_sizes: dict[str, dict[str, int]] = defaultdict(dict)
        for attribute in dtd.significant_attributes:
            if attribute.default is not None:
                size = utf8_size(f' {attribute.name}="{attribute.default}"')
                self._default_sizes[attribute.element][attribute.name] = size
        self._pattern = _REFERENCES_AND_TAGS if self._default_sizes else _REFERENCES
        self.first_reference: str | None = None
        self.added_bytes = 0

    def measure(self, text: str, start: int) -> None:
        # In a large file, honest defaults add up. To double a text is no blow-up.
        self._allowed = max(self._allowed, len(text))
        for token in self._pattern.finditer(text, start):
            if name := token["entity"]:
                self.first_reference = self.first_reference or name
                cost = self._costs.get(name) or self._cost(
                    name, Place(None, text, token.start()), 0
                )
                self.added_bytes += max(0, cost.size - len(token[0]))
            elif self._default_sizes:
                self.added_bytes += self._defaulted_size(token)
            self._check(self.added_bytes)

    def _cost(self, name: str, use: Place, level: int) -> _Cost:
        """The references inside an entity count too, as they take time."""
        cost = self._costs.get(name)
        if level + (cost.depth if cost else 1) > ENTITY_DEPTH:
            raise too_deeply_nested()
        if cost is None:
            self._costs[name] = _Cost(0, 0)  # ends a cycle, which expat will report
            value = self._replacement(name, use)
            text = value if isinstance(value, str) else value.text
            size, depth = utf8_size(text), 0
            for token in self._pattern.finditer(text):
                if token["entity"]:
                    place = use if isinstance(value, str) else value._replace(offset=token.start())
                    inner = self._cost(token["entity"], place, level + 1)
                    size, depth = size + inner.size, max(depth, inner.depth)
                elif self._default_sizes:
                    size += self._defaulted_size(token)
                self._check(size - len(name) - len("&;"))  # before any more files are read
            cost = self._costs[name] = _Cost(size, depth + 1)
        return cost

    def _defaulted_size(self, token: re.Match[str]) -> int:
        sizes = self._default_sizes.get(token["element"])
        if not sizes:
            return 0
        given = {name for name, _ in tokens.ATTRIBUTE.findall(token["tag"])}
        return sum(size for name, size in sizes.items() if name not in given)

    def _check(self, size: int) -> None:
        if size > self._allowed:
            raise too_much_expansion(self._limits)


def too_much_expansion(limits: Limits) -> LimitError:
    return LimitError(
        "Entities, included files and attribute defaults would add more than the expansion limit "
        f"of {spell_size(limits.expansion_bytes)}. Use the document with its entities written out."
    )


def too_deeply_nested() -> LimitError:
    return LimitError(
        f"Entities or included files are nested more than {ENTITY_DEPTH} deep, the limit."
    )
