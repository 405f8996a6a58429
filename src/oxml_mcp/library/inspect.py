"""A document's summary."""

from __future__ import annotations

from typing import Any

from oxml_mcp.library.parsed import Parsed
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.tools.summary import summarize


class InspectMethods(Parsed):
    def inspect(self) -> dict[str, Any]:
        """What xml_inspect gives, with nothing left out."""
        summary, _ = summarize(self._document, UNLIMITED)
        return {**summary, "hints": list(self._document.hints)}
