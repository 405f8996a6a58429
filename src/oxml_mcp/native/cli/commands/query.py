"""oxml-mcp query."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace

from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.native.cli.command import Command, Result
from oxml_mcp.native.cli.context import Files
from oxml_mcp.native.cli.failures import describe, exit_status, stopping_the_run
from oxml_mcp.native.cli.options import (
    add_namespace_option,
    add_repeatable,
    integer,
    name_and_value,
)
from oxml_mcp.native.cli.query_printing import DELIMITERS, Printer, with_one_header
from oxml_mcp.operations import Documents, Source, query, request_from
from oxml_mcp.remedies import Remedy
from oxml_mcp.store import UnknownNameError
from oxml_mcp.xpath import VERSIONS, from_python

_TABLES = ("csv", "jsonl")


class QueryCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        parser.add_argument("xpath", metavar="XPATH", help="XPath 1.0 or 3.1, or XQuery")
        add_namespace_option(parser)
        add_repeatable(
            parser,
            "-c",
            "--column",
            dest="columns",
            type=name_and_value,
            metavar="NAME=XPATH",
            help="make each match a row, with this column; repeatable",
        )
        add_repeatable(
            parser,
            "--var",
            type=name_and_value,
            metavar="NAME=VALUE",
            help="bind $NAME; repeatable",
        )
        parser.add_argument(
            "--together", action="store_true", help="make all the files one context, for totals"
        )
        parser.add_argument(
            "--output",
            choices=["text", "xml", "json", "path", "serialized", *_TABLES],
            help="what a match becomes, or the form of a table (default: text, and xml for what "
            "the query constructs)",
        )
        parser.add_argument(
            "--delimiter",
            choices=DELIMITERS,
            metavar="CHAR",
            help="between the cells of CSV: a comma (the default), ;, | or the word tab",
        )
        parser.add_argument(
            "--bom", action="store_true", help="begin CSV with the mark by which Excel knows UTF-8"
        )
        parser.add_argument(
            "--limit",
            type=integer(1, UNLIMITED),
            default=UNLIMITED,
            metavar="N",
            help="print only the first N matches",
        )
        parser.add_argument("--xpath-version", choices=VERSIONS, default="auto")
        parser.add_argument(
            "-H",
            "--with-filename",
            action="store_true",
            help="start each value with its file's name",
        )
        parser.add_argument(
            "-z", "--null", action="store_true", help="end each value with NUL, not a line break"
        )

    @staticmethod
    def usage_error(options: Namespace) -> str | None:
        if len(dict(options.columns)) < len(options.columns):
            return "each column needs a name of its own"
        if options.null and (options.columns or options.output in _TABLES):
            return "--null is for values, not for a table"
        is_csv = options.output == "csv" or (options.columns and options.output != "jsonl")
        if (options.delimiter or options.bom) and (options.json or not is_csv):
            return "--delimiter and --bom are for CSV, which -c or --output csv gives"
        return None

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        self._request = request_from(
            query.Request,
            vars(options),
            output="table" if options.output in _TABLES else options.output,
            columns=dict(options.columns),
            variables={name.lstrip("$"): from_python(value) for name, value in options.var},
        )

    def answer(self, path: str) -> Result:
        try:
            return self._answer(Source(path), path)
        except OxmlError:
            with stopping_the_run("oxml-mcp query"):  # if it would fail for every file
                query.compile_alone(self._request, self.context)
            raise

    def combine(self, results: Iterator[Result]) -> Iterator[Result]:
        return with_one_header(results, self.options)

    def answer_together(self) -> Result | None:
        if not self.options.together:
            return None
        files = Files(self.context.store, sorted(self.options.files))
        try:
            result = self._answer(files)
        except OxmlError as error:
            return Result("", status=exit_status(error), errors=[describe("oxml-mcp query", error)])
        return result if files.document_count else replace(result, output="", header="", data={})

    def _answer(self, documents: Documents, path: str | None = None) -> Result:
        printer = Printer(self.options, path)
        request = self._request._replace(write=None if self.options.json else printer.entries)
        try:
            page, selection, _ = query.run(request, documents, self.context)
        except UnknownNameError as error:
            error.remedy = Remedy(
                "A query reaches the FILEs, and what {external_files} lists. In a folder, CSV, "
                "JSON and text also need --include GLOB."
            )
            raise
        return printer.result(page).with_selection(selection)


COMMAND = QueryCommand
