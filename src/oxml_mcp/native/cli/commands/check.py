"""oxml-mcp check."""

from __future__ import annotations

from oxml_mcp.errors import NotWellFormedError
from oxml_mcp.inspection.check import Checker, describe_fault
from oxml_mcp.limits import UNPAGED
from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.failures import BAD_DOCUMENT, describe
from oxml_mcp.native.cli.wording import FOR_SHELL
from oxml_mcp.streaming.stored_document import StoredDocument


class CheckCommand(Command):
    def answer(self, path: str) -> Result:
        checker = Checker(UNPAGED, self.resolver)
        try:
            nodes = checker.check_stored(StoredDocument(self.store, path, checker.parse))
        except NotWellFormedError as error:
            data = {"well_formed": False, **describe_fault(error, FOR_SHELL)}
            return Result(
                "", data, status=BAD_DOCUMENT, errors=[describe(display_name(path), error)]
            )
        verdict = self.verdict(path, f"The document is well-formed ({nodes} nodes).")
        return Result(verdict, {"well_formed": True, "nodes": nodes}, checker.hints)


COMMAND = CheckCommand
