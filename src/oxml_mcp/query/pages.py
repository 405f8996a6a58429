"""One page of a query's values or rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from oxml_mcp.errors import LimitError
from oxml_mcp.limits import UNLIMITED, cut_to_weight, text_weight
from oxml_mcp.query.compiling import CompiledQuery
from oxml_mcp.query.csv_text import labelled_table
from oxml_mcp.query.rendering import Entry
from oxml_mcp.query.request import Window
from oxml_mcp.remedies import Remedy

_SEPARATOR_CHARACTERS = 3  # quotes and a comma, so that empty values fill a page too
_LINE_CHARACTERS = len(" (line 12345)")

Row = list[str | None]


@dataclass(eq=False, repr=False)
class Page:
    query: CompiledQuery
    window: Window
    #: Whether the matches may come from more than one document.
    with_sources: bool
    #: Of all the matches.
    count: int = 0
    #: The text of each entry on the page, which is empty for a row.
    texts: list[str] = field(default_factory=list)
    #: The same on every page. Empty unless the query is for a table.
    columns: list[str] = field(default_factory=list)
    #: The length of the one entry before it was cut, if it was.
    cut_from: int = 0
    hints: list[str] = field(default_factory=list)
    #: The entries before `texts`, as `flush` wrote them.
    flushed: bytearray = field(default_factory=bytearray)

    def __post_init__(self) -> None:
        self._room = self.window.characters
        self._entries: list[Entry] = []

    @property
    def entries(self) -> list[Entry]:
        """Plain values have theirs made only on demand."""
        return self._entries or list(map(Entry, self.texts))

    @property
    def is_full(self) -> bool:
        return self._room < 0

    @property
    def most_entries(self) -> int:
        """No more than this are added before it is full."""
        return self.window.characters // _SEPARATOR_CHARACTERS + 1

    def add(self, entry: Entry) -> None:
        """An entry that does not fit makes the page full. The first is then cut, not left out."""
        if self._room != UNLIMITED:
            self._room -= self._weight(entry)
        if self._room >= 0 or not self.texts:
            self._entries.append(
                entry if self._room >= 0 else self._cut(entry, self.window.characters)
            )
            self.texts.append(self._entries[-1].text)

    def add_texts(self, texts: Iterable[str]) -> None:
        """As `add` for each plain value until the page is full, in a third of the time."""
        room, kept = self._room, self.texts
        for text in texts:
            room -= (len(text) if text.isascii() else text_weight(text)) + _SEPARATOR_CHARACTERS
            if room < 0:
                kept += [] if kept else [self._cut(Entry(text), self.window.characters).text]
                break
            kept.append(text)
        self._room = room

    def flush(self, write: Callable[[Page], str]) -> None:
        """Keeps the entries so far only as they will be printed, which takes far less memory."""
        self.flushed += write(self).encode()
        self.texts, self._entries = [], []

    def shorten(self, share: float) -> bool:
        """Keeps a little less than that share: fewer entries, or less of the only one."""
        share *= 0.98  # or it would often take a second round
        if len(self.texts) > 1:
            kept = max(1, int(len(self.texts) * share))
            del self.texts[kept:], self._entries[kept:]
            return True
        before = self.entries
        self._entries = [self._cut(entry, int(self._weight(entry) * share)) for entry in before]
        self.texts = [entry.text for entry in self._entries]
        return self._entries != before

    def set_columns(self, columns: Iterable[str]) -> None:
        self.columns = list(columns)
        if sum(text_weight(name) + 1 for name in self.columns) > max(self.window.characters, 1_000):
            raise LimitError(
                f"The names of the table's {len(self.columns):,} columns alone fill a page.",
                Remedy("Give each map the same few keys, or raise {max_characters}."),
            )

    @property
    def next_offset(self) -> int | None:
        end = self.window.offset + len(self.texts)
        return end if end < self.count else None

    @property
    def has_sources(self) -> bool:
        """The rows of maps have none."""
        request = self.query.request
        if not self.with_sources or not request.is_table:
            return self.with_sources
        of_nodes = not self.entries or any(entry.source for entry in self.entries)
        return bool(request.columns) and of_nodes

    def encoded(self, text: str) -> bytes:
        """A serialized result's bytes, in the encoding that the query's prolog names."""
        from oxml_mcp.serialization.characters import encoded  # slow to import

        return encoded(text, self.query.xpath.prolog.output.get("encoding", "utf-8"))

    def rows(self) -> list[Row]:
        return [list(map((entry.cells or {}).get, self.columns)) for entry in self.entries]

    def table(self, sources: Sequence[str | None] | None = None) -> list[Sequence[str | None]]:
        if sources is None and self.has_sources:
            sources = [entry.source for entry in self.entries]
        return labelled_table(self.columns, self.rows(), sources)

    def to_json(self) -> dict[str, Any]:
        request, entries = self.query.request, self._entries
        data: dict[str, Any] = {"count": self.count}
        if request.is_table:
            data |= {"columns": self.columns, "rows": self.rows()}
        else:
            data["values"] = self.texts
        if self.has_sources:
            data["sources"] = [entry.source for entry in entries]
        if self.cut_from:
            data["truncated"] = True
        if self.next_offset is not None:
            data["next_offset"] = self.next_offset
        version = max(xpath.version for xpath in self.query.expressions)
        if request.version == "auto" and version != "1.0":
            data["xpath_version"] = version
        if request.output == "path" and any(entry.line for entry in entries):
            data["lines"] = [entry.line for entry in entries]
            if any(entry.file for entry in entries):
                data["line_files"] = [entry.file for entry in entries]
        return data

    def _weight(self, entry: Entry) -> int:
        weight = text_weight(entry.text) + _SEPARATOR_CHARACTERS
        if entry.cells is not None:
            weight += sum(text_weight(cell) for cell in entry.cells.values() if cell)
            weight += _SEPARATOR_CHARACTERS * max(len(self.columns), len(entry.cells))
        if entry.source and self.with_sources:
            weight += text_weight(entry.source) + _SEPARATOR_CHARACTERS
        return weight + _LINE_CHARACTERS if entry.line else weight

    def _cut(self, entry: Entry, room: int) -> Entry:
        """The short cells stay whole, and the long ones share the rest of the room."""
        if entry.cells is None:
            cut = replace(entry, text=cut_to_weight(entry.text, room))
        else:
            cells = dict(entry.cells)
            for index, name in enumerate(sorted(cells, key=lambda name: len(cells[name] or ""))):
                if cell := cells[name]:
                    cells[name] = cell = cut_to_weight(cell, room // (len(cells) - index))
                    room -= text_weight(cell)
            cut = replace(entry, cells=cells)
        if cut != entry:
            self.cut_from = self.cut_from or entry.length
        return cut
