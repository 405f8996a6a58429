"""The tools as Unix commands, over the same engine as the server."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from importlib import import_module

#: Each is the `COMMAND` of a module in `commands/`, which is imported only when it runs.
COMMANDS = {
    "query": "print what an XPath expression selects, one value a line",
    "inspect": "summarise a document's elements, namespaces and outline",
    "check": "check that a document is well-formed",
    "validate": "validate a document against an XSD schema, Schematron rules or a DTD",
    "schema": "show what an XSD schema allows, write a sample, or infer a schema",
    "format": "indent or minify a document, changing only its layout",
    "edit": "change nodes by XPath, and keep every other byte",
    "diff": "compare two documents by meaning",
    "xslt": "transform documents with an XSLT stylesheet",
    "to-json": "convert XML to JSON",
    "to-xml": "convert JSON to XML",
}


def main(argv: Sequence[str]) -> int:
    """Runs the command named by `argv[0]`, one of COMMANDS, and gives the exit status."""
    gc.disable()  # importing makes many objects and little garbage
    from oxml_mcp.lazy import defer_package
    from oxml_mcp.native.cli.options import parse_options
    from oxml_mcp.native.cli.run import run

    name = argv[0]
    if name in ("query", "xslt"):  # a date needs a tenth of what elementpath would import
        defer_package("elementpath")
    command = import_module(f"{__name__}.commands.{name.replace('-', '_')}").COMMAND
    gc.freeze()
    gc.set_threshold(100_000, 4, 4)  # by default it would walk a tree again and again as rows grow
    gc.enable()
    return run(command, parse_options(name, COMMANDS[name], command, argv[1:]))
