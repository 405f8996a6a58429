"""What a command is: its options, and its answer for one file. `run.py` does the rest."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, replace
from typing import TYPE_CHECKING, Any

from oxml_mcp.disk.store import STDIN as STDIN
from oxml_mcp.lazy import Record
from oxml_mcp.native.cli.context import ShellContext
from oxml_mcp.native.cli.failures import RunStopped, describe, exit_status, place
from oxml_mcp.native.cli.wording import FOR_SHELL
from oxml_mcp.store import Selection

if TYPE_CHECKING:
    from oxml_mcp.disk.rewriting import Replacement


class Result(Record):
    """Holds only plain values, since it may come from another process."""

    #: For stdout, with its line ends. Text is written as UTF-8.
    output: str | bytes | bytearray
    #: What --json prints in place of `output`.
    data: Mapping[str, Any] = field(default_factory=dict)
    hints: Sequence[str] = ()
    status: int = 0
    #: Printed before `output`, unless the file before had the same.
    header: str = ""
    #: In place of `header` and `output`: a table whose columns may differ from other files'.
    records: Sequence[Mapping[str, str | None]] = ()
    #: Why there is no answer, or only a part of one, as (place, message).
    errors: Sequence[tuple[str, str]] = ()
    #: A change to an archive's member, which is written together with the other members'.
    replacement: Replacement | None = None

    def with_selection(self, selection: Selection | None) -> Result:
        """Adds the documents that could not be read."""
        if not selection:
            return self
        data = {**self.data, "document_count": selection.document_count}
        if not selection.errors:
            return replace(self, data=data)
        failed = {
            name: error.__cause__ if isinstance(error.__cause__, OSError) else error
            for name, error in selection.errors.items()
        }
        return replace(
            self,
            data={**data, "skipped": selection.skipped(FOR_SHELL)},
            status=max(map(exit_status, failed.values())),
            errors=[describe(display_name(name), error) for name, error in failed.items()],
        )


class Command:
    """Made once in each process of a run, so `__init__` is where to load what all files share."""

    #: Whether the command has --resolve.
    resolves = True
    #: Whether it has --format, and the help of its --recover if it has that.
    has_formats = True
    #: Whether a workbook stands for its XML members, and not for its first sheet.
    needs_markup = False
    recover_help = "also make the repairs that guess: a cut-off end, unmatched tags"

    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.context = ShellContext(options)

    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        """The command's own options, and any arguments that come before the files."""

    @staticmethod
    def file_arguments(options: Namespace) -> list[str]:
        """The arguments that name files, folders or globs."""
        return list(options.files)

    @staticmethod
    def usage_error(options: Namespace) -> str | None:
        """What is wrong with this combination of options."""
        return None

    def answer(self, path: str) -> Result:
        """An OxmlError or OSError fails this file alone, and RunStopped ends the run."""
        raise NotImplementedError  # then `answer_together` always answers

    def answer_together(self) -> Result | None:
        """One answer for all of `options.files`, from a command that does not take them in turn.

        Raise RunStopped to name the file that is at fault.
        """
        return None

    def combine(self, results: Iterator[Result]) -> Iterator[Result]:
        """The files' results, in their order, as they are to be printed."""
        return results

    def verdict(self, path: str, text: str) -> str:
        """A line of output, which names its file when there are several."""
        several = len(self.options.files) > 1
        return f"{place(display_name(path))}: {text}\n" if several else f"{text}\n"


def result_of(command: Command, path: str) -> Result:
    hints = command.context.hints = []
    try:
        result = command.answer(path)
    except RunStopped:
        raise
    except Exception as error:
        return Result("", status=exit_status(error), errors=[describe(display_name(path), error)])
    result = replace(result, hints=[*hints, *result.hints])
    # Only one of the two is printed, and the other need not cross from a worker.
    return replace(result, output="") if command.options.json else replace(result, data={})


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path
