from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from oxml_mcp.browser.files import saved_bytes
from oxml_mcp.browser.wording import ON_THE_PAGE, hint_view
from oxml_mcp.browser.workspace import PlacedError, Workspace
from oxml_mcp.document import Document
from oxml_mcp.document.decoding import decode_file, encode_as_declared
from oxml_mcp.errors import LocatedError
from oxml_mcp.limits import BROWSER
from oxml_mcp.operations import Context, Json, Reading, Source, selection_of
from oxml_mcp.operations.context import R, request_from
from oxml_mcp.operations.paging import Page
from oxml_mcp.store import Selection, Store
from oxml_mcp.store.selection import one_line

PAGE_ENTRIES = 100
MOST_MARKS = 2_000
_MOST_HINTS = 10

T = TypeVar("T")


class PageContext(Context):
    """The trees are the workspace's, so an error has its place in an editor."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(BROWSER, workspace.store, compiled=workspace.compiled)
        self._workspace, self.resolver = workspace, workspace.resolver
        chosen = (file.reading for file in workspace.scope if not file.is_read_as_named)
        self.reading = next(chosen, Reading(as_written=True))

    def parse(
        self, text: str, name: str | None = None, keep: bool = True, is_section: bool = False
    ) -> Document:
        return self._workspace.parse(self._workspace.files["documents", name or ""], self.resolver)

    def stored(self, source: Source, whole_bytes: int = 0, parse: object = None) -> None:
        return None

    def text(self, source: Source, keep: bool = True) -> str:
        if source.text is not None:
            return source.text
        file = self._workspace.files["documents", source.name or ""]
        file.require_readable()
        return file.text

    def reachable(self) -> Store | None:
        self._workspace.reads.needs_listing = True
        return self.store

    def with_bytes(self, source: Source) -> Source:
        file = self._workspace.files["documents", source.name or ""]
        file.require_readable()
        saved = decode_file(saved_bytes(file.source)) if "original" in file.source else None
        return source._replace(saved=saved)


class Tab(ABC):
    """One run of one tab. `arguments` are the page's, and the views are those of protocol.ts."""

    #: The MCP tool that does the same work.
    tool: str
    #: What the summary begins with when there is no result.
    failure_heading = ""

    def __init__(self, workspace: Workspace, arguments: Json) -> None:
        self.workspace = workspace
        self.arguments = arguments
        self.context = PageContext(workspace)
        self.hints = self.context.hints
        self.marks: list[Json] = []
        #: The number of files in scope that could not be read.
        self.skipped = 0

    @abstractmethod
    def view(self, offset: int) -> Json:
        """The page of the result that begins at `offset`, with a `summary`."""

    def outputs(self) -> list[Json]:
        """Every page of the result, as files."""
        text, extension = self.whole_result()
        return [output(f"result.{extension}", text, "text")]

    def whole_result(self) -> tuple[str, str]:
        """For a tab that makes one file: its text and its extension."""
        raise NotImplementedError

    def encoded(self, made: Json) -> bytes:
        text: str = made["text"]
        return encode_as_declared(text) if made["language"] == "xml" else text.encode()

    def after_failure(self) -> Json:
        """What the tab adds to the view of an error."""
        return {}

    def tool_arguments(self, given: Json) -> Json:
        """`given` are the arguments for the documents, and for the files that they read."""
        return given | self.arguments

    @property
    def takes_documents(self) -> bool:
        return True

    @property
    def binds_own_namespaces(self) -> bool:
        """Until the user changes the bindings, each of several files has its own."""
        workspace = self.workspace
        return workspace.has_many and self.arguments.get("namespaces") == workspace.bindings

    def request_for(self, kind: type[R], **others: Any) -> R:
        own = {"namespaces": {}, "own_namespaces": True} if self.binds_own_namespaces else {}
        return request_from(kind, self.arguments | own, **others)

    def outcome(self, offset: int) -> Json:
        view = self.view(offset)
        if self.skipped:
            view["summary"] += f" · {counted(self.skipped, 'file')} skipped"
        distinct = list(dict.fromkeys(self.hints))[:_MOST_HINTS]
        hints = [hint_view(hint, self.arguments) for hint in distinct]
        return {"tone": "plain", **view, "hints": hints, "marks": self.marks}

    def documents(self) -> list[Document]:
        """Those in scope. One that cannot be read does not stop the rest."""
        documents, errors = self.workspace.read()
        self.skipped = len(errors)
        shown = errors[: _MOST_HINTS // 2]
        self.hints += (f"Skipped: {one_line(error.reason, ON_THE_PAGE)}" for error in shown)
        self.hints += (hint for document in documents for hint in document.hints)
        self.marks += (mark for error in errors for mark in error.marks())
        return documents

    def selection(self) -> Selection:
        """The same documents, for an operation."""
        names = (document.name or "" for document in self.documents())
        return selection_of(self.workspace.store, names)

    @contextmanager
    def source(self) -> Iterator[Source]:
        """The one document, for an operation that reads its text."""
        file = self.workspace.scope[0]
        try:
            yield Source(file.name)
        except LocatedError as error:
            raise self.workspace.placed(error, file) from None

    def in_files(self, count: int) -> str:
        return f" in {counted(count, 'file')}" if self.workspace.has_many else ""


def output(name: str, text: str, language: str) -> Json:
    return {"name": name, "text": text, "language": language}


def fault_finding(name: str, error: PlacedError) -> Json:
    reason = error.reason
    return {
        "severity": "error",
        "id": None,
        "path": error.place["file"] if error.place else name,
        "message": ON_THE_PAGE.explain(error.cause.removeprefix(f"{name}: "), error.remedy),
        "place": error.place,
        "where": f"line {reason.line}" if isinstance(reason, LocatedError) else "",
    }


def page_of(items: Sequence[T], offset: int) -> tuple[Sequence[T], Json]:
    shown = items[offset : offset + PAGE_ENTRIES]
    return shown, page_position(len(items), offset, len(shown))


def page_position(count: int, offset: int, shown: int) -> Json:
    next_offset = Page(range(shown), offset, count).next_offset
    return {"count": count, "offset": offset, "nextOffset": next_offset}


def marked_part(items: Sequence[T], offset: int) -> tuple[Sequence[T], int]:
    """All the items, or if they are many those from the page on show; and the first index."""
    first = offset if len(items) > MOST_MARKS else 0
    return items[first : first + MOST_MARKS], first


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
