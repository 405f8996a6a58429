"""The options that commands share. A usage error exits with status 2."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, HelpFormatter, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from oxml_mcp.disk.store import expand_paths
from oxml_mcp.inputs.formats import FORMATS
from oxml_mcp.limits import FILE_BYTES, MIB
from oxml_mcp.native.cli.command import STDIN, Command


def parse_options(
    name: str, description: str, command: type[Command], arguments: Sequence[str]
) -> Namespace:
    wants_help = "-h" in arguments or "--help" in arguments
    parser = ArgumentParser(
        prog=f"oxml-mcp {name}",
        description=description,
        epilog="Exit status: 0 for success, 1 for a bad document, 2 for usage or other trouble.",
        allow_abbrev=False,
        # To ask the terminal, argparse would import shutil and all its compression modules.
        formatter_class=partial(HelpFormatter, width=None if wants_help else 80),
    )
    parser.set_defaults(command=name, in_place=False, with_filename=False, own_namespaces=True)
    parser.set_defaults(report="text", resolve=[], include=[], check=False, xsd=[], schemas=[])
    command.add_options(parser)
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="*",
        default=[],
        help="a file, folder or glob (default: -, stdin)",
    )
    if command.resolves:
        add_repeatable(
            parser,
            "--resolve",
            metavar="PATH",
            help="read DTDs, entities and included files in this folder, or this file; repeatable",
        )
        add_repeatable(
            parser,
            "--include",
            metavar="GLOB",
            help="in --resolve folders, also read these files that are not XML, such as '*.txt'",
        )
    if command.has_formats:
        parser.add_argument(
            "--format", choices=FORMATS, help="what FILE is, if its name does not say"
        )
    if command.recover_help:
        parser.add_argument("--recover", action="store_true", help=command.recover_help)
    parser.add_argument(
        "--json", action="store_true", help="print the structured result, one line a file"
    )
    parser.add_argument(
        "--max-document-mib",
        type=integer(1, 2**20),
        default=FILE_BYTES // MIB,
        metavar="MIB",
        help="refuse a larger file (default: %(default)s)",
    )
    parser.add_argument(
        "-j",
        "--jobs",
        type=integer(1, 1024),
        metavar="N",
        help="work on this many files at once (default: as many as cores, if there are many)",
    )
    # parse_intermixed_args is slower, and before Python 3.12 it forgets what `--` means.
    is_mixed = "--" not in arguments and any(each.startswith("-") for each in arguments)
    parse = parser.parse_intermixed_args if is_mixed else parser.parse_args
    options = parse(arguments)
    if "namespaces" in options:
        options.namespaces = dict(options.namespaces)
    options.files = options.arguments = command.file_arguments(options)
    if not options.files and sys.stdin and sys.stdin.isatty():
        parser.error("give a FILE, or pipe a document in")
    options.files, options.file_hints = expand_paths(
        options.files or [STDIN],
        options.max_document_mib * MIB,
        in_place=options.in_place or options.check,
        distinct=name != "diff",
        sheets=not command.needs_markup,
    )
    if options.in_place and STDIN in options.files:
        parser.error("--in-place needs a FILE, and cannot replace stdin")
    if problem := command.usage_error(options):
        parser.error(problem)
    return options


def add_repeatable(parser: ArgumentParser, *flags: str, **settings: Any) -> None:
    parser.add_argument(*flags, action="append", default=[], **settings)


def add_force_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--force",
        action="store_true",
        help="with -i, also replace a signed document or a file with other hard links",
    )


def add_namespace_option(parser: ArgumentParser) -> None:
    add_repeatable(
        parser,
        "-n",
        "--namespace",
        dest="namespaces",
        type=_binding,
        metavar="PREFIX=URI",
        help="add to or override the document's own prefixes; "
        "=URI sets the default namespace, and = alone removes it",
    )


def add_xsd_options(parser: ArgumentParser) -> None:
    add_repeatable(
        parser,
        "--xsd",
        metavar="SCHEMA",
        help="an XML Schema, or a WSDL; further ones count as --schemas",
    )
    add_repeatable(
        parser,
        "--schemas",
        metavar="FILE",
        help="a file that is referred to by URL, or a schema that nothing imports; repeatable",
    )
    parser.add_argument("--xsd-version", choices=["auto", "1.0", "1.1"], default="auto")


def add_report_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--output",
        dest="report",
        choices=["text", "sarif"],
        help="sarif prints one log of all the findings, for a code host",
    )


def add_indent_option(parser: ArgumentParser, default: int) -> None:
    parser.add_argument(
        "--indent",
        type=integer(0, 255),
        default=default,
        metavar="N",
        help="spaces for each level; 0 minifies (default: %(default)s)",
    )


def integer(lowest: int, highest: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise ArgumentTypeError(f"must be from {lowest} to {highest}")
        return int(text)

    return integer


def name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise ArgumentTypeError("write a name, then =, then its value")
    return name, value


def _binding(text: str) -> tuple[str, str]:
    prefix, equals, uri = text.partition("=")
    if not equals or ":" in prefix:
        raise ArgumentTypeError("write it as PREFIX=URI")
    return prefix, uri
