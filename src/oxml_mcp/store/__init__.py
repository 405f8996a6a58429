"""Documents by name: globs, compressed files and archive members, over bytes that a host opens."""

from oxml_mcp.store.base import Store
from oxml_mcp.store.content import Stream
from oxml_mcp.store.errors import ArchiveError, TooLargeError, UnknownNameError, UnreadableError
from oxml_mcp.store.memory import MemoryStore
from oxml_mcp.store.selection import Selection

__all__ = [
    "ArchiveError",
    "MemoryStore",
    "Selection",
    "Store",
    "Stream",
    "TooLargeError",
    "UnknownNameError",
    "UnreadableError",
]
