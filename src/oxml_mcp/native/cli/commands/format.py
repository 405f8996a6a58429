"""oxml-mcp format."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import get_args

from oxml_mcp.disk.rewriting import check_replaceable, replace_file
from oxml_mcp.document.decoding import Decoded, decode_file, encode_as_declared, line_end
from oxml_mcp.document.signature import SIGNATURE_HINT, SignedDocumentError, is_signed_text
from oxml_mcp.formatting.formatter import EmptyElements, Style, checked_source, format_in_style
from oxml_mcp.limits import UNPAGED, utf8_size
from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.failures import BAD_DOCUMENT, place
from oxml_mcp.native.cli.options import add_indent_option


class FormatCommand(Command):
    resolves = False

    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        add_indent_option(parser, default=2)
        parser.add_argument("--tabs", action="store_true", help="indent by one tab for each level")
        parser.add_argument(
            "--keep-blank-lines", action="store_true", help="keep the empty lines between nodes"
        )
        parser.add_argument(
            "--empty-elements",
            choices=get_args(EmptyElements),
            default="self-closing",
            help="<a/> (the default), <a /> or <a></a>",
        )
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument(
            "-i", "--in-place", action="store_true", help="replace each file, atomically"
        )
        mode.add_argument(
            "--check",
            action="store_true",
            help="change nothing, name each file that -i would change, and exit with 1 if any",
        )
        parser.add_argument(
            "--force",
            action="store_true",
            help="with -i, also replace a signed document or a file with other hard links",
        )

    @staticmethod
    def usage_error(options: Namespace) -> str | None:
        if not options.indent and (options.tabs or options.keep_blank_lines):
            return "--indent 0 minifies, so it cannot go with --tabs or --keep-blank-lines"
        return None

    def answer(self, path: str) -> Result:
        options = self.options
        if options.in_place:
            check_replaceable(path)
            if self.store.is_packed(path):
                raise OSError("--in-place cannot write to a compressed file or into an archive")
        original = decode_file(self.read(path))
        text = original.text
        source = checked_source(text, UNPAGED)
        as_saved = options.in_place or options.check
        style = Style(
            "\t" if options.tabs else " " * options.indent,
            options.empty_elements,
            options.keep_blank_lines,
            line_end(text) if as_saved else None,
        )
        formatted = format_in_style(source, UNPAGED, style)
        whole = formatted + (style.line_end or "\n")
        is_changed = whole != text
        breaks_signature = is_changed and is_signed_text(text, UNPAGED)
        hints = [*source.space_hints, *[SIGNATURE_HINT] * breaks_signature]
        if options.check:
            name = f"{place(display_name(path))}\n" if is_changed else ""
            return Result(
                name, {"formatted": not is_changed}, hints, status=BAD_DOCUMENT * is_changed
            )
        if options.in_place and is_changed:
            if breaks_signature and not options.force:
                raise SignedDocumentError
            replace_file(path, original.data, original.encode(whole), force=options.force)
        sizes = {"original_size": utf8_size(text), "formatted_size": utf8_size(formatted)}
        output = b"" if options.in_place else _as_declared(original, whole)
        return Result(output, {"xml": formatted, **sizes}, hints)


def _as_declared(original: Decoded, formatted: str) -> bytes:
    """For stdout, where the next program may not look for a byte order mark."""
    if not original.encoding.codec.startswith("utf"):
        return original.encode(formatted)
    encode_as_declared(original.text)  # fails as the output would, but at a place in the file
    return encode_as_declared(formatted)


COMMAND = FormatCommand
