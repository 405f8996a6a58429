"""All that differs between hosts, passed to `call_tool`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.lru import Lru
from oxml_mcp.store import Store


class Saving(NamedTuple):
    """Given for one call by a host that saves files. It writes them if the call succeeds."""

    #: What the listed name of a saved file begins with.
    prefix: str
    most_bytes: int
    #: The tool adds each file, by its path in the folder.
    files: dict[str, bytes]


@dataclass(frozen=True)
class Host:
    limits: Limits = NATIVE
    #: Handles, and the files that the operator listed.
    documents: Store | None = None
    #: Without these two caches, nothing that a caller sent outlives its call.
    trees: DocumentCache | None = None
    #: Expressions, schemas, rules and DTDs, with their sizes in bytes. A key begins with its kind.
    compiled: Lru[Hashable, Any] | None = None
    #: Whether it takes xml_transform's JSON in pieces, to spare the memory of the whole text.
    takes_json_pieces: bool = False
    saving: Saving | None = None
    #: For `Context.share`, where other processes may call `work(batch, their host)`.
    share: Callable[[Callable[..., Any], Sequence[Sequence[str]]], Iterator[Any]] | None = None
