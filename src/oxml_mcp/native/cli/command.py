"""What a command is: its options, and its answer for one file. `run.py` does the rest."""

from __future__ import annotations

from abc import ABC, abstractmethod
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from oxml_mcp.disk.store import LocalStore
from oxml_mcp.document import Document, parse
from oxml_mcp.document.decoding import decode
from oxml_mcp.document.prefixes import own_namespaces
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.limits import MIB, UNPAGED
from oxml_mcp.native.cli.failures import RunStopped, describe, exit_status, place

STDIN = "-"


@dataclass(frozen=True)
class Result:
    """Holds only plain values, since it may come from another process."""

    #: For stdout, with its line ends. Text is written as UTF-8.
    output: str | bytes | bytearray
    #: What --json prints in place of `output`.
    data: Mapping[str, Any] = field(default_factory=dict)
    hints: Sequence[str] = ()
    #: What is wrong with the document, as (line, column, message). Any makes the exit status 1.
    faults: Sequence[tuple[int, int, str]] = ()
    status: int = 0
    #: Printed before `output`, unless the file before had the same.
    header: str = ""
    #: In place of `header` and `output`: a table whose columns may differ from other files'.
    records: Sequence[Mapping[str, str | None]] = ()
    #: Why there is no answer, or only a part of one, as (place, message).
    errors: Sequence[tuple[str, str]] = ()


class Command(ABC):
    """Made once in each process of a run, so `__init__` is where to load what all files share."""

    #: Whether the command has --resolve.
    resolves = True

    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.store = LocalStore(options.files, options.max_document_mib * MIB)
        self.resolver: Resolver | None = None
        if options.resolve:
            from oxml_mcp.disk.resolver import DiskResolver  # slow to import

            self.resolver = DiskResolver(options.resolve)

    @staticmethod  # noqa: B027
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

    @abstractmethod
    def answer(self, path: str) -> Result:
        """An OxmlError or OSError fails this file alone, and RunStopped ends the run."""

    def answer_together(self) -> Result | None:
        """One answer for all of `options.files`, from a command that does not take them in turn.

        Raise RunStopped to name the file that is at fault.
        """
        return None

    def combine(self, results: Iterator[Result]) -> Iterator[Result]:
        """The files' results, in their order, as they are to be printed."""
        return results

    def read(self, path: str) -> bytes:
        return self.store.read_bytes(path)

    def parse(self, path: str) -> Document:
        return self.parse_text(decode(self.read(path)), path)

    def parse_text(self, text: str, path: str, compact: bool = True) -> Document:
        return parse(text, UNPAGED, name=path, resolver=self.resolver, compact=compact)

    def namespaces(self, document: Document) -> dict[str, str]:
        """The document's own bindings, as changed by -n."""
        bindings = {**own_namespaces(document), **dict(self.options.namespaces)}
        return {prefix: uri for prefix, uri in bindings.items() if prefix or uri}

    def verdict(self, path: str, text: str) -> str:
        """A line of output, which names its file when there are several."""
        several = len(self.options.files) > 1
        return f"{place(display_name(path))}: {text}\n" if several else f"{text}\n"


def result_of(command: Command, path: str) -> Result:
    try:
        result = command.answer(path)
    except RunStopped:
        raise
    except Exception as error:
        return Result("", status=exit_status(error), errors=[describe(display_name(path), error)])
    # Only one of the two is printed, and the other need not cross from a worker.
    return replace(result, output="") if command.options.json else replace(result, data={})


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path
