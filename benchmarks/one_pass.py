"""Everyday questions on a large export in one pass, each against an lxml `iterparse` script.

Each side is a new process that prints its answer, and its processor time is measured. The answers
must agree. The memory is our command's peak resident set, as Linux reports it.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks import report
from benchmarks.documents import parse_size
from benchmarks.stdio_client import OXML_MCP

_MOST_TIMES_LXML = 1.5
_MOST_BYTES = 250_000_000
_PEER = """
import csv, heapq, sys
from collections import Counter
from decimal import Decimal
from lxml import etree

def trips():
    for _, trip in etree.iterparse(sys.argv[1], tag="trip"):
        yield trip
        trip.clear()
        while trip.getprevious() is not None:
            del trip.getparent()[0]

def totals(pairs):
    sums = Counter()
    for key, amount in pairs:
        sums[key] += Decimal(amount)
    for key in sorted(sums):
        print(f"{key} {sums[key].normalize():f}")
"""


class Form(NamedTuple):
    arguments: list[str]
    script: str


def _totals(key: str, where: str = "") -> list[str]:
    grouping = f"group by $k := {key} order by $k return $k || ' ' || sum($t/fare)"
    return [f"for $t in //trip {where} {grouping}"]


FORMS = {
    "group totals": Form(
        _totals("$t/@city"), "totals((t.get('city'), t.findtext('fare')) for t in trips())"
    ),
    "totals since a date": Form(
        _totals("$t/@city", "where $t/@start >= '2025-07-01'"),
        "totals((t.get('city'), t.findtext('fare')) for t in trips()"
        " if t.get('start') >= '2025-07-01')",
    ),
    "totals by month": Form(
        _totals("substring($t/@start, 1, 7)"),
        "totals((t.get('start')[:7], t.findtext('fare')) for t in trips())",
    ),
    "totals by a key of many values": Form(
        _totals("lower-case($t/driver)"),
        "totals((t.findtext('driver').lower(), t.findtext('fare')) for t in trips())",
    ),
    "count by numbers": Form(
        ["count(//trip[fare > 50 and km <= 20.5])"],
        "print(sum(float(t.findtext('fare')) > 50 and float(t.findtext('km')) <= 20.5"
        " for t in trips()))",
    ),
    "list by text": Form(
        ["//trip[contains(note, 'late') or @city = 'Cork']/@id"],
        "for t in trips():\n"
        " if 'late' in t.findtext('note', '') or t.get('city') == 'Cork': print(t.get('id'))",
    ),
    "sum of products": Form(
        ["sum(//trip/(fare * riders))"],
        "total = sum(Decimal(t.findtext('fare')) * int(t.findtext('riders')) for t in trips())\n"
        "print(f'{total.normalize():f}')",
    ),
    "latest date": Form(["max(//trip/@start)"], "print(max(t.get('start') for t in trips()))"),
    "top ten": Form(
        ["(for $t in //trip order by $t/km descending return $t/@id)[position() <= 10]"],
        "rows = ((float(t.findtext('km')), t.get('id')) for t in trips())\n"
        "for row in heapq.nlargest(10, rows, key=lambda row: row[0]): print(row[1])",
    ),
    "columns to CSV": Form(
        ["//trip", "-c", "id=@id", "-c", "start=@start", "-c", "fare=fare", "-c", "note=note"],
        "out = csv.writer(sys.stdout, lineterminator='\\n')\n"
        "out.writerow(['id', 'start', 'fare', 'note'])\n"
        "out.writerows([t.get('id'), t.get('start'), t.findtext('fare'), t.findtext('note')]"
        " for t in trips())",
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["100MB"])
    parser.add_argument("--match", default="", help="only forms whose name contains this text")
    options = parser.parse_args()
    headings = ["File", "Form", "Ours", "lxml", "Ratio", "Peak memory"]
    target = f"Within {_MOST_TIMES_LXML} and {_MOST_BYTES // 10**6} MB"
    report.table([*headings, target], _lines(options.sizes, options.match))


def _lines(sizes: list[str], match: str) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes:
            path = Path(folder, "export.xml")
            write_export(path, parse_size(size))
            for name, form in FORMS.items():
                if match in name:
                    yield [size, name, *_measure(form, str(path))]


def write_export(path: Path, size: int) -> None:
    """Its moments and amounts seldom repeat, and two trips in three have no note."""
    random, first = Random(0), datetime(2025, 1, 1)
    cities = ["Oslo", "Lyon", "Porto", "Zürich", "Leeds", "Graz", "Turin", "Cork"]
    notes = ["late again", "paid in cash", "luggage, two bags", "left a scarf"]
    with path.open("wb") as file:
        written = file.write(b"<trips>\n")
        while written < size:
            start = first + timedelta(seconds=random.randrange(365 * 86_400))
            note = f"\n    <note>{random.choice(notes)}</note>" if random.random() < 1 / 3 else ""
            trip = f"""\
  <trip id="t{written}" start="{start.isoformat()}Z" city="{random.choice(cities)}">
    <driver>Driver-{random.randrange(5_000):04}</driver>
    <fare>{random.randrange(300, 12_000) / 100:.2f}</fare>
    <km>{random.randrange(1, 90_000) / 1000:.3f}</km>
    <riders>{random.randint(1, 5)}</riders>{note}
  </trip>
"""
            written += file.write(trip.encode())
        file.write(b"</trips>\n")


def _measure(form: Form, path: str) -> list[str]:
    ours, memory, answer = _run(OXML_MCP, "query", *form.arguments, path)
    peer, _, expected = _run(sys.executable, "-c", _PEER + form.script, path)
    assert answer == expected, "the answers differ"
    is_met = ours / peer <= _MOST_TIMES_LXML and memory <= _MOST_BYTES
    figures = [f"{ours:.1f} s", f"{peer:.1f} s", f"{ours / peer:.2f}", f"{memory / 1e6:.0f} MB"]
    return [*figures, report.verdict(is_met)]


def _run(*command: str) -> tuple[float, int, int]:
    """Its processor time, its peak memory, and a hash of what it printed."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        printed = 0
        for line in process.stdout or ():
            printed = hash((printed, line))
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, printed


if __name__ == "__main__":
    main()
