"""The bound on what one conversion produces."""

from __future__ import annotations

from oxml_mcp.errors import LimitError
from oxml_mcp.json_text import json_pieces
from oxml_mcp.limits import UNLIMITED, Limits, check_output_size, utf8_size
from oxml_mcp.remedies import Remedy


class OutputLimit:
    """The caller's `max_output_bytes` and the host's own limit, whichever is lower."""

    def __init__(self, limits: Limits, max_output_bytes: int = UNLIMITED) -> None:
        self._limits = limits
        self._max_output_bytes = max_output_bytes
        #: For a writer's inner loop to compare with, before it calls `check`.
        self.bytes = min(max_output_bytes, limits.output_bytes)

    def check(self, size: int) -> None:
        if size > self._max_output_bytes:
            raise LimitError(
                f"The converted value is larger than the limit of {self._max_output_bytes} bytes.",
                Remedy("Raise {max_output_bytes}, or convert a smaller part."),
            )
        check_output_size(size, self._limits)

    def encode(self, value: object) -> list[str]:
        """The pieces of the value's compact JSON text, whose size is what the limit is about."""
        pieces, size = [], 0
        for piece in json_pieces(value):
            self.check(size := size + utf8_size(piece))
            pieces.append(piece)
        return pieces
