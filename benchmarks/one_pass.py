"""Group totals over a large export in one pass, against an lxml `iterparse` script.

Each side is a new process, and its processor time is measured. The server's memory is the sum of
the peak resident sets of all its processes, as Linux reports them.
"""

from __future__ import annotations

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import report
from benchmarks.documents import RECORDS, parse_size
from benchmarks.large_files import peak_bytes
from benchmarks.stdio_client import OXML_MCP, serving

_MOST_TIMES_LXML = 2.5
_MOST_BYTES = 250_000_000
_XPATH = (
    "for $r in //record group by $lang := $r/@lang order by $lang "
    "return map { 'lang': $lang, 'records': count($r), 'total': sum($r/price) }"
)
_PEER = """
import json, sys
from collections import Counter
from decimal import Decimal
from lxml import etree

counts, totals = Counter(), Counter()
for _, record in etree.iterparse(sys.argv[1], tag="record"):
    lang = record.get("lang")
    counts[lang] += 1
    totals[lang] += Decimal(record.findtext("price"))
    record.clear()
    while record.getprevious() is not None:
        del record.getparent()[0]
print(json.dumps([[lang, counts[lang], float(totals[lang])] for lang in sorted(counts)]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["100MB", "1000MB"])
    headings = ["File", "Ours", "lxml", "Ratio", "Peak memory"]
    target = f"Within {_MOST_TIMES_LXML} and {_MOST_BYTES // 10**6} MB"
    report.table([*headings, target], _lines(parser.parse_args().sizes))


def _lines(sizes: list[str]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes:
            path = Path(folder, "export.xml")
            _write_export(path, parse_size(size))
            yield [size, *_measure(path)]


def _write_export(path: Path, size: int) -> None:
    records = RECORDS.document(1_000_000).partition("<catalogue>")[2].rpartition("</catalogue>")[0]
    block = records.encode()
    with path.open("wb") as file:
        file.writelines([b"<catalogue>", *[block] * round(size / len(block)), b"</catalogue>"])


def _measure(path: Path) -> list[str]:
    ours, (rows, memory) = _children_seconds(lambda: _ask_server(path))
    command = [sys.executable, "-c", _PEER, str(path)]
    peer, printed = _children_seconds(lambda: subprocess.check_output(command))
    assert [[lang, int(count), float(total)] for lang, count, total in rows] == json.loads(printed)
    is_met = ours / peer <= _MOST_TIMES_LXML and memory <= _MOST_BYTES
    figures = [f"{ours:.1f} s", f"{peer:.1f} s", f"{ours / peer:.2f}", f"{memory / 1e6:.0f} MB"]
    return [*figures, report.verdict(is_met)]


def _ask_server(path: Path) -> tuple[list[list[str]], int]:
    with serving(OXML_MCP, "--documents", str(path)) as server:
        result = server.call("xml_query", document=path.name, xpath=_XPATH, output="table")
        return result["rows"], peak_bytes(server)


def _children_seconds(work: Callable[[], object]) -> tuple[float, object]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, result


if __name__ == "__main__":
    main()
