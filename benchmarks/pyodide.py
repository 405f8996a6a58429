"""The engine's time in Pyodide under Node, over its time natively. Run by `make bench-wasm`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from statistics import median

from benchmarks import report, samples
from benchmarks.work import WORKS, arguments_of, tool_of
from tests.outside_data import ROOT
from tests.wasm.inside import seconds_for
from tests.wasm.runners import running

_ROUNDS = 7


def main() -> None:
    print(report.machine())
    report.table(["Work on 1 MB of records", "Native", "Pyodide over native"], _lines())


def _lines() -> Iterator[list[str]]:
    sample = samples.generated("records", "1MB")
    calls = {work: [tool_of(work), arguments_of(work, sample)] for work in WORKS}
    files = {f"{work}.json": json.dumps(call).encode() for work, call in calls.items()}
    with running("node", ROOT / "build" / "engine", files) as engine:
        for work, call in calls.items():
            _, *rounds = [  # the first round warms both up
                (seconds_for(*call), engine.ask("seconds_for_carried", f"{work}.json"))
                for _ in range(1 + _ROUNDS)
            ]
            native = median(native for native, _ in rounds)
            ratio = median(pyodide / native for native, pyodide in rounds)
            yield [work, f"{native * 1000:.0f} ms", f"{ratio:.1f}"]


if __name__ == "__main__":
    main()
