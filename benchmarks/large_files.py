"""Time and peak memory of the tree of a listed file of records, through the real server.

Memory is what the calls add to the peak resident sets of all the server's processes, as
Linux reports them. Each size gets a new server with the default limits.
"""

from __future__ import annotations

import argparse
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks import report
from benchmarks.documents import RECORDS, parse_size
from benchmarks.stdio_client import OXML_MCP, Server, serving

_MOST_TIMES_THE_FILE = 12
_XPATH = "//record[@lang='fr']/title"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["1MB", "10MB", "100MB"])
    headings = ["File", "Inspect", "Per MB", "Then a query", "Idle", "Added", "Times the file"]
    report.table([*headings, f"Under {_MOST_TIMES_THE_FILE}"], _lines(parser.parse_args().sizes))


def _lines(sizes: list[str]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes:
            yield [size, *_measure(Path(folder, "catalogue.xml"), parse_size(size))]


def _measure(path: Path, size: int) -> list[str]:
    text = RECORDS.document(size)
    path.write_text(text, "utf-8")
    matches = text.count('lang="fr"')
    time.sleep(0.2)  # a file changed more recently than this is read again on each call
    with serving(OXML_MCP, "--documents", str(path)) as server:
        server.call("xml_query", xml="<catalogue/>", xpath=_XPATH)
        idle = peak_bytes(server)
        before = time.perf_counter()
        server.call("xml_inspect", document=path.name)
        first = time.perf_counter() - before
        second = _query_seconds(server, path.name, matches)
        added = peak_bytes(server) - idle
    return [
        f"{first * 1000:,.0f} ms",
        f"{first * 1000 / (size / 1e6):,.0f} ms",
        f"{second * 1000:,.0f} ms",
        f"{idle / 1e6:,.0f} MB",
        f"{added / 1e6:,.0f} MB",
        f"{added / size:.1f}",
        report.verdict(added / size < _MOST_TIMES_THE_FILE),
    ]


def _query_seconds(server: Server, name: str, matches: int) -> float:
    before = time.perf_counter()
    result = server.call("xml_query", document=name, xpath=_XPATH)
    assert result["count"] == matches
    return time.perf_counter() - before


def peak_bytes(server: Server) -> int:
    parent = psutil.Process(server.process.pid)
    statuses = "".join(
        Path(f"/proc/{process.pid}/status").read_text()
        for process in (parent, *parent.children(recursive=True))
    )
    return sum(int(kib) * 1024 for kib in re.findall(r"VmHWM:\s*(\d+)", statuses))


if __name__ == "__main__":
    main()
