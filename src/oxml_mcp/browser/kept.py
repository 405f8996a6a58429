"""The document in the editor, parsed once for all the questions about it."""

from __future__ import annotations

from collections.abc import Mapping

from oxml_mcp.browser.names import DocumentNames
from oxml_mcp.browser.units import Units
from oxml_mcp.document import Document
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.paths import Paths
from oxml_mcp.errors import LimitError, LocatedError, OxmlError
from oxml_mcp.limits import BROWSER, spell_size, utf8_size
from oxml_mcp.tools import Host
from oxml_mcp.tools.declaration import Json
from oxml_mcp.xpath.spelling import NameTests


class Kept:
    def __init__(self, text: str, trees: DocumentCache) -> None:
        if utf8_size(text) > BROWSER.inline_bytes:
            limit = spell_size(BROWSER.inline_bytes)
            raise LimitError(f"The document is over the limit of {limit}. Use the command line.")
        self.text = text
        self.units = Units(text)
        self.host = Host(BROWSER, trees=trees)
        #: None for a text that cannot be parsed. Each tool says why in its own way.
        self.document: Document | None = None
        self.problem: Json | None = None
        try:
            self.document = trees.parse(text, BROWSER)
        except OxmlError as error:
            if text and isinstance(error, LocatedError):
                self.problem = self.units.problem(error)
        self._names = self.document and DocumentNames(self.document)
        self._paths: tuple[Mapping[str, str], Paths] | None = None

    def facts(self) -> Json:
        return {"problem": self.problem, "namespaces": self._names and self._names.bindings()}

    def names(self, namespaces: Mapping[str, str]) -> Json | None:
        return self._names.spelled(namespaces) if self._names else None

    def path_at(self, offset: int, namespaces: Mapping[str, str]) -> str | None:
        if not self.document:
            return None
        # A Paths numbers siblings once, which makes the next move of the cursor cheap.
        if not self._paths or self._paths[0] != namespaces:
            self._paths = namespaces, Paths(self.document, NameTests(self.document, namespaces))
        return self._paths[1].path(self.document.positions.node_at(self.units.code_point(offset)))
