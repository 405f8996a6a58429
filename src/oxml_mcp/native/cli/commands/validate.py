"""oxml-mcp validate."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from oxml_mcp.document import refuse_leading_space
from oxml_mcp.errors import SchemaError
from oxml_mcp.limits import UNPAGED
from oxml_mcp.native.cli.command import Command, Result
from oxml_mcp.native.cli.failures import RunStopped
from oxml_mcp.native.cli.files import SchemaFiles
from oxml_mcp.schema import Schema


class ValidateCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        parser.add_argument(
            "--xsd",
            required=True,
            action="append",
            metavar="SCHEMA",
            help="the schema; repeat it for an import by URL, or a namespace that nothing imports",
        )
        parser.add_argument("--xsd-version", choices=["auto", "1.0", "1.1"], default="auto")

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        files = SchemaFiles(options.max_document_mib)
        (self._name, text), *others = map(files.load, options.xsd)
        try:
            self._schema = Schema(
                text,
                schemas=dict(others),
                version=options.xsd_version,
                limits=UNPAGED,
                name=self._name,
                files=files,
            )
        except SchemaError as error:
            raise RunStopped(self._name, error) from None

    def answer(self, path: str) -> Result:
        document = self.parse(path)
        refuse_leading_space(document.text)
        try:
            report = self._schema.validate(document)
        except SchemaError as error:
            raise RunStopped(self._name, error) from None
        hints, found = [*document.hints, *report.hints], report.violations
        if report.valid:
            line = self.verdict(path, "The document is valid against the schema.")
            return Result(line, {"valid": True, "violations": []}, hints)
        violations = [
            {"path": each.path, "line": each.line, "column": each.column, "message": each.message}
            for each in found
        ]
        data = {"valid": False, "violations": violations, "violation_count": len(found)}
        faults = [(each.line, each.column, f"{each.path}: {each.message}") for each in found]
        return Result("", data, hints, faults)


COMMAND = ValidateCommand
