"""Whether the current tool call has reached a backend. If so, repeating it may act twice."""

from __future__ import annotations

from contextvars import ContextVar

#: Each call runs in a task of its own, and so has its own value.
was_sent: ContextVar[bool] = ContextVar("was_sent", default=False)

MAY_HAVE_TAKEN_EFFECT = (
    "The request was sent, so the call may have taken effect: check that before you repeat it."
)
