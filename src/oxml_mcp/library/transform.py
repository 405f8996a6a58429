"""XML as JSON values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oxml_mcp.library.parsed import Parsed
from oxml_mcp.limits import UNPAGED
from oxml_mcp.transform import xml_to_json


class TransformMethods(Parsed):
    def to_json(self, *, force_list: Sequence[str] = (), lossless: bool = True) -> dict[str, Any]:
        text = self._document.text
        return xml_to_json(text, force_list=force_list, lossless=lossless, limits=UNPAGED)
