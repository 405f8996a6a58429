"""How many processes can work at once."""

import os


def usable_cores() -> int:
    """A container or `taskset` may allow fewer than the machine has."""
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1
