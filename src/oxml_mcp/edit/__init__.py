"""Edits by XPath. They splice the source text, so every other byte stays.

`editor.Editor` applies them. It is not imported here, since it loads the XPath engine.
"""

from oxml_mcp.edit.draft import Draft, summary
from oxml_mcp.edit.request import ACTIONS, Edit, EditError

__all__ = ["ACTIONS", "Draft", "Edit", "EditError", "summary"]
