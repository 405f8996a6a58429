"""Edits by XPath. They splice the source text, so every other byte stays."""

from typing import TYPE_CHECKING, Any

from oxml_mcp.edit.draft import Draft, summary
from oxml_mcp.edit.request import ACTIONS, Edit, EditError

if TYPE_CHECKING:
    from oxml_mcp.edit.editor import Editor

__all__ = ["ACTIONS", "Draft", "Edit", "EditError", "Editor", "summary"]


def __getattr__(name: str) -> Any:
    """`Editor` loads the XPath engine, which listing the tools does not need."""
    if name != "Editor":
        raise AttributeError(name)
    from oxml_mcp.edit.editor import Editor

    return Editor
