"""Keeps Python's garbage collector from walking large trees in vain."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import ContextDecorator, contextmanager

_OBJECTS_PER_COLLECTION = 100_000  # at the default, it takes up to 40% of the time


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
def collecting_seldom() -> Iterator[None]:
    """For work that does make garbage. Of several threads, only the first changes the setting."""
    usual = gc.get_threshold()
    if is_changed := 0 < usual[0] < _OBJECTS_PER_COLLECTION:
        gc.set_threshold(_OBJECTS_PER_COLLECTION, *usual[1:])
    try:
        yield
    finally:
        if is_changed:
            gc.set_threshold(*usual)
