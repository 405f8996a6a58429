"""An error that the XPath specification defines, before it becomes an `ExpressionError`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

ERRORS_NAMESPACE = "http://www.w3.org/2005/xqt-errors"


class Fault(Exception):
    """`code` is the specification's name for the error, which users can look up."""

    #: What error() was given.
    own_name: Any = None
    value: Sequence[Any] = ()
    is_catchable = True

    def __init__(self, code: str, cause: str) -> None:
        self.code = code
        self.cause = self.description = cause
        #: Where in the expression. The innermost operator or call that it passes sets this.
        self.offset: int | None = None
        super().__init__(f"{cause} ({code}).")


#: What evaluation may raise. The second comes from dates and durations.
FAILURES = (Fault, OverflowError)


def located(error: Exception, offset: int) -> Fault:
    """One of FAILURES as a Fault, at `offset` unless it has a place already."""
    if isinstance(error, Fault):
        fault = error
    else:
        fault = Fault("FODT0001", "a date, duration or number is too large")
    if fault.offset is None:
        fault.offset = offset
    return fault
