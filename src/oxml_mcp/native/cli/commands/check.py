"""oxml-mcp check."""

from __future__ import annotations

from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.failures import BAD_DOCUMENT, describe
from oxml_mcp.native.cli.wording import FOR_SHELL
from oxml_mcp.operations import Source, check


class CheckCommand(Command):
    def answer(self, path: str) -> Result:
        (result,) = check.run(Source(path), self.context)
        data = result.to_json(FOR_SHELL)
        if result.fault:
            error = describe(display_name(path), result.fault)
            return Result("", data, status=BAD_DOCUMENT, errors=[error])
        return Result(self.verdict(path, result.verdict), data)


COMMAND = CheckCommand
