"""Why a command fails, where, and with which exit status."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from oxml_mcp.errors import (
    ArgumentError,
    ExpressionError,
    LocatedError,
    NotWellFormedError,
    OxmlError,
    truncate,
)
from oxml_mcp.native.cli.wording import FOR_SHELL

BAD_DOCUMENT = 1
TROUBLE = 2

_LONGEST_PATH = 4_096


class RunStopped(Exception):
    """Ends the run, as when the expression or the schema is at fault. `name` is where it lies."""

    def __init__(self, name: str, error: OxmlError | OSError) -> None:
        super().__init__(name, error)
        self.name = name
        self.error = error


@contextmanager
def stopping_the_run(name: str) -> Iterator[None]:
    """A fault in a schema would fail every document in the same way."""
    try:
        yield
    except (OxmlError, OSError) as error:
        raise RunStopped(name, error) from None


class Place(str):
    """As it is printed, with its parts for SARIF."""

    name: str
    position: tuple[int, ...]


def place(name: str, *position: int) -> str:
    """`file:line:column`. A file's name may hold escape sequences, which a terminal would obey."""
    printed = Place(":".join([truncate(name, _LONGEST_PATH), *map(str, position)]))
    printed.name, printed.position = name, position
    return printed


def exit_status(error: Exception) -> int:
    """1 only for a fault in the document. Python's own status for any exception is 1 too."""
    is_verdict = isinstance(error, OxmlError) and not isinstance(
        error, ExpressionError | ArgumentError
    )
    return BAD_DOCUMENT if is_verdict else TROUBLE


def describe(name: str, error: Exception) -> tuple[str, str]:
    """The place and the message for an error met in the file `name`."""
    if isinstance(error, MemoryError):
        return place(name), "The work needs more memory than there is."
    if isinstance(error, OSError):
        return place(name), error.strerror or str(error)
    if isinstance(error, LocatedError) and not isinstance(error, ExpressionError):
        verdict = "not well-formed: " if isinstance(error, NotWellFormedError) else ""
        cause = FOR_SHELL.explain(error.cause, error.remedy)
        return place(
            error.file or name, error.line, error.column
        ), f"{verdict}{cause}\n{error.excerpt}"
    if isinstance(error, OxmlError):
        return place(name), error.message(FOR_SHELL)
    from oxml_mcp.tools.dispatch import failure_message  # slow to import, and seldom needed

    return place(name), failure_message("oxml-mcp", error)
