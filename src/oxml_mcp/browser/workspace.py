"""The page's files, each parsed once for all the questions about it."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

from oxml_mcp.browser.names import DocumentNames
from oxml_mcp.browser.reads import Reads, RecordingResolver, RecordingStore
from oxml_mcp.browser.units import Units
from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.paths import Paths
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import ArgumentError, EncodingError, LimitError, LocatedError, OxmlError
from oxml_mcp.inputs.formats import format_of
from oxml_mcp.limits import BROWSER, format_size, utf8_size
from oxml_mcp.lru import Lru
from oxml_mcp.operations import Context, Json, Reading
from oxml_mcp.remedies import Wording
from oxml_mcp.xpath.name_tests import NameTests

GROUPS = ("documents", "schemas", "stylesheets", "other")


class MissingInput(ArgumentError):
    """Not yet a fault, so the page shows it as a prompt."""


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
            limit = format_size(BROWSER.inline_bytes)
            raise LimitError(f"{self.name} is over the limit of {limit}. Use the command line.")
        self.units = Units(self.text, source.get("lineEnd", "\n"))
        self.format: str | None = source.get("format")
        #: The editor marks a fault, so the page makes no repair unasked.
        self.reading = Reading(self.format or "xml", as_written=True)
        self.misread: str | None = source.get("misread")
        self.document: Document | None = None
        #: The names of the files that it includes, once they have been looked for.
        self.references: set[str] | None = None

    @property
    def is_read_as_named(self) -> bool:
        """Whether a server would take it for the same format."""
        return self.reading.format == format_of(self.name)

    def require_readable(self) -> None:
        if self.misread:
            place = (
                0 if "declar" in self.misread.partition(".")[0] else _first_beyond_ascii(self.text)
            )
            raise EncodingError(self.misread, self.text, place)

    def span(self, start: int, end: int) -> Json:
        return {"input": self.group, "file": self.name, **self.units.span(start, end)}

    def word(self, offset: int) -> Json:
        return {"input": self.group, "file": self.name, **self.units.word(offset)}

    def start_of(self, node: Node, document: Document) -> int:
        """For HTML or a table. A table's nodes have only their line."""
        column = document.positions.column(node) if self.format == "html" else 1
        return self.units.offset_of(document.positions.line(node), column)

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
        self.reads = Reads()
        #: The call that `reads` is about.
        self.recorded_call: Json | None = None
        self.store = RecordingStore(self.texts("documents"), self.reads)
        self.resolver = RecordingResolver(self.supplied("schemas"), self.store, self.reads)
        self._errors: dict[tuple[PageFile, Resolver], PlacedError] = {}
        self._paths: tuple[Document, Json, Paths] | None = None

    def group(self, group: str) -> list[PageFile]:
        return [file for file in self.files.values() if file.group == group]

    def texts(self, group: str) -> dict[str, str]:
        """An empty document can be asked about, but an empty schema is none."""
        files = self.group(group)
        return {f.name: f.text for f in files if group == "documents" or f.text.strip()}

    def supplied(self, group: str) -> dict[str, File]:
        """The user opened every file, so each counts as listed."""
        return {name: File(name, text, True) for name, text in self.texts(group).items()}

    def files_named(self, names: Container[str]) -> list[PageFile]:
        return [f for f in self.files.values() if f.name in names and f.group != "other"]

    def start_recording(self, call: Json | None) -> None:
        """Leaves in `reads` only what the documents read by themselves."""
        names = set(self._survey.read)
        self.reads.names, self.reads.needs_listing = names, False
        self.recorded_call = call

    def parse(self, file: PageFile, resolver: Resolver | None = None) -> Document:
        """Raises PlacedError."""
        resolver = resolver or self.resolver
        if error := self._errors.get((file, resolver)):
            raise copy(error)
        if not (file.document and file.document.is_current(resolver)):
            file.document = None  # the heap never shrinks, so the old tree goes first
            try:
                file.require_readable()
                reader = Context(BROWSER).changed(
                    resolver=resolver, compacts_from=0, reading=file.reading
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
        found = (self.files.get((group, name)) for group in ("schemas", "documents", "stylesheets"))
        return next(filter(None, found), None)

    def locate(self, node: Node, document: Document) -> tuple[PageFile, int, int] | None:
        """None for a node that an expression built."""
        included, start, end = document.positions.locate(node)
        if included:
            file = self.referred_to(included.name)
        else:
            named = filter(None, (self.files.get((group, document.name or "")) for group in GROUPS))
            own = (
                each for each in named if each.document is document or each.text is document.text
            )
            file = next(own, None)
        if file and file.format:
            begins = file.start_of(node, document)
            return file, begins, file.units.end_of_tag_or_row(begins, file.format)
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
        return {"marks": self._survey.marks, "namespaces": self.bindings}

    @property
    def bindings(self) -> dict[str, str] | None:
        """The namespace bindings that the page fills in."""
        return self._survey.names.bindings

    def names(self, namespaces: Json) -> Json | None:
        return self._survey.names.completions(namespaces)

    def path_at(self, file: str, offset: int, namespaces: Json) -> str | None:
        try:
            document, node = self.node_at(file, offset)
        except PlacedError:
            return None
        return self.paths(document, namespaces).path(node)

    def node_at(self, name: str, offset: int) -> tuple[Document, Node]:
        file = self.files["documents", name]
        document = self.parse(file)
        offset = file.units.code_point(offset)
        if not file.format:
            return document, document.positions.node_at(offset)
        # Such a tree knows only where its nodes begin.
        starts = {node: file.start_of(node, document) for node in document.root.iter()}
        before = (node for node, start in starts.items() if start <= offset)
        return document, max(before, key=starts.__getitem__, default=document.root)

    def paths(self, document: Document, namespaces: Json) -> Paths:
        # A Paths numbers siblings once, which makes the next move of the cursor cheap.
        if not self._paths or self._paths[0] is not document or self._paths[1] != namespaces:
            self._paths = document, namespaces, Paths(document, NameTests(document, namespaces))
        return self._paths[2]

    @cached_property
    def _survey(self) -> _Survey:
        try:
            documents, errors = self.read()
        except PlacedError as error:
            documents, errors = [], [error] if self.scope[0].text else []
        marks = [mark for error in errors for mark in error.marks()]
        return _Survey(DocumentNames(documents), marks, frozenset(self.reads.names))


class _Survey(NamedTuple):
    """What the documents in scope give by themselves."""

    names: DocumentNames
    marks: list[Json]
    read: frozenset[str]


def _first_beyond_ascii(text: str) -> int:
    return next((index for index, character in enumerate(text) if character > "\x7f"), 0)
