"""oxml-mcp format."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import get_args

from oxml_mcp.disk.rewriting import Replacement, replace_files
from oxml_mcp.disk.store import file_of
from oxml_mcp.document.decoding import Decoded, encode_as_declared
from oxml_mcp.document.signature import SignedDocumentError
from oxml_mcp.formatting.formatter import EmptyElements
from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.failures import BAD_DOCUMENT, TROUBLE, describe, place
from oxml_mcp.native.cli.options import add_force_option, add_indent_option
from oxml_mcp.operations import Source, format, request_from


class FormatCommand(Command):
    needs_markup = True
    recover_help = ""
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
        add_force_option(parser)

    @staticmethod
    def usage_error(options: Namespace) -> str | None:
        if not options.indent and (options.tabs or options.keep_blank_lines):
            return "--indent 0 minifies, so it cannot go with --tabs or --keep-blank-lines"
        return None

    def answer(self, path: str) -> Result:
        options = self.options
        self.context.require_xml(Source(path))
        source = self.context.with_bytes(Source(path))
        as_saved = options.in_place or options.check
        request = request_from(format.Request, vars(options), as_saved=as_saved)
        result, original = format.run(request, source, self.context), source.saved
        assert original
        whole = result.xml + result.line_end
        is_changed = whole != original.text
        if options.check:
            name = f"{place(display_name(path))}\n" if is_changed else ""
            return Result(name, {"formatted": not is_changed}, status=BAD_DOCUMENT * is_changed)
        if options.in_place and is_changed:
            if result.breaks_signature and not options.force:
                raise SignedDocumentError
            replacement = Replacement(path, original.data, original.encode(whole))
            if file_of(path) != path:
                return Result(b"", result.to_json(), replacement=replacement)
            replace_files([replacement], force=options.force)
        output = b"" if options.in_place else _as_declared(original, whole)
        return Result(output, result.to_json())

    def combine(self, results: Iterator[Result]) -> Iterator[Result]:
        """An archive is written once, and only if all its members could be formatted."""
        for path, names in groupby(self.options.files if self.options.in_place else (), file_of):
            members = [next(results) for _ in names]
            changes = [each.replacement for each in members if each.replacement]
            try:
                if changes and not any(each.errors for each in members):
                    self.context.store.close()  # Windows cannot replace an open file
                    replace_files(changes, force=self.options.force)
                elif changes:
                    raise OSError("a member could not be formatted, so nothing was changed")
            except OSError as error:
                errors = [*members[-1].errors, describe(path, error)]
                members[-1] = replace(members[-1], status=TROUBLE, errors=errors)
            yield from members
        yield from results


def _as_declared(original: Decoded, formatted: str) -> bytes:
    """For stdout, where the next program may not look for a byte order mark."""
    if not original.encoding.codec.startswith("utf"):
        return original.encode(formatted)
    encode_as_declared(original.text)  # fails as the output would, but at a place in the file
    return encode_as_declared(formatted)


COMMAND = FormatCommand
