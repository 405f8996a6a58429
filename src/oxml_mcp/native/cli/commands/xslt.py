"""oxml-mcp xslt."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path

from oxml_mcp.document.locations import is_absolute, quoted
from oxml_mcp.errors import ArgumentError
from oxml_mcp.native.cli.command import STDIN, Command, Result, display_name
from oxml_mcp.native.cli.failures import RunStopped, place
from oxml_mcp.native.cli.options import add_repeatable, name_and_value
from oxml_mcp.operations import Source, request_from, xslt
from oxml_mcp.serialization.characters import encoded
from oxml_mcp.xslt.errors import StylesheetError
from oxml_mcp.xslt.transformation import Serialized


class XsltCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        parser.add_argument("stylesheet", metavar="STYLESHEET", help="XSLT 1.0, 2.0 or 3.0")
        for flags, name, text in (
            (("-p", "--param"), "parameters", "a parameter, whose value is text; repeatable"),
            (("-s", "--serialization"), "serialization", "override xsl:output, as in indent=no"),
        ):
            add_repeatable(
                parser, *flags, dest=name, type=name_and_value, metavar="NAME=VALUE", help=text
            )
        parser.add_argument(
            "-o",
            "--output",
            metavar="PATH",
            help="write to this file; a folder for result documents or several FILEs",
        )
        parser.add_argument(
            "--initial-template", metavar="NAME", help="begin here; stdin is then read only as -"
        )
        parser.add_argument("--initial-mode", metavar="NAME")
        parser.add_argument(
            "--associated",
            action="store_true",
            help="take no STYLESHEET, and use the one that each FILE names; needs --resolve",
        )
        add_repeatable(
            parser,
            "--schemas",
            metavar="FILE",
            help="a module or data file that is referred to by URL; repeatable",
        )

    @staticmethod
    def file_arguments(options: Namespace) -> list[str]:
        files = [options.stylesheet] * options.associated + options.files
        has_input = sys.stdin and not sys.stdin.isatty() and not options.initial_template
        options.has_source, options.names_files = bool(files or has_input), bool(files)
        return files or [STDIN]

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        request = request_from(
            xslt.Request,
            vars(options),
            stylesheet=None if options.associated else self.context.file(options.stylesheet),
            parameters=dict(options.parameters),
            serialization=dict(options.serialization),
        )
        self._request = xslt.load(request, self.context)
        self._stems = xslt.stems(options.files) | {STDIN: "output"}
        self._inputs = {os.path.realpath(each) for each in (options.stylesheet, *options.files)}

    def answer_together(self) -> Result | None:
        return None if self.options.has_source else self._transform(None)

    def answer(self, path: str) -> Result:
        if self.options.names_files:
            return self._transform(Source(path))
        text = self.context.text(Source(path))  # stdin, which is no source if it is empty
        return self._transform(Source(path, text) if text else None)

    def _transform(self, source: Source | None) -> Result:
        options, path = self.options, source.name if source else None
        try:
            (result,) = xslt.run(self._request, source, self.context)
        except StylesheetError as error:  # in a part that is checked when it first runs
            if options.associated:
                raise
            raise RunStopped(options.stylesheet, error) from None
        name = place(display_name(path or options.stylesheet))
        messages = [] if options.json else [(name, each) for each in result.messages]
        if options.output:
            written = self._write(result, self._stems[path or STDIN])
            return Result("", {"written": written, "messages": result.messages}, errors=messages)
        if result.documents and not options.json:
            first = quoted(next(iter(result.documents)))
            raise ArgumentError(
                f"The stylesheet writes {first}. Give a folder for it with -o FOLDER/."
            )
        return Result(_file_content(result.principal), result.to_json(), errors=messages)

    def _write(self, result: xslt.Result, stem: str) -> list[str]:
        target, is_one_of_many = Path(self.options.output), len(self.options.files) > 1
        is_folder = target.is_dir() or self.options.output.endswith(("/", os.sep))
        if not (is_folder or is_one_of_many or result.documents):
            files = {target: result.principal}
        elif is_folder or not (target.suffix or target.exists()):
            files = _below(target, result.files(stem, is_one_of_many=is_one_of_many))
        else:
            raise ArgumentError("There are several outputs, so -o takes a folder. End it with /.")
        for path in files:
            if os.path.realpath(path) in self._inputs:
                raise ArgumentError(
                    f"The output would replace {quoted(str(path))}, which is an input."
                )
        for path, each in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_file_content(each))
        return [path.as_posix() for path in files]


def _below(folder: Path, files: Mapping[str, Serialized]) -> dict[Path, Serialized]:
    """Links are followed first. Hidden names are refused, since tools run what is in them."""
    root = Path(os.path.realpath(folder))
    for name in files:
        is_inside = root in Path(os.path.realpath(folder / name)).parents
        if not is_inside or is_absolute(name) or any(step[:1] == "." for step in name.split("/")):
            cause = f"The result document {quoted(name)} is hidden, or not below the folder of -o"
            raise ArgumentError(f"{cause}, so nothing was written.")
    return {folder / name: each for name, each in files.items()}


def _file_content(result: Serialized) -> bytes:
    """Markup ends with a line break, as other tools expect of a file."""
    output, parameters = result
    is_unfinished = parameters.method != "text" and output.endswith((">", "}", "]"))
    return encoded(output + "\n" * is_unfinished, parameters.encoding)


COMMAND = XsltCommand
