"""The gateway's command line. A faulty config or an unsafe flag exits 2 before anything starts."""

from __future__ import annotations

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from oxml_mcp.gateway.config import ConfigError, read_config
from oxml_mcp.native.server.launch import run_server
from oxml_mcp.native.server.options import (
    TOKEN_VARIABLE,
    add_server_flags,
    is_loopback,
    read_options,
)


def run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="oxml-mcp gateway",
        description="An MCP server whose tools speak JSON while their backends speak XML.",
    )
    parser.add_argument("config", type=Path, metavar="CONFIG.yaml", help="the services and tools")
    parser.add_argument(
        "--check", action="store_true", help="print the tools and their sizes; connect to nothing"
    )
    add_server_flags(parser)
    flags = parser.parse_args(argv)
    options = read_options(parser, flags)
    if not is_loopback(options.host) and not options.token:
        parser.error(f"a non-loopback --host needs {TOKEN_VARIABLE} to be set")
    try:
        config = read_config(flags.config, os.environ)
    except ConfigError as error:
        parser.exit(2, f"{error}\n")
    for warning in config.warnings:
        print(f"oxml-mcp: {warning}", file=sys.stderr)
    if config.offload_over_bytes is not None and not options.keep_bytes:
        parser.error("`offload_over_bytes` needs room for documents: set --keep-mib above 0")
    if flags.check:
        from oxml_mcp.gateway.check import print_tools

        logging.basicConfig(format="oxml-mcp: %(message)s")
        try:
            print_tools(config, config.offload_over_bytes is not None or bool(options.listing))
        except ConfigError as error:
            parser.exit(2, f"{error}\n")
        return 0

    from oxml_mcp.gateway.handlers import open_gateway  # loads the SDK, which is slow

    return run_server(options, partial(open_gateway, config, options.transport))
