"""XPath on a parsed document."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.library.parsed import Parsed
from oxml_mcp.limits import UNPAGED
from oxml_mcp.tools import Host
from oxml_mcp.tools.dispatch import run_tool


@dataclass(frozen=True)
class Matches:
    values: list[str]
    #: Why a name matched nothing, or a result is NaN.
    hints: list[str]


class QueryMethods(Parsed):
    @property
    def prefixes(self) -> dict[str, str]:
        """A prefix for each of the document's namespaces, to pass to `query`."""
        return suggested_prefixes(self._document)

    def query(
        self,
        xpath: str,
        namespaces: Mapping[str, str] | None = None,
        *,
        xpath_version: Literal["auto", "1.0", "3.1"] = "auto",
        output: Literal["text", "xml", "json", "path"] = "text",
    ) -> Matches:
        arguments = {
            "xml": self._document.text,
            "xpath": xpath,
            "namespaces": dict(namespaces or {}),
            "xpath_version": xpath_version,
            "output": output,
        }
        answer, hints = run_tool("xml_query", arguments, self._host)
        return Matches(answer.data["values"], hints)

    @cached_property
    def _host(self) -> Host:
        return Host(UNPAGED, trees=DocumentCache(0))
