"""Indenting and minifying."""

from __future__ import annotations

from typing import get_args

from oxml_mcp.document.formatting import EmptyElements, format_document
from oxml_mcp.errors import ArgumentError
from oxml_mcp.library.parsed import Parsed
from oxml_mcp.limits import UNPAGED


class FormatMethods(Parsed):
    def format(self, indent: int = 2, empty_elements: EmptyElements = "self-closing") -> str:
        if indent not in range(256):
            raise ArgumentError("`indent` must be an integer from 0 to 255.")
        if empty_elements not in get_args(EmptyElements):
            raise ArgumentError(f"`empty_elements` must be one of {get_args(EmptyElements)}.")
        return format_document(self._document.source, UNPAGED, indent, empty_elements)
