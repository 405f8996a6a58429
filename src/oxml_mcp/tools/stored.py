"""What a model is told about a host's handles and listed files."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches

from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.tools.host import DocumentStore

HANDLE_PREFIX = "doc:"
_LONGEST_NAME = 300


def read_stored(name: str, store: DocumentStore | None, inline: str, stored: str) -> str:
    """The text behind `name`. `inline` and `stored` are the arguments' names, for the errors."""
    if store is None:
        raise ArgumentError(
            f"This host keeps no documents, so `{stored}` cannot be used. "
            f"Send the text as `{inline}`."
        )
    text = store.read(name)
    if text is not None:
        return text
    if name.startswith(HANDLE_PREFIX):
        raise ArgumentError(
            f"The handle in `{stored}` has expired or is unknown. "
            f"Send the text again as `{inline}`; xml_inspect gives a handle for it."
        )
    names = store.names()
    if not names:
        raise ArgumentError(
            f'`{stored}` is "{truncate(name)}", which is no handle, '
            "and this server lists no files. "
            f"Send the text as `{inline}`, or have the operator list the file with --documents."
        )
    near = ", ".join(f'"{truncate(match, _LONGEST_NAME)}"' for match in _near_matches(name, names))
    raise ArgumentError(
        f'No listed file is named "{truncate(name)}". '
        + (f"Close names: {near}. " if near else "")
        + "xml_inspect with no arguments lists the files."
    )


def first_names(names: Sequence[str], characters: int) -> list[str]:
    """As many of the names as fit in about that many characters."""
    fitting = []
    for name in names:
        characters -= len(name) + 4
        if characters < 0:
            break
        fitting.append(name)
    return fitting


def _near_matches(name: str, names: Sequence[str]) -> list[str]:
    wanted = name[-_LONGEST_NAME:].replace("\\", "/")
    file_name = wanted.rpartition("/")[2].casefold()
    same_file = [listed for listed in names if listed.rpartition("/")[2].casefold() == file_name]
    return same_file[:5] or get_close_matches(wanted, names, n=5)
