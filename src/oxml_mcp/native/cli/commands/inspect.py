"""oxml-mcp inspect."""

from __future__ import annotations

from argparse import ArgumentParser
from typing import Any

from oxml_mcp.inspection.outline import Outline
from oxml_mcp.inspection.summary import describe, summarize
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.native.cli import failures
from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.wording import FOR_SHELL
from oxml_mcp.store import Selection
from oxml_mcp.store.kinds import MEMBER_SEPARATOR
from oxml_mcp.streaming.stored_document import StoredDocument


class InspectCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        parser.add_argument(
            "--together", action="store_true", help="merge all the files into one outline"
        )

    def answer(self, path: str) -> Result:
        outline = Outline.read(StoredDocument(self.store, path, self.parse_text))
        summary, hints = summarize(outline, UNLIMITED)
        text = f"{describe(summary, FOR_SHELL)}\n"
        if len(self.options.files) > 1:
            text = f"==> {failures.place(display_name(path))} <==\n{text}\n"
        return Result(text, summary, hints)

    def answer_together(self) -> Result | None:
        if self.options.together:
            return self._merged(Selection(self.store, self.options.files))
        archives = {name.partition(MEMBER_SEPARATOR)[0] for name in self.options.files}
        if archives == set(self.options.arguments) and archives.isdisjoint(self.options.files):
            return self._members(Selection(self.store, self.options.files))
        return None

    def _merged(self, selection: Selection) -> Result:
        outline = Outline.merged(selection, self.parse_text)
        if not selection.document_count:
            return _result("", {}, [], selection)
        summary, hints = summarize(outline, UNLIMITED)
        text = f"{describe(summary, FOR_SHELL)}\nDocuments: {selection.document_count}\n"
        return _result(text, summary, hints, selection)

    def _members(self, selection: Selection) -> Result:
        names = [name for name, _ in selection.each(self.store.check_member)]
        text = "".join(f"{failures.place(name)}\n" for name in names)
        return _result(text, {"documents": names}, [], selection)


def _result(text: str, data: dict[str, Any], hints: list[str], selection: Selection) -> Result:
    data = {**data, "document_count": selection.document_count}
    if selection.errors:
        data["skipped"] = selection.skipped(FOR_SHELL)
    errors = [failures.describe(name, error) for name, error in selection.errors.items()]
    return Result(text, data, hints, status=failures.BAD_DOCUMENT if errors else 0, errors=errors)


COMMAND = InspectCommand
