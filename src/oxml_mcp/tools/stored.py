"""What a model is told about a host's handles and listed files."""

from __future__ import annotations

from oxml_mcp.errors import ArgumentError
from oxml_mcp.store import Store, UnknownNameError
from oxml_mcp.store.errors import quote_names
from oxml_mcp.store.globs import is_glob

HANDLE_PREFIX = "doc:"


def no_store(inline: str, stored: str) -> ArgumentError:
    return ArgumentError(
        f"This host keeps no documents, so `{stored}` cannot be used. Send the text as `{inline}`."
    )


def explain_unknown(
    error: UnknownNameError, store: Store, inline: str, stored: str
) -> ArgumentError:
    """Says what to send in place of a name in the argument `stored` that stands for nothing."""
    name = error.name
    if name.startswith(HANDLE_PREFIX):
        return ArgumentError(
            f"The handle in `{stored}` has expired or is unknown. "
            f"Send the text again as `{inline}`; xml_inspect gives a handle for it."
        )
    if not store.has_files():
        return ArgumentError(
            f"`{stored}` is {quote_names(name)}, which is no handle, and this server lists no "
            f"files. Send the text as `{inline}`, or have the operator list the file with "
            "--documents."
        )
    unknown = error if error.near else store.unknown(name)
    is_folder = any(near.startswith(f"{name.rstrip('/')}/") for near in unknown.near)
    if (is_folder or is_glob(name)) and stored != "documents":
        return ArgumentError(
            f"No listed file is named {quote_names(name)}. A folder or a glob goes in `documents`."
        )
    return ArgumentError(f"{unknown} xml_inspect with no arguments lists the files.")
