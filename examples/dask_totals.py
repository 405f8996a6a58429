"""Seconds for each test class, over any number of JUnit reports, on a Dask cluster.

    python examples/dask_totals.py examples/reports

For several machines, pass the address of your scheduler to Client. Its workers need oxml-mcp
installed, and the files at the same paths.
"""

import sys
from collections import Counter
from pathlib import Path

import dask.bag
from dask.distributed import Client

import oxml_mcp

SECONDS = oxml_mcp.Query(
    "for $t in //testcase group by $c := $t/@classname return [$c, sum($t/@time)]"
)


def seconds_by_class(paths: list[Path]) -> list[list]:
    matches = oxml_mcp.XmlCollection(paths).query(SECONDS)
    if matches.skipped:
        raise ValueError(matches.skipped)
    return matches.items


if __name__ == "__main__":
    reports = dask.bag.from_sequence(sorted(Path(sys.argv[1]).glob("**/*.xml")))
    totals = Counter()
    with Client(n_workers=2, host="127.0.0.1", dashboard_address=None):
        for name, seconds in reports.map_partitions(seconds_by_class).compute():
            totals[name] += seconds
    for name, seconds in totals.most_common():
        print(name, seconds)
