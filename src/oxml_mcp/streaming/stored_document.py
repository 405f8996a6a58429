"""A named document that is read whole or in one pass, as its size and the question allow."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property
from typing import TypeAlias, TypeVar

from oxml_mcp.document import Document
from oxml_mcp.document.decoding import decode_chunks
from oxml_mcp.document.expansion import too_much_expansion
from oxml_mcp.document.sections import Section, Splitter, StartTag
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB, NATIVE, UNLIMITED
from oxml_mcp.store import Store, Stream

T = TypeVar("T")

#: Takes the text, its name, and whether the tree is worth keeping for later questions.
Parse: TypeAlias = Callable[[str, str, bool], Document]

WHOLE_BYTES = 16 * MIB  # past this, one pass is no slower than a tree, and takes far less memory


class StoredDocument:
    """Nothing is read until it is needed. `sections` uses up what was read."""

    def __init__(self, store: Store, name: str, parse: Parse, whole_bytes: int = WHOLE_BYTES):
        self.store, self.name, self._parse = store, name, parse
        self._whole_bytes = whole_bytes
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
                self._content = self.store.load(self.name, self._whole_bytes, keep=keep)
            except OxmlError as error:
                self._failure = copy(error)
                raise
        return self._content

    def document(self, *, keep: bool = True) -> Document:
        """The whole tree. Raises TooLargeError past the file limit."""
        self._whole_bytes = UNLIMITED
        text = self.store.whole(self.content(keep=keep))
        self._content = text if keep else None
        return self._parse(text, self.name, keep)

    def head(self) -> Document:
        """The whole tree, or the first section of a large document."""
        content = self.content()
        if isinstance(content, str):
            return self.document()
        pieces = decode_chunks(content.peek())
        return next(iter(Splitter(pieces, self.parse_section, self.store.file_bytes)))[1]

    def parse_section(self, text: str) -> Document:
        return self._parse(text, self.name, False)

    def sections(
        self,
        read: Callable[[str], T],
        splittable: Callable[[str, list[StartTag]], int] | None = None,
    ) -> Iterator[tuple[Section, T]]:
        """As `Splitter` gives them. A small document is one section."""
        content = self.content(keep=False)
        self._content = None
        if isinstance(content, str) and len(content) <= WHOLE_BYTES:
            yield Section.whole(content), read(content)
            return
        if isinstance(content, str):
            texts: Iterator[str] = (content[n : n + MIB] for n in range(0, len(content), MIB))
            largest = max(len(content), self.store.file_bytes)
        else:
            texts, largest = decode_chunks(content), self.store.file_bytes
        added = 0
        for section, value in Splitter(texts, read, largest, splittable):
            # Each section is within the expansion limit. The whole may double, besides.
            added += value.added_bytes if isinstance(value, Document) else 0
            if added > NATIVE.expansion_bytes + section.place.offset + len(section.run):
                raise too_much_expansion(NATIVE)
            yield section, value
