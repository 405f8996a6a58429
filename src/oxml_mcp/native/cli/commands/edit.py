"""oxml-mcp edit. All the files are read and edited before any is written."""

from __future__ import annotations

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from oxml_mcp.disk.rewriting import Replacement, replace_files
from oxml_mcp.document.signature import SignedDocumentError
from oxml_mcp.edit import Draft, Edit, EditError
from oxml_mcp.native.cli.command import Command, Result
from oxml_mcp.native.cli.console import CYAN, GREEN, RED, coloured, wants_colour
from oxml_mcp.native.cli.context import Files
from oxml_mcp.native.cli.failures import BAD_DOCUMENT, describe, exit_status
from oxml_mcp.native.cli.options import add_force_option, add_namespace_option, integer
from oxml_mcp.native.documents.repository import repository_prefix
from oxml_mcp.operations import edit, request_from

# Each action's short option, its arguments after the XPath, and its help.
_ACTIONS = {
    "set": (["-s"], ["TEXT"], "set an element's text, or another node's value"),
    "set_attribute": (["-a"], ["NAME", "TEXT"], "add or change an attribute"),
    "rename": (["-r"], ["NAME"], "rename elements or attributes"),
    "delete": (["-d"], [], "delete nodes"),
    "replace": ([], ["MARKUP"], "put markup in place of each node"),
    "before": ([], ["MARKUP"], "insert markup before each node"),
    "after": ([], ["MARKUP"], "insert markup after each node"),
    "prepend": ([], ["MARKUP"], "insert markup as the first child"),
    "append": ([], ["MARKUP"], "insert markup as the last child"),
    "wrap": ([], ["ELEMENT"], "put an element around each node: a name, or an empty element"),
    "unwrap": ([], [], "put each element's content in its place"),
}
_PATCH_COLOURS = {"+": GREEN, "-": RED, "@": CYAN}


class _AddEdit(Action):
    def __call__(self, parser: Any, options: Namespace, values: Any, option: Any = None) -> None:
        xpath, *rest = values
        added = Edit(
            xpath, self.const, rest.pop() if rest else None, name=rest[0] if rest else None
        )
        options.edits = [*options.edits, added]


class _QualifyEdit(Action):
    def __call__(self, parser: Any, options: Namespace, count: Any, option: Any = None) -> None:
        if not options.edits:
            parser.error(f"{option} goes after the edit that it applies to")
        last = options.edits.pop()
        if self.dest == "expect":
            options.edits.append(replace(last, expect=count))
        elif self.dest == "optional":
            options.edits.append(replace(last, optional=True))
        else:
            options.edits.append(replace(last, value=None, value_xpath=last.value))


class EditCommand(Command):
    needs_markup = True
    recover_help = ""

    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        parser.set_defaults(edits=[])
        edits = parser.add_argument_group("edits, which apply in order, all or none")
        for action, (short, arguments, purpose) in _ACTIONS.items():
            edits.add_argument(
                *short,
                f"--{action.replace('_', '-')}",
                action=_AddEdit,
                const=action,
                nargs=1 + len(arguments),
                metavar=("XPATH", *arguments),
                help=purpose,
            )
        edits.add_argument(
            "-x",
            "--computed",
            action=_QualifyEdit,
            nargs=0,
            help="the last edit's value is an XPath, evaluated at each node",
        )
        edits.add_argument(
            "--expect",
            action=_QualifyEdit,
            type=integer(0, 2**31),
            metavar="N",
            help="the last edit must select N nodes in all the files (default: at least one)",
        )
        edits.add_argument(
            "--optional", action=_QualifyEdit, nargs=0, help="the last edit may select no node"
        )
        add_namespace_option(parser)
        parser.add_argument(
            "-i", "--in-place", action="store_true", help="check all the files, then replace each"
        )
        parser.add_argument(
            "-p",
            "--patch",
            action="store_true",
            help="print a patch and not the document; the default for several files",
        )
        add_force_option(parser)

    @staticmethod
    def usage_error(options: Namespace) -> str | None:
        return None if options.edits else "give an edit, such as --set XPATH TEXT"

    def answer_together(self) -> Result:
        options, files = self.options, Files(self.context.store, self.options.files)
        request = request_from(edit.Request, vars(options), one_by_one=True, needs_all=True)
        try:
            result = edit.run(request, files, self.context)
        except EditError as error:
            status = max(exit_status(error.reason), BAD_DOCUMENT)
            return Result("", status=status, errors=[describe("oxml-mcp edit", error)])
        for draft in result.signed if options.in_place and not options.force else ():
            files.skip(_path(draft), SignedDocumentError())
        if files.errors:
            self.context.hints.clear()
            failure = Result("").with_selection(files)
            unchanged = "oxml-mcp edit", "Nothing was changed."
            return replace(failure, data={}, errors=[*failure.errors, unchanged])
        if options.in_place:
            replacements = [Replacement(_path(draft), *_bytes(draft)) for draft in result.changed]
            self.context.store.close()  # Windows cannot replace an open archive
            replace_files(replacements, force=options.force)
        return self._result(result.drafts)

    def _result(self, drafts: Sequence[Draft]) -> Result:
        options = self.options
        prints_patch = options.patch or (len(drafts) > 1 and not options.in_place)
        prefix, patched = (
            repository_prefix(Path.cwd()),
            drafts if prints_patch or options.json else (),
        )
        patch = "".join(draft.patch(prefix) for draft in patched)
        data: dict[str, Any] = {"changes": sum(draft.changes for draft in drafts), "patch": patch}
        if prints_patch:
            return Result(_coloured(patch) if wants_colour() else patch, data)
        if options.in_place:
            return Result("", data)
        return Result(_bytes(drafts[0])[1], {**data, "xml": drafts[0].text})


def _bytes(draft: Draft) -> tuple[bytes, bytes]:
    """Before and after."""
    assert draft.saved
    return draft.saved.data, draft.saved.encode(draft.text)


def _path(draft: Draft) -> str:
    return draft.original.name or ""


def _coloured(patch: str) -> str:
    return "\n".join(
        coloured(line, _PATCH_COLOURS[line[0]]) if line[:1] in _PATCH_COLOURS else line
        for line in patch.split("\n")
    )


COMMAND = EditCommand
