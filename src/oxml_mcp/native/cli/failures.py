"""Why a command fails, where, and with which exit status."""

from __future__ import annotations

from oxml_mcp.errors import ExpressionError, LocatedError, NotWellFormedError, OxmlError, truncate

BAD_DOCUMENT = 1
TROUBLE = 2

_LONGEST_PATH = 4_096
# The engine's messages name a tool's arguments.
_OPTIONS = {
    "namespaces": "-n PREFIX=URI",
    "schemas": "one more --xsd",
    "root_name": "--root-name",
    "force_list": "--force-list",
    "xpath_version": "--xpath-version",
    "xsd_version": "--xsd-version",
}


class RunStopped(Exception):
    """The expression or the schema is at fault, so every other file would fail in the same way."""

    def __init__(self, name: str, error: OxmlError | OSError) -> None:
        self.name = name
        self.error = error


def place(name: str, *position: int) -> str:
    """`file:line:column`. A file's name may hold escape sequences, which a terminal would obey."""
    return ":".join([truncate(name, _LONGEST_PATH), *map(str, position)])


def describe(name: str, error: OxmlError | OSError) -> tuple[str, str]:
    """The place and the message for an error met in the file `name`."""
    if isinstance(error, OSError):
        return place(name), error.strerror or str(error)
    if isinstance(error, LocatedError) and not isinstance(error, ExpressionError):
        verdict = "not well-formed: " if isinstance(error, NotWellFormedError) else ""
        return place(name, error.line, error.column), f"{verdict}{error.cause}\n{error.excerpt}"
    return place(name), with_options_named(str(error))


def with_options_named(message: str) -> str:
    notes = [
        f"On the command line, `{argument}` is {option}."
        for argument, option in _OPTIONS.items()
        if f"`{argument}`" in message
    ]
    return "\n".join([message, *notes])
