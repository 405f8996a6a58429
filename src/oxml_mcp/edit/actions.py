"""What all the actions on one document work with."""

from __future__ import annotations

from dataclasses import dataclass

from oxml_mcp.document import Document
from oxml_mcp.edit.editable import EditableSpans
from oxml_mcp.edit.escaping import Escaper
from oxml_mcp.edit.indentation import Lines
from oxml_mcp.edit.naming import Naming


@dataclass(eq=False, repr=False)
class Actions:
    _document: Document
    _text: str
    _spans: EditableSpans
    _lines: Lines
    _naming: Naming
    _escaper: Escaper
