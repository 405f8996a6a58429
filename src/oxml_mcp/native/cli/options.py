"""Each command's options. A usage error exits with status 2."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence

STDIN = "-"

COMMANDS = {
    "query": "print what an XPath expression selects, one value a line",
    "inspect": "summarise a document's elements, namespaces and outline",
    "check": "check that a document is well-formed",
    "validate": "validate a document against an XSD schema",
    "format": "indent or minify a document, changing only its layout",
    "to-json": "convert XML to JSON",
    "to-xml": "convert JSON to XML",
}


def parse_options(command: str, arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog=f"oxml-mcp {command}",
        description=COMMANDS[command],
        epilog="Exit status: 0 for success, 1 for a bad document, 2 for usage or other trouble.",
        allow_abbrev=False,
    )
    parser.set_defaults(command=command, in_place=False, with_filename=False)
    if command in _OWN_OPTIONS:
        _OWN_OPTIONS[command](parser)
    parser.add_argument("files", metavar="FILE", nargs="*", default=[], help="default: -, stdin")
    parser.add_argument(
        "--json", action="store_true", help="print the structured result, one line a file"
    )
    parser.add_argument(
        "--max-document-mib",
        type=_integer(1, 2**20),
        default=128,
        metavar="MIB",
        help="refuse a larger file (default: %(default)s)",
    )
    # Before Python 3.12, parse_intermixed_args forgets what `--` means.
    parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    options = parse(arguments)
    if not options.files and sys.stdin and sys.stdin.isatty():
        parser.error("give a FILE, or pipe a document in")
    options.files = options.files or [STDIN]
    if options.in_place and STDIN in options.files:
        parser.error("--in-place needs a FILE, and cannot replace stdin")
    return options


def _query_options(parser: ArgumentParser) -> None:
    parser.add_argument("xpath", metavar="XPATH", help="XPath 1.0 or 3.1")
    parser.add_argument(
        "-n",
        "--namespace",
        dest="namespaces",
        type=_binding,
        action="append",
        default=[],
        metavar="PREFIX=URI",
        help="add to or override the document's own prefixes; "
        "=URI sets the default namespace, and = alone removes it",
    )
    parser.add_argument(
        "--output",
        choices=["text", "xml", "json", "path"],
        default="text",
        help="what a matched node becomes (default: %(default)s)",
    )
    parser.add_argument("--xpath-version", choices=["auto", "1.0", "3.1"], default="auto")
    parser.add_argument(
        "-H", "--with-filename", action="store_true", help="start each value with its file's name"
    )
    parser.add_argument(
        "-z", "--null", action="store_true", help="end each value with NUL, not a line break"
    )


def _validate_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--xsd",
        required=True,
        action="append",
        metavar="SCHEMA",
        help="the schema; repeat it for an import by URL, or a namespace that nothing imports",
    )
    parser.add_argument("--xsd-version", choices=["auto", "1.0", "1.1"], default="auto")


def _format_options(parser: ArgumentParser) -> None:
    _indent_option(parser, default=2)
    parser.add_argument(
        "--empty-elements",
        choices=["self-closing", "spaced", "expanded"],
        default="self-closing",
        help="<a/> (the default), <a /> or <a></a>",
    )
    parser.add_argument(
        "-i", "--in-place", action="store_true", help="replace each file, atomically"
    )


def _to_json_options(parser: ArgumentParser) -> None:
    _indent_option(parser, default=0)
    parser.add_argument(
        "--force-list",
        action="append",
        metavar="NAME",
        help="an element that is always an array, or * for all; repeatable",
    )
    parser.add_argument("--lossy", action="store_true", help="trim text and leave out #order")


def _to_xml_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--root-name", metavar="NAME", help="the root element, unless the value's one key is"
    )


def _indent_option(parser: ArgumentParser, default: int) -> None:
    parser.add_argument(
        "--indent",
        type=_integer(0, 255),
        default=default,
        metavar="N",
        help="spaces for each level; 0 minifies (default: %(default)s)",
    )


def _binding(text: str) -> tuple[str, str]:
    prefix, equals, uri = text.partition("=")
    if not equals or ":" in prefix:
        raise ArgumentTypeError("write it as PREFIX=URI")
    return prefix, uri


def _integer(lowest: int, highest: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise ArgumentTypeError(f"must be from {lowest} to {highest}")
        return int(text)

    return integer


_OWN_OPTIONS = {
    "query": _query_options,
    "validate": _validate_options,
    "format": _format_options,
    "to-json": _to_json_options,
    "to-xml": _to_xml_options,
}
