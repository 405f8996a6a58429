"""oxml-mcp schema."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from oxml_mcp.errors import ArgumentError
from oxml_mcp.limits import MIB
from oxml_mcp.native.cli.command import Command, Result
from oxml_mcp.native.cli.context import Files
from oxml_mcp.native.cli.options import add_xsd_options, integer
from oxml_mcp.operations import request_from, schema


class SchemaCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        add_xsd_options(parser)
        parser.add_argument("--path", default="", help="show one level, such as /order/line")
        parser.add_argument(
            "--find", default="", metavar="WORD", help="list the paths that have it"
        )
        parser.add_argument("--sample", choices=schema.SAMPLES, help="write a valid document")
        parser.add_argument(
            "--max-characters",
            type=integer(1, MIB),
            default=MIB,
            metavar="N",
            help="the size of a sample (default: %(default)s)",
        )
        parser.add_argument(
            "-o",
            "--output",
            metavar="FILE",
            help="save the schema inferred from the FILEs, with the schemas it imports beside it",
        )

    @staticmethod
    def file_arguments(options: Namespace) -> list[str]:
        return list(options.files or options.xsd[:1])  # so that stdin is not waited for

    @staticmethod
    def usage_error(options: Namespace) -> str | None:
        if options.xsd and (options.arguments != options.xsd[:1] or options.output):
            return "give --xsd to ask about a schema, or FILEs to infer one, but not both"
        if not options.xsd and (options.path or options.find or options.sample):
            return "--path, --find and --sample need --xsd"
        return None

    def answer_together(self) -> Result:
        if not (xsd := self.context.xsd()):
            return self._infer()
        request = request_from(schema.Request, vars(self.options), xsd=xsd)
        if not request.sample:
            outline = schema.outline(request, self.context)
            rows = outline.first_rows(self.context.hints)
            return Result(f"{outline.text(rows)}\n", outline.to_json(rows))
        sample = schema.sample(request, self.context, self.options.max_characters)
        errors = [] if sample.valid else [(xsd.name, sample.failure())]
        return Result(f"{sample.xml}\n", sample.to_json(), status=len(errors), errors=errors)

    def _infer(self) -> Result:
        options = self.options
        files = Files(self.context.store, sorted(options.files))
        if not (inferred := schema.infer(files, self.context)):
            return Result("").with_selection(files)
        if options.output:
            _save(Path(options.output), inferred)
        elif inferred.schemas and not options.json:
            raise ArgumentError(
                f"The documents' namespaces need {len(inferred.schemas) + 1} schema files. "
                "Save them with -o FILE, or print them with --json."
            )
        text = "" if options.output else f"{inferred.xsd}\n"
        return Result(text, inferred.to_json()).with_selection(files)


def _save(main: Path, inferred: schema.InferredSchema) -> None:
    """Nothing that exists is replaced."""
    texts = {main.parent / name: text for name, text in inferred.schemas.items()}
    if taken := next((path for path in (main, *texts) if path.exists() or path.is_symlink()), None):
        raise ArgumentError(f"{taken} exists already. Remove it, or save to another folder.")
    if main in texts:
        raise ArgumentError(f"An imported schema is called {main.name}. Choose another name.")
    main.parent.mkdir(parents=True, exist_ok=True)
    for path, text in {**texts, main: inferred.xsd}.items():
        path.write_bytes(f"{text}\n".encode())


COMMAND = SchemaCommand
