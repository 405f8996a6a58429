"""Our time over the peer's, for each row of the speed table.

Exits 1 if the two ever give different answers. A missed target is reported, and is no failure.
"""

from __future__ import annotations

import argparse
import sys
from statistics import geometric_mean

from benchmarks import report, samples, timing
from benchmarks.documents import SHAPES
from benchmarks.rows import ROWS, Row, Servers

#: By the name of the document.
Outcomes = dict[str, list[timing.Outcome]]

_SIZES = ["1KB", "200KB", "1MB", "8MB", "real"]
_EFFORT_WITHOUT_TARGET = 0.1


def main() -> int:
    options = _parse_options()
    print(report.machine())
    summary, agreed = [], True
    for row in (ROWS[name] for name in options.rows):
        for size in _sizes(row, options.sizes):
            if outcomes := _measure(row, size, options):
                summary.append(_summary_line(row, size, outcomes))
                agreed &= all(each.agreed for shape in outcomes.values() for each in shape)
    report.table(
        ["Work", "Peer", "Size", "Ratio", "Worst shape", "Worst case", "At most", "Target"], summary
    )
    if not agreed:
        print("\nSome answers differ from the peer's, so these ratios do not count.")
    return 0 if agreed else 1


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument(
        "--sizes", nargs="+", choices=_SIZES, help="default: the size of each row's target"
    )
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--match", default="", help="only expressions that contain this text")
    parser.add_argument("--effort", type=float, default=1, help="scales the time spent measuring")
    parser.add_argument(
        "--cpu", action="store_true", help="count processor time, for a busy Linux machine"
    )
    return parser.parse_args()


def _sizes(row: Row, asked: list[str] | None) -> list[str]:
    sizes = asked or [row.target_size]
    return [size for size in sizes if size == row.target_size or not row.only_at_target_size]


def _measure(row: Row, size: str, options: argparse.Namespace) -> Outcomes:
    effort = options.effort * (1 if size == row.target_size else _EFFORT_WITHOUT_TARGET)
    generated = (samples.generated(shape, size) for shape in options.shapes)
    outcomes: Outcomes = {}
    print(f"\n{row.work}, {size}: ours, {row.peer}, ratio")
    with Servers() as servers:
        for sample in samples.real() if size == "real" else generated:
            for contest in row.contests(sample, servers):
                if options.match not in contest.label:
                    continue
                outcome = timing.run(contest, row.seconds_per_contest * effort, cpu=options.cpu)
                outcomes.setdefault(sample.name, []).append(outcome)
                print(
                    f"{outcome.ours * 1000:10.3f} ms {outcome.peer * 1000:10.3f} ms "
                    f"{outcome.ratio:7.2f}  {sample.name:8} {contest.label}"
                    + ("" if outcome.agreed else "  THE ANSWERS DIFFER"),
                    flush=True,
                )
    return outcomes


def _summary_line(row: Row, size: str, outcomes: Outcomes) -> list[str]:
    shapes = [[outcome.ratio for outcome in shape] for shape in outcomes.values()]
    overall = geometric_mean(ratio for shape in shapes for ratio in shape)
    mean, worst = max(map(geometric_mean, shapes)), max(map(max, shapes))
    measured = [row.work, row.peer, size, f"{overall:.2f}", f"{mean:.2f}", f"{worst:.2f}"]
    if size != row.target_size:
        return [*measured, "", ""]
    if row.worst_target is None:
        return [*measured, str(row.target), report.verdict(mean <= row.target)]
    met = mean <= row.target and worst <= row.worst_target
    return [*measured, f"{row.target} ({row.worst_target})", report.verdict(met)]


if __name__ == "__main__":
    sys.exit(main())
