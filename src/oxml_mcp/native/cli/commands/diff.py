"""oxml-mcp diff. As with diff(1), the status is 1 for a difference and 2 for any trouble."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace

from oxml_mcp.diff import Change
from oxml_mcp.document import Document
from oxml_mcp.document.decoding import decode
from oxml_mcp.errors import OxmlError
from oxml_mcp.native.cli.command import STDIN, Command, Result, display_name
from oxml_mcp.native.cli.console import CYAN, GREEN, RED, YELLOW, coloured, wants_colour
from oxml_mcp.native.cli.failures import place, stopping_the_run
from oxml_mcp.native.cli.options import add_namespace_option, add_repeatable
from oxml_mcp.operations import Reading, Source, diff, request_from

_DIFFERENT = 1
_COLOURS = {"added": GREEN, "removed": RED, "changed": YELLOW, "moved": CYAN}
# Git gives the path, and a file, hash and mode for each side. A renamed file has two more.
# The side of an added or deleted file that does not exist has the hash ".".
_GIT_ARGUMENT_COUNTS = (7, 9)


class DiffCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        parser.epilog = (
            "Exit status: 0 if the two files are equal, 1 if they differ, 2 for trouble."
        )
        add_repeatable(
            parser, "--ignore", metavar="XPATH", help="leave these nodes out; repeatable"
        )
        add_repeatable(
            parser,
            "-k",
            "--key",
            dest="keys",
            metavar="XPATH",
            help="what identifies an element among its siblings, such as @sku; repeatable",
        )
        parser.add_argument(
            "--ignore-order", action="store_true", help="the order of siblings is no difference"
        )
        add_namespace_option(parser)
        parser.add_argument("--color", choices=["auto", "always", "never"], default="auto")
        parser.add_argument(
            "--git",
            nargs="+",
            metavar="ARGUMENT",
            help="act as git's diff driver; it comes last, before the arguments that git adds",
        )

    @staticmethod
    def file_arguments(options: Namespace) -> list[str]:
        git = options.git
        files: list[str] = options.files if not git else git[1:5:3] or git
        return files

    @staticmethod
    def usage_error(options: Namespace) -> str | None:
        if options.git:
            is_from_git = len(options.git) in (1, *_GIT_ARGUMENT_COUNTS)
            return None if is_from_git else "--git takes the arguments that git gives a diff driver"
        if len(options.files) != 2 or options.files == [STDIN, STDIN]:
            return "give two documents, one of which may be - for stdin"
        return None

    def answer_together(self) -> Result:
        if self.options.git:
            return self._for_git(self.options.git)
        documents = []
        for path in self.options.files:
            with stopping_the_run(display_name(path)):
                documents.append(self.context.tree(Source(path)))
        return self._compare(*documents)

    def _compare(self, document: Document, other: Document) -> Result:
        request = request_from(diff.Request, vars(self.options))
        result = diff.run(request, document, other, self.context)
        changes = list(map(result.describe, result.differences))
        data = {**diff.to_json(result), "changes": [change.as_json() for change in changes]}
        return Result(self._lines(changes), data, status=_DIFFERENT * bool(changes))

    def _lines(self, changes: Sequence[Change]) -> str:
        colour = self.options.color
        if colour == "always" or (colour == "auto" and wants_colour()):
            return "".join(coloured(each.summary, _COLOURS[each.kind]) + "\n" for each in changes)
        return "".join(each.summary + "\n" for each in changes)

    def _for_git(self, arguments: Sequence[str]) -> Result:
        """The status is 0, or git would stop. A side that is no XML is compared by its lines."""
        name = place(arguments[0])
        if len(arguments) == 1:
            return Result(f"* Unmerged path {name}\n")
        new_name = place(arguments[7]) if len(arguments) > 7 else name
        heading = f"--- a/{name}\n+++ b/{new_name}\n"
        read = self.context.store.read_bytes
        sides = zip(self.options.files, arguments[2:6:3], strict=True)
        contents = [b"" if digest == "." else read(path) for path, digest in sides]
        try:
            # Both are named as in the work tree, where their DTDs and included files are.
            # A repair or another format would hide changes that git must show.
            reader = self.context.changed(reading=Reading("xml", as_written=True))
            documents = [reader.parse(decode(data), arguments[0]) for data in contents]
        except OxmlError:
            return Result(heading + _line_diff(*contents))
        result = self._compare(*documents)
        return replace(
            result, output=heading + str(result.output or "No difference in meaning.\n"), status=0
        )


def _line_diff(old: bytes, new: bytes) -> str:
    from difflib import unified_diff

    before, after = (data.decode(errors="replace").splitlines() for data in (old, new))
    return "".join(f"{line}\n" for line in list(unified_diff(before, after, lineterm=""))[2:])


COMMAND = DiffCommand
