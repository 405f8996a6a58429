"""The schemas and rules that the user gave."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from oxml_mcp.disk.resolver import DiskResolver, read_file
from oxml_mcp.document.external import File
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB, UNPAGED
from oxml_mcp.native.cli.failures import RunStopped

if TYPE_CHECKING:
    from oxml_mcp.validation.xsd import Schema


def load_file(path: str, options: Namespace) -> File:
    with stopping_the_run(path):
        return read_file(path, options.max_document_mib * MIB)


def schema_resolver(options: Namespace) -> DiskResolver:
    files = (load_file(path, options) for path in [*options.xsd[1:], *options.schemas])
    supplied = {file.name: file for file in files}
    return DiskResolver(options.resolve or (), supplied, file_bytes=options.max_document_mib * MIB)


@contextmanager
def stopping_the_run(name: str) -> Iterator[None]:
    """A fault in a schema would fail every document in the same way."""
    try:
        yield
    except (OxmlError, OSError) as error:
        raise RunStopped(name, error) from None


def add_xsd_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--xsd",
        action="append",
        default=[],
        metavar="SCHEMA",
        help="an XML Schema, or a WSDL; further ones count as --schemas",
    )
    parser.add_argument(
        "--schemas",
        action="append",
        default=[],
        metavar="FILE",
        help="a file that is referred to by URL, or a schema that nothing imports; repeatable",
    )
    parser.add_argument("--xsd-version", choices=["auto", "1.0", "1.1"], default="auto")


def load_xsd(options: Namespace, resolver: DiskResolver | None = None) -> Schema:
    from oxml_mcp.validation.xsd import Schema  # a command without --xsd has no use for it

    main, resolver = load_file(options.xsd[0], options), resolver or schema_resolver(options)
    with stopping_the_run(main.name):
        return Schema(main, resolver=resolver, version=options.xsd_version, limits=UNPAGED)
