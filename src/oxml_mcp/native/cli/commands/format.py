"""oxml-mcp format."""

from __future__ import annotations

from argparse import ArgumentParser

from oxml_mcp.document import parse
from oxml_mcp.document.decoding import decode, encode_as_declared
from oxml_mcp.document.formatting import format_document
from oxml_mcp.document.skim import skim
from oxml_mcp.limits import UNPAGED, utf8_size
from oxml_mcp.native.cli.command import Command, Result
from oxml_mcp.native.cli.options import add_indent_option
from oxml_mcp.native.cli.rewriting import check_replaceable, replace_file


class FormatCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        add_indent_option(parser, default=2)
        parser.add_argument(
            "--empty-elements",
            choices=["self-closing", "spaced", "expanded"],
            default="self-closing",
            help="<a/> (the default), <a /> or <a></a>",
        )
        parser.add_argument(
            "-i", "--in-place", action="store_true", help="replace each file, atomically"
        )

    def answer(self, path: str) -> Result:
        options = self.options
        if options.in_place:
            check_replaceable(path)
        original = self.read(path)
        text = decode(original)
        source = (skim(text, UNPAGED) or parse(text, UNPAGED, need_values=False)).source
        formatted = format_document(source, UNPAGED, options.indent, options.empty_elements)
        encode_as_declared(text)  # fails as the output would, but at a place in the user's file
        output = encode_as_declared(formatted + "\n")
        if options.in_place:
            replace_file(path, original, output)
        sizes = {"original_size": utf8_size(text), "formatted_size": utf8_size(formatted)}
        data = {"xml": formatted, **sizes}
        return Result(b"" if options.in_place else output, data, source.space_hints)


COMMAND = FormatCommand
