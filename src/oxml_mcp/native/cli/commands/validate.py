"""oxml-mcp validate."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from oxml_mcp.errors import SchemaError
from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.failures import BAD_DOCUMENT, TROUBLE, describe, place
from oxml_mcp.native.cli.options import add_repeatable, add_report_option, add_xsd_options
from oxml_mcp.operations import Source, request_from, validate

_DTD_SUFFIXES = (".dtd", ".mod", ".ent")


class ValidateCommand(Command):
    recover_help = ""

    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        add_xsd_options(parser)
        add_report_option(parser)
        add_repeatable(
            parser, "--relaxng", metavar="FILE", help="a RELAX NG schema, in either syntax"
        )
        add_repeatable(parser, "--rules", metavar="FILE", help="Schematron rules; repeatable")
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
        if options.relaxng[1:]:
            return "--relaxng takes one schema; give the files that it includes with --schemas"
        if (options.svrl or options.phase) and not options.rules:
            return f"{'--svrl' if options.svrl else '--phase'} needs --rules"
        if options.svrl and (len(options.files) > 1 or options.json or options.report == "sarif"):
            return "--svrl prints one report, so it takes one document and no other output"
        return None

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        context = self.context
        rules = list(map(context.file, options.rules))
        dtd = context.file(options.dtd) if options.dtd else (None if options.dtd is None else True)
        relaxng = context.file(options.relaxng[0]) if options.relaxng else None
        request = request_from(
            validate.Request,
            vars(options),
            xsd=context.xsd(),
            rules=rules,
            dtd=dtd,
            relaxng=relaxng,
        )
        self._validator = validate.load(request, context)

    def answer(self, path: str) -> Result:
        name = display_name(path)
        try:
            (result,) = validate.run(self._validator, Source(path), self.context)
        except SchemaError as error:
            return Result("", status=TROUBLE, errors=[describe(name, error)])
        report = result.report
        verdict = self.verdict(path, result.verdict) if report.valid else ""
        errors = [
            (place(v.file or name, v.line, v.column), f"{v.path}: {v.describe()}")
            for v in report.violations
        ]
        if not report.valid and (len(report.checks) > 1 or report.caveats):
            errors.append((name, result.verdict))
        return Result(
            result.svrl() if self.options.svrl else verdict,
            {**result.to_json(), "violations": [each.to_json() for each in report.violations]},
            report.hints,
            status=0 if report.valid else BAD_DOCUMENT,
            errors=errors,
        )


COMMAND = ValidateCommand
