"""All that differs between hosts, passed to `call_tool`."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.lru import Lru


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
    #: Without these two caches, nothing that a caller sent outlives its call.
    trees: DocumentCache | None = None
    #: Expressions, schemas, rules and DTDs, with their sizes in bytes. A key begins with its kind.
    compiled: Lru[Hashable, Any] | None = None
