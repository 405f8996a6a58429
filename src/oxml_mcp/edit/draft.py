"""A document while it is edited, and what came of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from oxml_mcp.document import Document
from oxml_mcp.document.decoding import Decoded, Encoding, detect_encoding, encode_as_declared
from oxml_mcp.edit.patch import unified_diff
from oxml_mcp.edit.splices import Region, Splice, apply_splices, compose
from oxml_mcp.errors import EncodingError, count_of

_DECLARATION_CHARACTERS = 1024
_LEAD_CHARACTERS = 100


class Draft:
    """`saved` is the file as it was read, for a document that came from bytes."""

    def __init__(self, document: Document, name: str, saved: Decoded | None = None) -> None:
        self.original = document
        self.name = name
        self.saved = saved
        #: The tree that the next edit works on.
        self.document = document
        self.text = document.text
        #: The number of nodes that were edited.
        self.changes = 0
        self.regions: list[Region] = []
        #: What a level adds to the indentation. Once it is known, all the edits follow it.
        self.indent_step: str | None = None

    @cached_property
    def encoding(self) -> Encoding:
        """The file's, or the one that the text declares and so will be saved in."""
        if self.saved:
            return self.saved.encoding
        with suppress(EncodingError):  # a text may well declare UTF-16
            head = self.text[:_DECLARATION_CHARACTERS].removeprefix("\ufeff")
            return detect_encoding(head.encode("ascii", "replace"))
        return Encoding()

    @cached_property
    def prose_names(self) -> set[str]:
        """The elements in which white space is text."""
        from oxml_mcp.formatting.prose import prose_names_in  # few edits need it

        return prose_names_in(self.original)

    @property
    def is_changed(self) -> bool:
        return self.text != self.original.text

    def splice(self, splices: Sequence[Splice]) -> None:
        self.text, regions = apply_splices(self.text, splices)
        self.regions = compose(self.regions, regions)

    def encoded(self) -> bytes:
        """The text as a file."""
        return self.saved.encode(self.text) if self.saved else encode_as_declared(self.text)

    def from_first_change(self) -> str:
        """The text from the tag before the first change."""
        start = self.regions[0][2] if self.regions else 0
        return self.text[max(self.text.rfind("<", 0, start), start - _LEAD_CHARACTERS, 0) :]

    def patch(self, repository_prefix: str = "") -> str:
        """A unified diff. If a file's bytes need it, git's binary form follows, as the real one.

        Git reads a binary patch's name from the top of a repository, and silently skips one that
        is outside the current folder. So only that name gets `repository_prefix`.
        """
        old, new, regions = self.original.text, self.text, self.regions
        if not self.saved:
            return unified_diff(self.name, old, new, regions)
        if self.encoding.codec == "utf-8":
            if self.encoding.mark:
                old, new = "\ufeff" + old, "\ufeff" + new
                regions = [(a + 1, b + 1, c + 1, d + 1) for a, b, c, d in regions]
            return unified_diff(self.name, old, new, regions)
        readable = unified_diff(self.name, old, new, regions)
        hunks = readable.partition("\n@@")[2]
        if hunks.isascii() and hunks.encode(self.encoding.codec) == hunks.encode():
            return readable

        from oxml_mcp.edit.binary_patch import binary_patch

        remarks = "".join(f"# {line}\n" for line in readable.split("\n")[:-1])
        return remarks + binary_patch(
            repository_prefix + self.name, self.saved.data, self.saved.encode(new), self._kept()
        )

    def _kept(self) -> Iterator[bytes]:
        text, done = self.original.text, 0
        for start, end, _, _ in (*self.regions, (len(text), 0, 0, 0)):
            yield text[done:start].encode(self.encoding.codec, "replace")
            done = end


def summary(drafts: Sequence[Draft]) -> str:
    """One sentence on what the edits did."""
    count = sum(draft.changes for draft in drafts)
    nodes, changed = count_of(count, "node"), sum(draft.is_changed for draft in drafts)
    if not changed:
        return f"Nothing changed: {nodes} matched{', already as asked' * bool(count)}."
    where = f" in {changed:,} of {len(drafts):,} documents" if len(drafts) > 1 else ""
    return f"Changed {nodes}{where}."
