"""Measures what entities and attribute defaults would add, before expat expands anything.

Older versions of expat have no guard against blow-up, and recurse without bound on nested
entities. So the text is scanned here first, and sizes are summed, never built.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from oxml_mcp.document import tokens
from oxml_mcp.document.declarations import AttributeDeclaration, Dtd
from oxml_mcp.document.external import Place
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, NAME, REFERENCE, TAG
from oxml_mcp.errors import LimitError
from oxml_mcp.lazy import regex
from oxml_mcp.limits import ENTITY_DEPTH, Limits, format_size, utf8_size

_UNPARSED = f"{COMMENT}|{INSTRUCTION}|{CDATA}"
_REFERENCES = regex(f"{_UNPARSED}|{REFERENCE}", re.DOTALL)
_REFERENCE = regex(REFERENCE)
_TAGS = regex(f"{_UNPARSED}|(?=<{NAME})({TAG})", re.DOTALL)
_TAG_NAMES = regex(f"<({NAME})")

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
        self._declared = dtd.significant_by_element
        #: For the elements that were seen. A large DTD declares far more than a document uses.
        self.used_attributes: dict[str, list[AttributeDeclaration]] = {}
        self._default_sizes: dict[str, dict[str, int]] = {}
        self.first_reference: str | None = None
        self.added_bytes = 0

    def measure(self, text: str, start: int) -> None:
        # In a large file, honest defaults add up. To double a text is no blow-up.
        self._allowed = max(self._allowed, len(text))
        self.added_bytes = self._defaulted_size(text, start)
        self._check(self.added_bytes)
        for token in _entity_references(text, start):
            name = token["entity"]
            self.first_reference = self.first_reference or name
            cost = self._costs.get(name) or self._cost(name, Place(None, text, token.start()), 0)
            self.added_bytes += max(0, cost.size - len(token[0]))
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
            size, depth = utf8_size(text) + self._defaulted_size(text, 0), 0
            for token in _entity_references(text, 0):
                self._check(size - len(name) - len("&;"))  # before any more files are read
                place = use if isinstance(value, str) else value._replace(offset=token.start())
                inner = self._cost(token["entity"], place, level + 1)
                size, depth = size + inner.size, max(depth, inner.depth)
            cost = self._costs[name] = _Cost(size, depth + 1)
        return cost

    def _defaulted_size(self, text: str, start: int) -> int:
        """An upper bound where that is small beside the text, since to be exact is slow."""
        counts = Counter(_TAG_NAMES.findall(text, start) if self._declared else ())
        sizes = self._default_sizes
        for name in filter(self._declared.__contains__, counts):
            if name not in sizes:
                self.used_attributes[name] = self._declared[name]
                sizes[name] = {
                    each.name: utf8_size(f' {each.name}="{each.default}"')
                    for each in self._declared[name]
                    if each.default is not None
                }
        size = sum(counts[name] * sum(sizes[name].values()) for name in counts if name in sizes)
        if size <= len(text) // 4:
            return size
        size = 0
        for tag, times in Counter(filter(None, _TAGS.findall(text, start))).items():
            if defaults := sizes.get(_TAG_NAMES.findall(tag)[0]):
                given = dict(tokens.ATTRIBUTE.findall(tag))
                size += times * sum(it for name, it in defaults.items() if name not in given)
        return size

    def _check(self, size: int) -> None:
        if size > self._allowed:
            raise too_much_expansion(self._limits)


def _entity_references(text: str, start: int) -> Iterator[re.Match[str]]:
    """Outside comments and the like. The first search is far quicker, and mostly finds none."""
    found = _REFERENCES.finditer(text, start) if _REFERENCE.search(text, start) else ()
    return (token for token in found if token["entity"])


def too_much_expansion(limits: Limits) -> LimitError:
    return LimitError(
        "Entities, included files and attribute defaults would add more than the expansion limit "
        f"of {format_size(limits.expansion_bytes)}. Use the document with its entities written out."
    )


def too_deeply_nested() -> LimitError:
    return LimitError(
        f"Entities or included files are nested more than {ENTITY_DEPTH} deep, the limit."
    )
