"""oxml-mcp query."""

from __future__ import annotations

from argparse import ArgumentParser

from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.decoding import decode
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import UNPAGED
from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.failures import RunStopped, place
from oxml_mcp.native.cli.options import add_namespace_option
from oxml_mcp.tools import Host
from oxml_mcp.tools.dispatch import run_tool
from oxml_mcp.xpath import UnboundPrefixError, compile_xpath


class QueryCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        parser.add_argument("xpath", metavar="XPATH", help="XPath 1.0 or 3.1")
        add_namespace_option(parser)
        parser.add_argument(
            "--output",
            choices=["text", "xml", "json", "path"],
            default="text",
            help="what a matched node becomes (default: %(default)s)",
        )
        parser.add_argument("--xpath-version", choices=["auto", "1.0", "3.1"], default="auto")
        parser.add_argument(
            "-H",
            "--with-filename",
            action="store_true",
            help="start each value with its file's name",
        )
        parser.add_argument(
            "-z", "--null", action="store_true", help="end each value with NUL, not a line break"
        )

    def answer(self, path: str) -> Result:
        options, text, trees = self.options, decode(self.read(path)), DocumentCache(0)
        namespaces = self.namespaces(trees.parse(text, UNPAGED))
        try:
            compile_xpath(options.xpath, namespaces, options.xpath_version, UNPAGED)
        except UnboundPrefixError:
            pass  # the next file may declare it, and the tool tells what this one declares
        except OxmlError as error:
            raise RunStopped("oxml-mcp query", error) from None
        arguments = {
            "xml": text,
            "xpath": options.xpath,
            "namespaces": namespaces,
            "xpath_version": options.xpath_version,
            "output": options.output,
        }
        answer, hints = run_tool("xml_query", arguments, Host(UNPAGED, trees=trees))
        start = f"{place(display_name(path))}:" if options.with_filename else ""
        end = "\0" if options.null else "\n"
        lines = "".join(f"{start}{value}{end}" for value in answer.data["values"])
        return Result(lines, answer.data, hints)


COMMAND = QueryCommand
