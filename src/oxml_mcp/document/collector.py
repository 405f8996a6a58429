"""Keeps Python's garbage collector from walking large trees in vain."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import ContextDecorator, contextmanager


class collector_paused(ContextDecorator):
    """A growing tree holds no garbage, but the collector would walk it again and again."""

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            gc.enable()

    def _recreate_cm(self) -> collector_paused:
        """For each call of a decorated function, since those may nest."""
        return collector_paused()


@contextmanager
def collecting_every(objects: int) -> Iterator[None]:
    """For work that does make garbage. A host that collects more seldom still does so."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, objects), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *gc.get_threshold()[1:])
