"""Indenting and minifying."""

from __future__ import annotations

from typing import get_args

from oxml_mcp.document.signature import is_signed
from oxml_mcp.errors import ArgumentError
from oxml_mcp.formatting.formatter import EmptyElements, Style, format_in_style
from oxml_mcp.library.parsed import Parsed
from oxml_mcp.limits import UNPAGED


class FormatMethods(Parsed):
    @property
    def is_signed(self) -> bool:
        """Whether it has an XML signature, which `format` or an edit would break."""
        return is_signed(self._document)

    def format(
        self,
        indent: int = 2,
        empty_elements: EmptyElements = "self-closing",
        *,
        tabs: bool = False,
        keep_blank_lines: bool = False,
    ) -> str:
        if indent not in range(256):
            raise ArgumentError("`indent` must be an integer from 0 to 255.")
        if empty_elements not in get_args(EmptyElements):
            raise ArgumentError(f"`empty_elements` must be one of {get_args(EmptyElements)}.")
        style = Style("\t" if tabs else " " * indent, empty_elements, keep_blank_lines)
        return format_in_style(self._document.source, UNPAGED, style)
