"""The `oxml-mcp` command. Each role is imported on demand, as the MCP SDK is slow to load."""

from __future__ import annotations

import argparse
import atexit
import os
import sys
from contextlib import suppress

from oxml_mcp.native import cli
from oxml_mcp.version import __version__

_COMMANDS = {**cli.COMMANDS, "gateway": "serve JSON tools in front of XML services and MCP servers"}


def main() -> int:
    argv = sys.argv[1:]
    command = argv[0] if argv else None
    if command in cli.COMMANDS:
        statuses: list[int] = []
        atexit.register(_exit_at_once, statuses)  # registered first, so that it runs last
        statuses.append(cli.main(argv))
        return statuses[0]
    if command == "gateway":
        from oxml_mcp import gateway

        return gateway.main(argv[1:])
    return _serve(argv)


def _exit_at_once(statuses: list[int]) -> None:
    """Skips Python's freeing of every module and tree, which is a twentieth of a small command."""
    for status in statuses:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(status)


def _serve(argv: list[str]) -> int:
    from oxml_mcp.native.server.launch import open_xml_server, run_server
    from oxml_mcp.native.server.options import add_server_flags, read_options

    parser = argparse.ArgumentParser(
        prog="oxml-mcp",
        usage="%(prog)s [options]\n       %(prog)s COMMAND [--help] ...",
        description="Exact answers about XML. Without a command, this is the MCP server.",
        epilog="commands:\n" + "\n".join(f"  {name:10}{job}" for name, job in _COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    add_server_flags(parser)
    return run_server(read_options(parser, parser.parse_args(argv)), open_xml_server)
