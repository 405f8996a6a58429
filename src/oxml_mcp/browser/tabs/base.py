from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

from oxml_mcp.browser.files import saved_bytes
from oxml_mcp.browser.wording import ON_THE_PAGE, hint_view
from oxml_mcp.browser.workspace import AS_TYPED, Workspace
from oxml_mcp.document import Document
from oxml_mcp.document.decoding import decode_file
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.limits import BROWSER
from oxml_mcp.operations import Context, Json, Source, selection_of
from oxml_mcp.operations.context import R, request_from
from oxml_mcp.operations.paging import Page
from oxml_mcp.store import Selection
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
        self.reading = AS_TYPED

    def parse(
        self, text: str, name: str | None = None, keep: bool = True, is_section: bool = False
    ) -> Document:
        return self._workspace.parse(self._workspace.files["documents", name or ""], self.resolver)

    def stored(self, source: Source, whole_bytes: int = 0, parse: object = None) -> None:
        return None

    def with_bytes(self, source: Source) -> Source:
        file = self._workspace.files["documents", source.name or ""]
        saved = decode_file(saved_bytes(file.source)) if "original" in file.source else None
        return source._replace(saved=saved)


class Tab(ABC):
    """One run of one tab. `arguments` are the page's, and the views are those of protocol.ts."""

    #: The MCP tool that does the same work.
    tool: str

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

    @abstractmethod
    def whole_result(self) -> tuple[str, str]:
        """Every page as the text of a file, and that file's extension."""

    def tool_arguments(self) -> Json:
        is_implied = self.binds_own_namespaces and self.arguments.get("xpath_version") in (
            None,
            "auto",
        )
        return (
            self.document_arguments()
            | self.arguments
            | ({"namespaces": None} if is_implied else {})
        )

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

    def documents(self, resolver: Resolver | None = None) -> list[Document]:
        """Those in scope. One that cannot be read does not stop the rest."""
        documents, errors = self.workspace.read(resolver)
        self.skipped = len(errors)
        shown = errors[: _MOST_HINTS // 2]
        self.hints += (f"Skipped: {one_line(error.reason, ON_THE_PAGE)}" for error in shown)
        self.hints += (hint for document in documents for hint in document.hints)
        self.marks += (mark for error in errors for mark in error.marks())
        return documents

    def selection(self, resolver: Resolver | None = None) -> Selection:
        """The same documents, for an operation."""
        names = (document.name or "" for document in self.documents(resolver))
        return selection_of(self.workspace.store, names)

    def document_arguments(self) -> Json:
        """One document goes as its text, and several by name. DTDs go with those that use them."""
        scope = self.workspace.scope
        uses_files = any(not file.document or file.document.lookups for file in scope)
        schemas = self.workspace.texts("schemas") if uses_files else {}
        if self.workspace.has_many:
            return {"documents": [file.name for file in scope], "schemas": schemas}
        others = {n: t for n, t in self.workspace.texts("documents").items() if n != scope[0].name}
        return {"xml": scope[0].text, "schemas": others | schemas if uses_files else {}}

    def in_files(self, count: int) -> str:
        return f" in {counted(count, 'file')}" if self.workspace.has_many else ""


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
