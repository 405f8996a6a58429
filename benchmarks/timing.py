"""Times two ways of doing one piece of work, turn about, so that both meet the same machine."""

from __future__ import annotations

import operator
import resource
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any

import psutil

_FEWEST_ROUNDS = 3
_MOST_ROUNDS = 200
_SLOW_ROUND_SECONDS = 3  # a round this long is steady enough to stand alone


@dataclass(frozen=True)
class Contest:
    """Each round, `ours` and `peer` are given a value of `prepare`, which is not timed."""

    label: str
    ours: Callable[[Any], Any]
    peer: Callable[[Any], Any]
    agree: Callable[[Any, Any], bool] = operator.eq
    prepare: Callable[[], Any] = lambda: None


@dataclass(frozen=True)
class Outcome:
    """Medians over the rounds. Times are in seconds."""

    ours: float
    peer: float
    ratio: float
    agreed: bool


def run(contest: Contest, seconds: float, *, cpu: bool) -> Outcome:
    """The first round checks the answers and warms both sides up, and is not counted."""
    started = time.perf_counter()
    agreed = contest.agree(contest.ours(contest.prepare()), contest.peer(contest.prepare()))
    fewest = 1 if time.perf_counter() - started > _SLOW_ROUND_SECONDS else _FEWEST_ROUNDS
    clock = _cpu_clock() if cpu else time.perf_counter
    deadline = time.perf_counter() + seconds
    ours: list[float] = []
    peer: list[float] = []
    while len(ours) < fewest or (len(ours) < _MOST_ROUNDS and time.perf_counter() < deadline):
        for side, times in ((contest.ours, ours), (contest.peer, peer)):
            given = contest.prepare()
            before = clock()
            side(given)
            times.append(clock() - before)
    return Outcome(median(ours), median(peer), median(map(operator.truediv, ours, peer)), agreed)


def _cpu_clock() -> Callable[[], float]:
    """Processor time of this process and all that it has started. Linux only."""
    # clock_getcpuclockid(3), which Python lacks. /proc counts only whole ticks of 10 ms.
    clocks = [~child.pid << 3 | 2 for child in psutil.Process().children(recursive=True)]

    def read() -> float:
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        running = sum(map(time.clock_gettime, clocks))
        return time.process_time() + running + ended.ru_utime + ended.ru_stime

    return read
