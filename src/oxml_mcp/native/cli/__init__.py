"""The tools as Unix commands, over the same engine as the server."""

from __future__ import annotations

from collections.abc import Sequence

from oxml_mcp.native.cli.options import COMMANDS, parse_options

__all__ = ["COMMANDS", "main"]


def main(argv: Sequence[str]) -> int:
    """Runs the command named by `argv[0]`, one of COMMANDS, and gives the exit status."""
    options = parse_options(argv[0], argv[1:])
    # Imported late, so that neither --help nor the server waits for the engine.
    from oxml_mcp.native.cli.run import run

    return run(options)
