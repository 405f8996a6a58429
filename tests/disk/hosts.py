"""The server's tools and the command, in this process."""

from pathlib import Path

from oxml_mcp.disk.listing import Listing
from oxml_mcp.limits import MIB
from oxml_mcp.native.documents.store import WorkerStore
from oxml_mcp.tools import Host, call_tool


def served(tool, *, listed=(".",), include=(), **arguments):
    """The structured result, with its text under `text`."""
    listing = Listing(list(map(Path, listed)), include)
    store = WorkerStore(listing, lambda *_: None, lambda *_: None, budget_bytes=MIB, file_bytes=MIB)
    result = call_tool(tool, arguments, Host(documents=store))
    return {**result.get("structuredContent", {}), "text": result["content"][0]["text"]}
