"""Measures what entities and attribute defaults would add, before expat expands anything.

Older versions of expat have no guard against blow-up, and recurse without bound on nested
entities. So the internal subset is scanned here first, and sizes are summed, never built.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from oxml_mcp.document import tokens
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, LITERAL, NAME, REFERENCE, TAG, S
from oxml_mcp.errors import LimitError
from oxml_mcp.limits import ENTITY_DEPTH, Limits, spell_size, utf8_size

_SUBSET_TOKEN = re.compile(
    f"{COMMENT}|{INSTRUCTION}"
    f"|<!ENTITY{S}++(?P<parameter>%{S}++)?(?P<declared>{NAME}){S}++(?P<value>{LITERAL})?"
    f"""|<!ATTLIST(?P<attributes>(?:[^>"']++|{LITERAL})*+)"""
    f"""|{LITERAL}|%(?P<included>[^ \t\r\n<>%;"']++);""",
    re.DOTALL,
)
_UNPARSED = f"{COMMENT}|{INSTRUCTION}|{CDATA}"
_REFERENCES = re.compile(f"{_UNPARSED}|{REFERENCE}", re.DOTALL)
_REFERENCES_AND_TAGS = re.compile(
    f"{_UNPARSED}|{REFERENCE}|(?=(?P<tag>{TAG}))<(?P<element>{NAME})", re.DOTALL
)


class _Cost(NamedTuple):
    size: int
    depth: int


_FREE = _Cost(0, 0)


class Expansion:
    """Scans an internal subset. Raises LimitError as soon as a sum passes the limit."""

    def __init__(self, subset: str, limits: Limits) -> None:
        self._limits = limits
        #: Each general entity's replacement text; empty for an external one.
        self.declared: dict[str, str] = {}
        self.includes_parameters = False
        #: Each entity that is used, with the offset in the document of its first use.
        self.used: dict[str, int] = {}
        self.first_reference: str | None = None
        self.added_bytes = 0
        self._parameters: dict[str, str] = {}
        self._costs: dict[str, _Cost] = {}
        self._defaults: Mapping[str, Mapping[str, int]] = {}
        self._attribute_lists: list[str] = []
        self._offset = 0
        self._add(self._scan_subset(subset, 0).size)
        for attributes in self._attribute_lists:
            self._add(self._scan_content(attributes, 0).size)

    def measure_body(
        self, text: str, start: int, defaults: Mapping[str, Mapping[str, int]]
    ) -> None:
        """`defaults` gives the size of each default attribute, by element name."""
        self._defaults = defaults
        self._costs.clear()
        for token in self._pattern().finditer(text, start):
            self._offset = token.start()
            if name := token["entity"]:
                self.first_reference = self.first_reference or name
                self._add(max(0, self._entity_cost(name, 0).size - len(token[0])))
            elif defaults:
                self._add(self._defaulted_size(token))

    def _scan_subset(self, subset: str, level: int) -> _Cost:
        size = depth = 0
        for token in _SUBSET_TOKEN.finditer(subset):
            if token["declared"]:
                table = self._parameters if token["parameter"] else self.declared
                value = tokens.expand_characters((token["value"] or "")[1:-1])
                table.setdefault(token["declared"], value)
            elif token["attributes"]:
                self._attribute_lists.append(token["attributes"])
            elif token["included"]:
                self.includes_parameters = True
                cost = self._entity_cost("%" + token["included"], level)
                size, depth = size + cost.size, max(depth, cost.depth)
        return _Cost(size, depth)

    def _scan_content(self, content: str, level: int) -> _Cost:
        size = depth = 0
        for token in self._pattern().finditer(content):
            if token["entity"]:
                cost = self._entity_cost(token["entity"], level)
                size, depth = size + cost.size, max(depth, cost.depth)
            elif self._defaults:
                size += self._defaulted_size(token)
        return _Cost(size, depth)

    def _entity_cost(self, name: str, level: int) -> _Cost:
        """A parameter entity's name has `%` in front. References count too, as they take time."""
        cost = self._costs.get(name)
        if level + (cost.depth if cost else 1) > ENTITY_DEPTH:
            raise LimitError(f"Entities are nested more than {ENTITY_DEPTH} deep, the limit.")
        if cost is None:
            self._costs[name] = _FREE  # ends a cycle, which expat will report
            if name.startswith("%"):
                value = self._parameters.get(name[1:], "")
                inner = self._scan_subset(value, level + 1)
            else:
                self.used.setdefault(name, self._offset)
                value = self.declared.get(name, "")
                inner = self._scan_content(value, level + 1)
            cost = self._costs[name] = _Cost(utf8_size(value) + inner.size, inner.depth + 1)
        return cost

    def _defaulted_size(self, token: re.Match[str]) -> int:
        sizes = self._defaults.get(token["element"])
        if not sizes:
            return 0
        given = {name for name, _ in tokens.ATTRIBUTE.findall(token["tag"])}
        return sum(size for name, size in sizes.items() if name not in given)

    def _pattern(self) -> re.Pattern[str]:
        return _REFERENCES_AND_TAGS if self._defaults else _REFERENCES

    def _add(self, size: int) -> None:
        self.added_bytes += size
        if self.added_bytes > self._limits.expansion_bytes:
            raise too_much_expansion(self._limits)


def too_much_expansion(limits: Limits) -> LimitError:
    return LimitError(
        "Entities and attribute defaults would add more than the expansion limit of "
        f"{spell_size(limits.expansion_bytes)}. Send the document with its entities written out."
    )
