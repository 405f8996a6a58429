"""Puts a handle and a summary in place of each large XML text in a result."""

from __future__ import annotations

import re
from typing import Any

from oxml_mcp.errors import LimitError, OxmlError
from oxml_mcp.gateway.secrets import map_strings
from oxml_mcp.json_text import decode_json, encode_json_exactly
from oxml_mcp.limits import utf8_size
from oxml_mcp.tools import Host
from oxml_mcp.tools.dispatch import run_tool
from oxml_mcp.tools.wording import FOR_MODELS

_FIRST_CHARACTER = re.compile(r"[\s\ufeff]*+(.?)")


def offload(result: Any, over_bytes: int, *, host: Host) -> tuple[Any, list[str]]:
    """The result, and the reason for each large XML text that had to stay in it."""
    offloader = Offloader(over_bytes, host)
    return map_strings(result, offloader.shorten), offloader.failures


class Offloader:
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
                    kept = self.keep(text)
                    self._replacements[text] = kept[1] if kept else text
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
        return text if shortened == value else encode_json_exactly(shortened)

    def keep(self, xml: str) -> tuple[str, str] | None:
        """The handle, and the summary that takes the text's place. None adds to `failures`."""
        handle = self._host.documents and self._host.documents.keep(xml)
        if not handle:
            self.failures.append("The XML is larger than all that may be kept (--keep-mib).")
            return None
        try:
            summary, hints = run_tool("xml_inspect", {"document": handle}, self._host)
        except OxmlError as error:
            self.failures.append(error.message(FOR_MODELS))
            return None
        heading = (
            f"This XML has {utf8_size(xml):,} bytes, so it was kept as the document {handle} "
            "for xml_query to answer questions about."
        )
        notes = (f"Hint: {FOR_MODELS.hint(hint)}" for hint in hints)
        return handle, "\n".join([heading, summary.text, *notes])
