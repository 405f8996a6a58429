"""The flags that the server and the gateway share."""

from __future__ import annotations

import argparse
import ipaddress
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from oxml_mcp.disk.listing import Listing
from oxml_mcp.disk.saving import SaveFolder
from oxml_mcp.errors import ArgumentError
from oxml_mcp.limits import MIB
from oxml_mcp.native.workers.confinement import CallLimits

TOKEN_VARIABLE = "OXML_MCP_TOKEN"
MESSAGE_BYTES = 64 * MIB  # an inline document at its limit, with every byte escaped
IDLE_SECONDS = 30 * 60  # for sessions, handles and workers alike
_KEEP_MIB = 256
_LARGEST = 1_000_000  # of any count or size, so that the system's own calls never overflow


@dataclass(frozen=True)
class Options:
    transport: str
    host: str
    port: int
    allowed_hosts: list[str]
    token: str = field(repr=False)
    max_sessions: int
    workers: int
    call_limits: CallLimits
    keep_bytes: int
    listing: Listing | None
    save_folder: SaveFolder | None = None


def add_server_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group(
        "transport", f"With {TOKEN_VARIABLE} set, HTTP needs that bearer token."
    ).add_argument
    flag(
        "--transport",
        choices=("stdio", "streamable-http", "sse"),
        default="stdio",
        help="how clients connect (default: stdio)",
    )
    flag("--host", default="127.0.0.1", help="the address to bind (default: %(default)s)")
    flag(
        "--port",
        type=_number(int, 0, 65535),
        default=8000,
        help="the port to bind; 0 picks one (default: %(default)s)",
    )
    flag(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a further name to accept in Host and Origin, such as a proxy's; repeatable",
    )

    flag = parser.add_argument_group("documents").add_argument
    flag(
        "--documents",
        action="append",
        type=_path,
        metavar="PATH",
        help="a file or folder whose XML the tools may read by name; repeatable",
    )
    flag(
        "--include",
        action="append",
        default=[],
        metavar="GLOB",
        help="also list these CSV, JSON or text files in the folders, such as '*.csv'; repeatable",
    )
    flag(
        "--save-to",
        type=_path,
        metavar="FOLDER",
        help="let the tools save results there as new files, with `save_as`",
    )
    flag(
        "--keep-mib",
        type=_number(int, 0),
        metavar="N",
        help=f"text kept behind handles (default: {_KEEP_MIB}, or 0 on a non-loopback host)",
    )

    flag = parser.add_argument_group("limits").add_argument
    flag(
        "--timeout",
        type=_number(float, 0.01),
        default=30,
        metavar="SECONDS",
        help="time for one call (default: %(default)s)",
    )
    for name, default, meaning in (
        ("--max-memory-mib", 2048, "memory for one call"),
        ("--max-document-mib", 128, "size of a file that is held whole, and of what a call saves"),
        ("--max-sessions", 1000, "open HTTP sessions"),
        # At least four, so that a runaway call or two leave room for the others.
        ("--workers", min(max(os.cpu_count() or 0, 4), 8), "calls that run at once"),
    ):
        described = f"{meaning} (default: {default})"
        flag(name, type=_number(int, 1), default=default, metavar="N", help=described)


def read_options(parser: argparse.ArgumentParser, flags: argparse.Namespace) -> Options:
    """Exits with a usage error if the flags do not make a safe server."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    is_local = is_loopback(flags.host)
    if not is_local and (flags.documents or flags.save_to) and not token:
        flag = "--documents" if flags.documents else "--save-to"
        parser.error(f"{flag} on a non-loopback --host needs {TOKEN_VARIABLE} to be set")
    if not is_local and not token and TOKEN_VARIABLE in os.environ:
        parser.error(f"{TOKEN_VARIABLE} is set but empty, which would let everyone in")
    if flags.include and not flags.documents:
        parser.error("--include needs a folder in --documents")
    lists_files = flags.documents or flags.save_to
    listing = Listing(flags.documents or (), flags.include) if lists_files else None
    try:
        if listing:
            listing.check()
        save_folder = SaveFolder(flags.save_to) if flags.save_to else None
    except ArgumentError as error:
        parser.error(str(error))
    default_keep_mib = _KEEP_MIB if is_local else 0
    return Options(
        transport=flags.transport,
        host=flags.host,
        port=flags.port,
        allowed_hosts=flags.allow_host,
        token=token,
        max_sessions=flags.max_sessions,
        workers=flags.workers,
        call_limits=CallLimits(
            flags.timeout, flags.max_memory_mib * MIB, flags.max_document_mib * MIB
        ),
        keep_bytes=(default_keep_mib if flags.keep_mib is None else flags.keep_mib) * MIB,
        listing=listing,
        save_folder=save_folder,
    )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _path(text: str) -> Path:
    if not text:  # such as a variable that is not set, which must not mean the current folder
        raise argparse.ArgumentTypeError("is empty")
    return Path(os.path.expanduser(text))  # a client's config has no shell


def _number(kind: type[float], least: float, most: float = _LARGEST) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most:,}")
        return kind(text)

    return number
