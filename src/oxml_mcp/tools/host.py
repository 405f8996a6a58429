"""All that differs between hosts, passed to `call_tool`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.limits import NATIVE, Limits


class DocumentStore(Protocol):
    """Documents that a host keeps: handles, and files that its operator listed."""

    def read(self, name: str) -> str | None:
        """The text behind a handle or a listed name, or None if there is none.

        Giving the same `str` object each time makes the tree cache's lookup free.
        """

    def keep(self, text: str) -> str | None:
        """A handle for this text, or None if the host does not keep it."""

    def names(self) -> Sequence[str]:
        """The listed files, with `/` between folders. Handles are never listed."""


@dataclass(frozen=True)
class Host:
    limits: Limits = NATIVE
    documents: DocumentStore | None = None
    #: Without a cache, nothing of a document or schema outlives its call.
    trees: DocumentCache | None = None
