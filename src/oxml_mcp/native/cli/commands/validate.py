"""oxml-mcp validate."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from oxml_mcp.document import parse
from oxml_mcp.document.decoding import decode
from oxml_mcp.document.external import File
from oxml_mcp.errors import ArgumentError, SchemaError
from oxml_mcp.limits import UNPAGED
from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.failures import BAD_DOCUMENT, TROUBLE, describe, place
from oxml_mcp.native.cli.schema_files import (
    add_xsd_options,
    load_file,
    load_xsd,
    schema_resolver,
    stopping_the_run,
)
from oxml_mcp.validation.schematron import Rules
from oxml_mcp.validation.schematron.rules import check_phase
from oxml_mcp.validation.validator import Validator, verdict_of

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.findings import Outcome

_DTD_SUFFIXES = (".dtd", ".mod", ".ent")


class ValidateCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        add_xsd_options(parser)
        parser.add_argument(
            "--rules",
            action="append",
            default=[],
            metavar="FILE",
            help="Schematron rules; repeatable",
        )
        parser.add_argument("--phase", help="run only this Schematron phase")
        parser.add_argument(
            "--dtd",
            nargs="?",
            const="",
            metavar="FILE.dtd",
            help="validate against the DOCTYPE, as by default, or against this DTD",
        )
        parser.add_argument("--svrl", action="store_true", help="print the rules' report as SVRL")

    @staticmethod
    def file_arguments(options: Namespace) -> list[str]:
        """In `--dtd book.xml`, what follows the option is the document."""
        if options.dtd and not options.dtd.lower().endswith(_DTD_SUFFIXES):
            document, options.dtd = options.dtd, ""
            return [document, *options.files]
        return list(options.files)

    @staticmethod
    def usage_error(options: Namespace) -> str | None:
        if (options.svrl or options.phase) and not options.rules:
            return f"{'--svrl' if options.svrl else '--phase'} needs --rules"
        if options.svrl and (len(options.files) > 1 or options.json):
            return "--svrl prints one report, so it takes one document and no --json"
        return None

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        self._resolver = resolver = schema_resolver(options)
        schema, rules = load_xsd(options, resolver) if options.xsd else None, []
        for path in dict.fromkeys(options.rules):
            main, phase = load_file(path, options), options.phase
            with stopping_the_run(main.name):
                rules.append(
                    Rules(main, phase=phase, resolver=resolver, limits=UNPAGED, require_phase=False)
                )
        check_phase(options.phase, rules)
        dtd: bool | File | None = None if options.dtd is None else True
        if options.dtd:
            dtd = load_file(options.dtd, options)
        self._validator = Validator(schema, rules, dtd)
        self._reading = self._validator.reading(self._resolver)

    def answer(self, path: str) -> Result:
        document = parse(decode(self.read(path)), UNPAGED, name=path, resolver=self._reading)
        outcomes: list[Outcome] | None = [] if self.options.svrl else None
        try:
            report = self._validator.validate(document, self._resolver, outcomes)
        except (SchemaError, ArgumentError) as error:
            return Result("", status=TROUBLE, errors=[describe(display_name(path), error)])
        data: dict[str, Any] = {
            "valid": report.valid,
            "violations": [each.to_json() for each in report.violations],
        }
        if report.violations:
            data["violation_count"] = len(report.violations)
        output = self.verdict(path, verdict_of(self._validator, report)) if report.valid else ""
        if outcomes is not None:
            from oxml_mcp.validation.schematron.svrl import write_svrl

            output = write_svrl(outcomes)
        lines = [
            (place(each.file or display_name(path), each.line, each.column), each)
            for each in report.violations
        ]
        return Result(
            output,
            data,
            [*document.hints, *report.hints],
            status=0 if report.valid else BAD_DOCUMENT,
            errors=[(at, f"{each.path}: {each.describe()}") for at, each in lines],
        )


COMMAND = ValidateCommand
