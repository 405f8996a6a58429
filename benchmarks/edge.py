"""The edge worker on workerd: its cold start, size and memory, and its warm calls beside native.

Run by `make bench-edge`, which first builds the baseline that boots from .py files.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from benchmarks import report, samples, timing
from benchmarks.work import WORKS, arguments_of, tool_of
from tests.edge.honest_work import large_calls
from tests.edge.workerd import BUNDLE, Endpoint, serving
from tests.outside_data import ROOT
from tests.servers import http_server

_FROM_SOURCE = ROOT / "build" / "edge-from-source"
_COLD_ROUNDS = 5
_SECONDS_PER_CONTEST = 2


def main() -> None:
    print(report.machine())
    report.table(["Measure", "Result", "Target", ""], _lines())


def _lines() -> Iterator[list[str]]:
    rounds = [(_cold_seconds(BUNDLE), _cold_seconds(_FROM_SOURCE)) for _ in range(_COLD_ROUNDS)]
    gain = median(source / snapshot for snapshot, source in rounds)
    cold = f"{gain:.1f} times faster ({median(snapshot for snapshot, _ in rounds):.2f} s)"
    yield ["First answer, against booting from .py", cold, "8", report.verdict(gain >= 8)]

    size = sum(path.stat().st_size for path in BUNDLE.iterdir()) / 1e6
    yield ["Bundle", f"{size:.1f} MB", "32", report.verdict(size < 32)]

    wasm, script = _heaps_at_the_limit()
    heaps = f"{wasm:.0f} + {script:.0f} MB"
    yield ["Wasm and JavaScript heaps", heaps, "128", report.verdict(wasm + script < 128)]

    for work, outcome in _warm_calls():
        ratio = f"{outcome.ratio:.2f} ({outcome.ours * 1000:.0f} ms)"
        yield [
            f"Warm {work} on 200 KB, over native",
            ratio,
            "3",
            report.verdict(outcome.ratio <= 3),
        ]


def _cold_seconds(bundle: Path) -> float:
    with serving(bundle) as worker:
        before = time.perf_counter()
        result = worker.call("xml_query", xml="<r><a/><a/></r>", xpath="count(//a)")
        assert result["structuredContent"]["values"] == ["2"]
        return time.perf_counter() - before


def _heaps_at_the_limit() -> tuple[float, float]:
    """At their peak, garbage included. Each call is sent three times at once."""
    with serving() as worker, ThreadPoolExecutor(3) as callers:
        with worker.watching_memory() as heap_samples:
            for tool, arguments in large_calls().values():
                calls = [callers.submit(worker.call, tool, **arguments) for _ in range(3)]
                assert all("structuredContent" in call.result() for call in calls)
        return worker.wasm_heap() / 1e6, max(heap_samples) / 1e6


def _warm_calls() -> Iterator[tuple[str, timing.Outcome]]:
    sample = samples.generated("records", "200KB")
    # Keeping no documents, the native server answers with no handle, as the worker does.
    with serving() as worker, http_server("--keep-mib", 0) as server:
        native = Endpoint(urlsplit(server.url).port)
        for work in WORKS:
            contest = timing.Contest(
                work,
                partial(_answer, worker, work),
                partial(_answer, native, work),
                prepare=partial(_fresh_arguments, work, sample),
            )
            outcome = timing.run(contest, _SECONDS_PER_CONTEST, cpu=False)
            assert outcome.agreed, work
            yield work, outcome


def _fresh_arguments(work: str, sample: samples.Sample) -> dict[str, object]:
    return arguments_of(work, replace(sample, text=sample.fresh_text()))


def _answer(endpoint: Endpoint, work: str, arguments: dict[str, object]) -> object:
    result = endpoint.call(tool_of(work), **arguments)["structuredContent"]
    return {**result, "original_size": None}  # each fresh text has its own length


if __name__ == "__main__":
    main()
