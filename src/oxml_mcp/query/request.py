"""A query as its caller wrote it, and the part of the answer that is wanted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from typing import NamedTuple

from oxml_mcp.lazy import Record
from oxml_mcp.limits import NATIVE, UNLIMITED, Limits

OUTPUTS = ("text", "xml", "json", "path", "table", "serialized")


class Request(Record):
    xpath: str
    namespaces: Mapping[str, str] = field(default_factory=dict)
    version: str = "auto"
    #: One of OUTPUTS. With `columns`, it is the form of each cell. None gives the markup of what
    #: the query constructs, and the text of all else.
    output: str | None = None
    #: A name and an expression for each column, which is evaluated at each match.
    columns: Mapping[str, str] = field(default_factory=dict)
    #: The names of the variables that the caller will give.
    variables: frozenset[str] = frozenset()
    limits: Limits = NATIVE
    #: The bindings that the host took from the document.
    implicit: Mapping[str, str] = field(default_factory=dict)
    #: Whether they still hold when the caller gives others, so that a remedy need not repeat them.
    keeps_implicit: bool = True

    @property
    def is_table(self) -> bool:
        return bool(self.columns) or self.output == "table"

    def explicit(self, namespaces: Mapping[str, str], *rewritten: str) -> dict[str, str]:
        """What a caller must give to arrive at `namespaces`. An empty URI removes a binding."""
        changed = {key: uri for key, uri in namespaces.items() if self.implicit.get(key) != uri}
        changed = {**dict.fromkeys(self.implicit.keys() - namespaces.keys(), ""), **changed}
        if self.keeps_implicit or not changed:
            return changed
        text = " ".join([self.xpath, *self.columns.values(), *rewritten])
        return {
            key: uri for key, uri in namespaces.items() if not key or f"{key}:" in text
        } | changed


class Window(NamedTuple):
    offset: int = 0
    limit: int = UNLIMITED
    #: As `limits.text_weight` counts them.
    characters: int = UNLIMITED


EVERYTHING = Window()
