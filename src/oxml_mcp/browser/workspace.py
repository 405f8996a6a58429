"""The page's files, each parsed once for all the questions about it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Any

from oxml_mcp.browser.names import DocumentNames
from oxml_mcp.browser.units import Units
from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.paths import Paths
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import LimitError, LocatedError, OxmlError
from oxml_mcp.limits import BROWSER, spell_size, utf8_size
from oxml_mcp.lru import Lru
from oxml_mcp.operations import Context, Json, Reading
from oxml_mcp.remedies import Wording
from oxml_mcp.store import MemoryStore
from oxml_mcp.xpath.spelling import NameTests

GROUPS = ("documents", "schemas", "other")

#: The editor marks a fault, so the page does not repair it.
AS_TYPED = Reading("xml", repairs_named=False)


class PlacedError(OxmlError):
    """An error, with the span of an editor that it is about."""

    def __init__(self, reason: OxmlError, place: Json | None) -> None:
        super().__init__(reason.cause, reason.remedy)
        self.reason = copy(reason)  # without the traceback, which may hold a tree
        self.place = place

    def message(self, wording: Wording) -> str:
        return self.reason.message(wording)

    def marks(self) -> list[Json]:
        message = ON_THE_PAGE.explain(self.cause, self.remedy)
        return [{**self.place, "kind": "error", "message": message}] if self.place else []


class PageFile:
    """`group` names its pane, and `source` is a `SourceFile` of protocol.ts."""

    def __init__(self, group: str, source: Json) -> None:
        self.group = group
        self.source = source
        self.name: str = source["name"]
        self.text: str = source["text"]
        if utf8_size(self.text) > BROWSER.inline_bytes:
            limit = spell_size(BROWSER.inline_bytes)
            raise LimitError(f"{self.name} is over the limit of {limit}. Use the command line.")
        self.units = Units(self.text, source.get("lineEnd", "\n"))
        self.document: Document | None = None

    def span(self, start: int, end: int) -> Json:
        return {"input": self.group, "file": self.name, **self.units.span(start, end)}

    def word(self, offset: int) -> Json:
        return {"input": self.group, "file": self.name, **self.units.word(offset)}

    def word_at(self, line: int, column: int) -> Json:
        return self.word(self.units.offset_of(line, column))


class Workspace:
    """The files as they are at one moment. A file that has not changed passes to the next."""

    def __init__(
        self, files: Iterable[PageFile], scope: Sequence[str], compiled: Lru[Hashable, Any]
    ) -> None:
        self.files = {(file.group, file.name): file for file in files}
        #: The documents that the tab works on, in the order of their names as on a server.
        self.scope = [self.files["documents", name] for name in sorted(scope)]
        self.compiled = compiled
        self.store = MemoryStore(self.texts("documents"))
        # The user opened every file, so each counts as listed.
        schemas = {name: File(name, text, True) for name, text in self.texts("schemas").items()}
        self.resolver = Resolver(schemas, self.store)
        self._errors: dict[tuple[PageFile, Resolver], PlacedError] = {}
        self._paths: tuple[Document, Json, Paths] | None = None

    def group(self, group: str) -> list[PageFile]:
        return [file for file in self.files.values() if file.group == group]

    def texts(self, group: str) -> dict[str, str]:
        """An empty document can be asked about, but an empty schema is none."""
        files = self.group(group)
        return {f.name: f.text for f in files if group == "documents" or f.text.strip()}

    def parse(self, file: PageFile, resolver: Resolver | None = None) -> Document:
        """Raises PlacedError."""
        resolver = resolver or self.resolver
        if error := self._errors.get((file, resolver)):
            raise copy(error)
        if not (file.document and file.document.is_current(resolver)):
            file.document = None  # the heap never shrinks, so the old tree goes first
            try:
                reader = Context(BROWSER).changed(
                    resolver=resolver, compacts_from=0, reading=AS_TYPED
                )
                file.document = reader.parse(file.text, file.name)
            except OxmlError as reason:
                self._errors[file, resolver] = self.placed(reason, file)
                raise copy(self._errors[file, resolver]) from None
        return file.document

    def read(self, resolver: Resolver | None = None) -> tuple[list[Document], list[PlacedError]]:
        """The trees in scope, and the errors of the other files. Raises if there is no tree."""
        documents, errors = [], []
        for file in self.scope:
            try:
                documents.append(self.parse(file, resolver))
            except PlacedError as error:
                errors.append(error)
        if not documents and errors:
            raise errors[0]
        return documents, errors

    def placed(self, error: OxmlError, file: PageFile) -> PlacedError:
        """For an error that was met in reading `file`. Among several files it names its own."""
        if not isinstance(error, LocatedError):
            named = OxmlError(f"{file.name}: {error.cause}", error.remedy)
            return PlacedError(named if self.has_many else error, None)
        holder = self.referred_to(error.file) if error.file else file
        if self.has_many or file.group != "documents":
            error.file = error.file or file.name
        return PlacedError(error, holder.word(error.offset) if holder else None)

    @property
    def has_many(self) -> bool:
        return len(self.scope) > 1

    def referred_to(self, name: str) -> PageFile | None:
        """The file that the resolver knows by this name."""
        return self.files.get(("schemas", name)) or self.files.get(("documents", name))

    def locate(self, node: Node, document: Document) -> tuple[PageFile, int, int] | None:
        """None for a node that an expression built."""
        included, start, end = document.positions.locate(node)
        if included:
            file = self.referred_to(included.name)
        else:
            named = (self.files.get((group, document.name or "")) for group in GROUPS)
            file = next((each for each in named if each and each.text is document.text), None)
        return (file, start, end) if file else None

    def place(self, node: Node, document: Document) -> Json | None:
        found = self.locate(node, document)
        return found[0].span(*found[1:]) if found else None

    def where(self, place: Json | None, line: int) -> str:
        """A line in words, with its file unless that goes without saying."""
        if place and (self.has_many or place["file"] != self.scope[0].name):
            return f"{place['file']} · line {line}"
        return f"line {line}"

    # What the page asks besides a tab's result

    def facts(self) -> Json:
        names, marks = self._survey
        lookups = (file.document.lookups for file in self.scope if file.document)
        referred = {found.name for each in lookups for found in each.values() if found}
        return {"marks": marks, "namespaces": names.bindings, "referred": sorted(referred)}

    @property
    def bindings(self) -> dict[str, str] | None:
        """Those that the page fills in."""
        return self._survey[0].bindings

    def names(self, namespaces: Json) -> Json | None:
        return self._survey[0].spelled(namespaces)

    def path_at(self, file: str, offset: int, namespaces: Json) -> str | None:
        try:
            document, node = self.node_at(file, offset)
        except PlacedError:
            return None
        return self.paths(document, namespaces).path(node)

    def node_at(self, name: str, offset: int) -> tuple[Document, Node]:
        file = self.files["documents", name]
        document = self.parse(file)
        return document, document.positions.node_at(file.units.code_point(offset))

    def paths(self, document: Document, namespaces: Json) -> Paths:
        # A Paths numbers siblings once, which makes the next move of the cursor cheap.
        if not self._paths or self._paths[0] is not document or self._paths[1] != namespaces:
            self._paths = document, namespaces, Paths(document, NameTests(document, namespaces))
        return self._paths[2]

    @cached_property
    def _survey(self) -> tuple[DocumentNames, list[Json]]:
        try:
            documents, errors = self.read()
        except PlacedError as error:
            documents, errors = [], [error] if self.scope[0].text else []
        return DocumentNames(documents), [mark for error in errors for mark in error.marks()]
