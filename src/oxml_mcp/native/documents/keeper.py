"""The server's side of the document store. Workers call its coroutines as `Question`s."""

from __future__ import annotations

import asyncio

from oxml_mcp.native.documents.files import ListedFile
from oxml_mcp.native.documents.handles import Handles
from oxml_mcp.native.documents.listing import Listing


class Keeper:
    def __init__(self, handles: Handles | None, listing: Listing | None) -> None:
        self._handles = handles
        self.listing = listing

    async def find(self, name: str, is_cached: bool) -> ListedFile | bytes | None:
        """A listed file, or a handle's text. The text is left out if the worker has it cached."""
        if self._handles and (source := self._handles.use(name)) is not None:
            return b"" if is_cached else source
        return await asyncio.to_thread(self.listing.find, name) if self.listing else None

    async def keep(self, text: str) -> str | None:
        return self._handles.keep(text) if self._handles else None

    async def names(self) -> list[str]:
        return await asyncio.to_thread(self.listing.scan) if self.listing else []

    def size(self, name: str) -> int:
        """A document's size in bytes as last seen, or 0."""
        if self._handles and (source := self._handles.use(name)) is not None:
            return len(source)
        entries = self.listing and self.listing.files.get(name)
        return entries[0].size if entries else 0
