"""Edits by XPath. They splice the source text, so every other byte stays."""

from oxml_mcp.edit.draft import Draft
from oxml_mcp.edit.editor import Editor, summary
from oxml_mcp.edit.request import ACTIONS, Edit, EditError

__all__ = ["ACTIONS", "Draft", "Edit", "EditError", "Editor", "summary"]
