"""The server's side of the document store. Workers call its coroutines as `Question`s."""

from __future__ import annotations

from oxml_mcp.disk.listing import Listing
from oxml_mcp.native.documents.handles import Handles


class ServerStore:
    def __init__(self, handles: Handles | None, listing: Listing | None) -> None:
        self._handles = handles
        self.listing = listing

    async def find(self, handle: str, needs_text: bool) -> bytes | None:
        """A handle's text. It is left out if the worker has it cached."""
        source = self._handles.use(handle) if self._handles else None
        return source if needs_text or source is None else b""

    async def keep(self, text: str) -> str | None:
        return self._handles.keep(text) if self._handles else None

    def size(self, name: str) -> int:
        """A document's size in bytes as it is saved, or 0."""
        if self._handles and (source := self._handles.use(name)) is not None:
            return len(source)
        return self.listing.size(name) if self.listing else 0
