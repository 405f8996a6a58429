"""`oxml-mcp gateway`: JSON for the caller, XML for the backend.

This is the only part of the product that makes connections, and only to what its config names.
"""

from __future__ import annotations

from collections.abc import Sequence


def main(argv: Sequence[str]) -> int:
    # Worker processes import this package for its pure functions, and must not wait for the SDK.
    from oxml_mcp.gateway.command import run

    return run(argv)
