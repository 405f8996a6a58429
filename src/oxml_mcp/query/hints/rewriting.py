"""Changes the text of a query, to suggest one that works."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from oxml_mcp.lazy import regex
from oxml_mcp.query.request import Request
from oxml_mcp.remedies import Remedy
from oxml_mcp.xpath import NameUse

_AXIS = regex(r"(?:@|[a-z][a-z-]{3,17}\s*::)\s*$")


class Rewrite:
    """A column of None is the main expression. Places are those of the original text."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.namespaces = dict(request.namespaces)
        self._changes: dict[str | None, dict[tuple[int, int], str]] = defaultdict(dict)

    def source(self, column: str | None) -> str:
        return self.request.xpath if column is None else self.request.columns[column]

    def replace(self, column: str | None, span: tuple[int, int], text: str) -> None:
        self._changes[column][span] = text

    def step_start(self, column: str | None, use: NameUse) -> int:
        """Where the step begins, with its axis."""
        axis = _AXIS.search(self.source(column), max(0, use.start - 100), use.start)
        return axis.start() if axis else use.start

    def remedy(self) -> Remedy:
        settings: dict[str, Any] = {}
        if None in self._changes:
            settings["xpath"] = self.rewritten(None)
        if self._changes.keys() - {None}:
            settings["columns"] = {name: self.rewritten(name) for name in self.request.columns}
        if needed := self.request.explicit(self.namespaces, *map(self.rewritten, self._changes)):
            settings["namespaces"] = needed
        return Remedy(**settings)

    def rewritten(self, column: str | None) -> str:
        text = self.source(column)
        for (start, end), new in sorted(self._changes.get(column, {}).items(), reverse=True):
            text = text[:start] + new + text[end:]
        return text
