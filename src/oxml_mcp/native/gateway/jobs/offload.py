"""Puts a handle and a summary in place of each large XML text in a result."""

from __future__ import annotations

import re
from typing import Any

from oxml_mcp.errors import LimitError, OxmlError
from oxml_mcp.json_text import decode_json, encode_json
from oxml_mcp.limits import utf8_size
from oxml_mcp.native.gateway.secrets import map_strings
from oxml_mcp.tools import Host
from oxml_mcp.tools.dispatch import run_tool

_FIRST_CHARACTER = re.compile(r"[\s\ufeff]*+(.?)")


def offload(result: Any, over_bytes: int, *, host: Host) -> tuple[Any, list[str]]:
    """The result, and the reason for each large XML text that had to stay in it."""
    offloader = _Offloader(over_bytes, host)
    return map_strings(result, offloader.shorten), offloader.failures


class _Offloader:
    def __init__(self, over_bytes: int, host: Host) -> None:
        self._over_bytes = over_bytes
        self._host = host
        # A result often has one document twice: as text, and in `structuredContent`.
        self._replacements: dict[str, str] = {}
        self.failures: list[str] = []

    def shorten(self, text: str) -> str:
        if utf8_size(text) <= self._over_bytes:
            return text
        start = _FIRST_CHARACTER.match(text)
        match start and start[1]:
            case "<":
                if text not in self._replacements:
                    self._replacements[text] = self._shorten_xml(text)
                return self._replacements[text]
            case "{" | "[":
                return self._shorten_json(text)
        return text

    def _shorten_json(self, text: str) -> str:
        try:
            value = decode_json(text)
        except (ValueError, LimitError):
            return text
        shortened = map_strings(value, self.shorten)
        return text if shortened == value else encode_json(shortened)

    def _shorten_xml(self, xml: str) -> str:
        handle = self._host.documents and self._host.documents.keep(xml)
        if not handle:
            self.failures.append("The XML is larger than all that may be kept (--keep-mib).")
            return xml
        try:
            summary, hints = run_tool("xml_inspect", {"document": handle}, self._host)
        except OxmlError as error:
            self.failures.append(str(error))
            return xml
        heading = (
            f"This XML has {utf8_size(xml):,} bytes, so it was kept as the document {handle} "
            "for xml_query to answer questions about."
        )
        return "\n".join([heading, summary.text, *(f"Hint: {hint}" for hint in hints)])
