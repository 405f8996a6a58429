"""oxml-mcp check."""

from __future__ import annotations

from argparse import ArgumentParser

from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.failures import BAD_DOCUMENT, describe, place
from oxml_mcp.native.cli.options import add_report_option
from oxml_mcp.native.cli.wording import FOR_SHELL
from oxml_mcp.operations import Source, check


class CheckCommand(Command):
    needs_markup = True
    has_formats = False
    recover_help = "list every fault, and print a patch that repairs them"

    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        add_report_option(parser)

    def answer(self, path: str) -> Result:
        (result,) = check.run(Source(path), self.context)
        data, name = result.to_json(FOR_SHELL), display_name(path)
        if result.is_well_formed:
            return Result(self.verdict(path, result.verdict), data)
        errors = [(place(name, line, column), cause) for line, column, cause in result.repaired]
        errors += [describe(name, result.fault)] if result.fault else []
        if self.options.recover:
            data |= {"failures": result.faults(FOR_SHELL), "patch": result.patch}
        return Result(result.patch, data, status=BAD_DOCUMENT, errors=errors)


COMMAND = CheckCommand
