"""oxml-mcp inspect."""

from __future__ import annotations

from argparse import ArgumentParser

from oxml_mcp.inspection.summary import describe
from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.context import Files
from oxml_mcp.native.cli.failures import place
from oxml_mcp.native.cli.wording import FOR_SHELL
from oxml_mcp.operations import Source, inspect
from oxml_mcp.store.kinds import MEMBER_SEPARATOR


class InspectCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        parser.add_argument(
            "--together", action="store_true", help="merge all the files into one outline"
        )

    def answer(self, path: str) -> Result:
        summary = inspect.run(Source(path), self.context)
        text = f"{describe(summary, FOR_SHELL)}\n"
        if len(self.options.files) > 1:
            text = f"==> {place(display_name(path))} <==\n{text}\n"
        return Result(text, summary)

    def answer_together(self) -> Result | None:
        options, store = self.options, self.context.store
        if options.together:
            files = Files(store, sorted(options.files))
            summary = inspect.run(files, self.context)
            text = (
                summary and f"{describe(summary, FOR_SHELL)}\nDocuments: {files.document_count}\n"
            )
            return Result(text or "", summary).with_selection(files)
        archives = {name.partition(MEMBER_SEPARATOR)[0] for name in options.files}
        if archives != set(options.arguments) or not archives.isdisjoint(options.files):
            return None
        members = Files(store, sorted(options.files))
        names = [name for name, _ in members.each(store.check_member)]
        text = "".join(f"{place(name)}\n" for name in names)
        return Result(text, {"documents": names}).with_selection(members)


COMMAND = InspectCommand
