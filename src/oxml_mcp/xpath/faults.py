"""An error that the XPath specification defines, before it becomes an `ExpressionError`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from elementpath import ElementPathError
from elementpath.exceptions import XPATH_ERROR_CODES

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


#: What evaluation may raise. The last two come from elementpath's dates and durations.
FAILURES = (Fault, ElementPathError, OverflowError)


def located(error: Exception, offset: int) -> Fault:
    """One of FAILURES as a Fault, at `offset` unless it has a place already."""
    if isinstance(error, Fault):
        fault = error
    elif isinstance(error, ElementPathError):
        # The library's own messages name Python types, so only its code is kept.
        code = str(error.code).removeprefix("err:")
        cause = XPATH_ERROR_CODES[code][1]
        fault = Fault(code, cause[0].lower() + cause[1:])
    else:
        fault = Fault("FODT0001", "a date, duration or number is too large")
    if fault.offset is None:
        fault.offset = offset
    return fault
