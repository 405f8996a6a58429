"""A named document that is read whole or in one pass, as its size and the question allow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cached_property
from typing import TypeAlias, TypeVar

from oxml_mcp.document import Document
from oxml_mcp.document.decoding import decode_chunks
from oxml_mcp.document.sections import Section, Splitter, StartTag
from oxml_mcp.errors import EncodingError, LimitError, OxmlError
from oxml_mcp.inputs.formats import DELIMITED, SheetText, decode_table
from oxml_mcp.inputs.reading import Reading, TolerantText
from oxml_mcp.inputs.repair.fixes import Tally
from oxml_mcp.limits import MIB, NATIVE, UNLIMITED, format_size
from oxml_mcp.store import Store, Stream
from oxml_mcp.store.errors import quote_names

T = TypeVar("T")

#: Takes the text, its name, whether the tree is worth keeping for later questions, and whether
#: the text is only a section, which must not be repaired by itself.
Parse: TypeAlias = Callable[[str, str, bool, bool], Document]
_Splittable: TypeAlias = Callable[[str, list[StartTag]], int]

WHOLE_BYTES = 16 * MIB  # past this, one pass is no slower than a tree, and takes far less memory
_WHOLE_TABLE_BYTES = 4 * MIB  # whose markup is about four times as large
_LOOK_AHEAD = 16 * MIB  # for the end of a first document, which others may follow
_AS_WRITTEN = Reading(as_written=True)


class StoredDocument:
    """Nothing is read until it is needed. `sections` uses up what was read."""

    def __init__(
        self,
        store: Store,
        name: str,
        parse: Parse,
        whole_bytes: int = WHOLE_BYTES,
        reading: Reading = _AS_WRITTEN,
        hints: list[str] | None = None,
    ) -> None:
        """`hints` gets the count of the repairs that are made in one pass."""
        self.store, self.name, self._parse = store, name, parse
        self._reading, self._hints = reading, [] if hints is None else hints
        self._format = reading.format_of(name)
        if self._format in DELIMITED:
            whole_bytes = min(whole_bytes, _WHOLE_TABLE_BYTES)
        elif self._format != "xml" or reading.recover:
            whole_bytes = UNLIMITED  # the best guess at where an element ends may lie far back
        self._whole_bytes = whole_bytes
        self._is_split = False
        self._content: str | Stream | None = None
        self._failure: OxmlError | None = None

    @cached_property
    def size(self) -> int:
        """In bytes as it is saved, or 0 if that cannot be told without reading."""
        return self.store.size(self.name)

    @property
    def is_large(self) -> bool:
        return isinstance(self.content(), Stream)

    def content(self, *, keep: bool = True) -> str | Stream:
        if self._failure:  # a pipe would seem empty the second time
            raise copy(self._failure)
        if self._content is None:
            try:
                self._content = self._load(keep)
            except OxmlError as error:
                self._failure = copy(error)
                raise
        return self._content

    def _load(self, keep: bool) -> str | Stream:
        try:
            content = self.store.load(self.name, self._whole_bytes, keep=keep)
        except EncodingError as error:
            return self._reading.decode_again(error, self.name)
        if isinstance(content, Stream) and self._format == "html":
            content.close()
            raise LimitError(
                f"{quote_names(self.name)} is over the limit of "
                f"{format_size(self.store.file_bytes)} for a file (--max-document-mib). "
                "HTML cannot be read in one pass."
            )
        return content

    def text(self, *, keep: bool = True) -> str:
        """The whole text. Raises TooLargeError past the file limit."""
        self._whole_bytes = UNLIMITED
        try:
            text = self.store.whole(self.content(keep=keep))
        except EncodingError as error:
            text = self._reading.decode_again(error, self.name)
        self._content = text if keep else None
        return text

    def document(self, *, keep: bool = True) -> Document:
        return self._parse(self.text(keep=keep), self.name, keep, False)

    def head(self) -> Document:
        """The whole tree, or the first section of a large document."""
        content = self.content()
        if isinstance(content, str):
            return self.document()
        if self._format in DELIMITED:  # which has no namespaces to learn
            return self._parse("<sheet/>", self.name, False, True)
        texts = self._decoded(content.peek(), Tally())
        splitter = self._splitter(texts, self.parse_section, self.store.file_bytes, None)
        return next(self._repaired(splitter, Tally(), self.store.file_bytes, 0))[1]

    def parse_section(self, text: str) -> Document:
        return self._parse(text, self.name, False, self._is_split)

    def sections(
        self, read: Callable[[str], T], splittable: _Splittable | None = None
    ) -> Iterator[tuple[Section, T]]:
        """As `Splitter` gives them. A small document is one section."""
        content = self.content(keep=False)
        self._content, self._is_split = None, False
        if isinstance(content, str) and (len(content) <= WHOLE_BYTES or self._is_whole(content)):
            yield Section.whole(content), read(content)
            return
        from oxml_mcp.streaming.repairing import root_ends_early  # slow to import

        tally, largest = Tally(), self.store.file_bytes
        if self._format in DELIMITED:
            assert isinstance(content, Stream)
            table = self._reading.table(decode_table(content), self._format, self.name)
            try:
                yield from self._splitter(table, read, largest, splittable)
            finally:  # a query may stop early
                self._hints += table.hints()
            return
        if isinstance(content, str):
            ahead, texts, largest = _sliced(content), _sliced(content), max(len(content), largest)
        else:
            ahead, texts = self._decoded(content.peek(), Tally()), self._decoded(content, tally)
        may_go_on = self._reading.repairs(self.name) and root_ends_early(ahead, _LOOK_AHEAD)
        del ahead  # it holds the pieces that it has seen
        splitter, added = self._splitter(texts, read, largest, splittable), 0
        try:
            for section, value in self._repaired(splitter, tally, largest, may_go_on * _LOOK_AHEAD):
                # Each section is within the expansion limit. The whole may double, besides.
                added += value.added_bytes if isinstance(value, Document) else 0
                if added > NATIVE.expansion_bytes + section.place.offset + len(section.run):
                    from oxml_mcp.document.expansion import too_much_expansion  # slow to import

                    raise too_much_expansion(NATIVE)
                yield section, value
        finally:  # a query may stop early
            self._hints += tally.hints(self.name)

    def _is_whole(self, text: str) -> bool:
        """Whether a text of any size must be read as one tree."""
        is_other = isinstance(text, TolerantText | SheetText) or self._format != "xml"
        return is_other or (self._reading.recover and self._reading.repairs(self.name))

    def _decoded(self, chunks: Iterable[bytes], tally: Tally) -> Iterator[str]:
        if self._reading.repairs(self.name):
            return self._reading.decode_chunks(chunks, tally)
        return decode_chunks(chunks)

    def _splitter(
        self,
        texts: Iterable[str],
        read: Callable[[str], T],
        largest: int,
        splittable: _Splittable | None,
    ) -> Splitter[T]:
        self._is_split = True
        return Splitter(texts, read, largest, splittable)

    def _repaired(
        self, splitter: Splitter[T], tally: Tally, largest: int, look_ahead: int
    ) -> Iterator[tuple[Section, T]]:
        if not self._reading.repairs(self.name):
            return iter(splitter)
        from oxml_mcp.streaming.repairing import repaired_sections

        guesses = self._reading.recover
        return repaired_sections(splitter, tally, largest, guesses=guesses, look_ahead=look_ahead)


def _sliced(text: str) -> Iterator[str]:
    return (text[start : start + MIB] for start in range(0, len(text), MIB))
