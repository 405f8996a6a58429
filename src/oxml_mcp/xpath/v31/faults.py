"""An error that the XPath specification defines, before it is given a place in the expression."""

from __future__ import annotations


class Fault(Exception):
    """`code` is the specification's name for the error, which users can look up."""

    def __init__(self, code: str, cause: str) -> None:
        self.cause = cause
        super().__init__(f"{cause} ({code}).")
