"""`gateway --check`: what a config would publish, without serving or connecting."""

from __future__ import annotations

import sys
from typing import Any

import anyio

from oxml_mcp.errors import count_of
from oxml_mcp.gateway.catalogue import Catalogue
from oxml_mcp.gateway.config import Config
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import utf8_size
from oxml_mcp.tools import list_tools


def print_tools(config: Config, has_documents: bool) -> None:
    """Sizes are bytes of compact JSON. Raises ConfigError."""
    catalogue = Catalogue(config, [], list_tools() if has_documents else [])
    anyio.run(catalogue.open)
    listings = anyio.run(catalogue.listings)
    rows: list[tuple[Any, ...]] = [
        (tool["name"], *map(_size, (tool, tool["inputSchema"], tool.get("outputSchema"))))
        for tool in listings
    ]
    total = count_of(len(rows), "tool")
    rows.append((total, *(sum(row[column] for row in rows) for column in (1, 2, 3))))
    width = max(len(row[0]) for row in rows)
    lines = [f"{'Tool':{width}}  {'Bytes':>9}  {'Input':>9}  {'Output':>9}"]
    lines += (f"{name:{width}}  " + "  ".join(f"{it:9,}" for it in sizes) for name, *sizes in rows)
    lines += (
        f'The upstream "{upstream.name}" adds its tools once it is connected.'
        for upstream in config.upstreams
    )
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())


def _size(value: object) -> int:
    return 0 if value is None else utf8_size(encode_json(value))
