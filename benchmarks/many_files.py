"""Questions over many files and in a large folder, through the real server and command.

The rows on 1,000 files go by the clock, as they use several cores. The rest count processor time.
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from random import Random

from lxml import etree

from benchmarks import report
from benchmarks.shell import printed
from benchmarks.stdio_client import OXML_MCP, Server, serving
from benchmarks.timing import Contest

_SECONDS = 4
_SLOWEST_CLASSES = (
    "for $t in //testcase group by $c := $t/@classname let $s := sum($t/@time) "
    "order by $s descending, $c return map { 'class': $c, 'seconds': $s }"
)
_BY_ID = "count(for $r in //r group by $k := $r/@k return sum($r/@v))"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        lines = (
            report.contest_line(contest, most, _SECONDS, cpu=contests is not _reports)
            for contests in (_reports, _groups, _large_folder)
            for contest, most in contests(Path(folder, contests.__name__))
        )
        report.table(report.CONTEST_HEADINGS, lines)


def _write(folder: Path, files: dict[str, str]) -> str:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    time.sleep(0.2)  # what changed more recently than this is read again on each call
    return str(folder)


def _junit_report(number: int) -> str:
    """About 20 KB."""
    random, cases = Random(number), []
    for index in range(170):
        suite = f"com.example.orders.Service{(number + index // 60) % 300}Test"
        content = '<failure message="expected 2">at Service.java:12</failure>' * (index % 40 == 0)
        cases.append(
            f'  <testcase name="handlesCase{index}" classname="{suite}" '
            f'time="{random.random():.3f}">{content}</testcase>\n'
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuite>\n{"".join(cases)}</testsuite>\n'


def _reports(folder: Path) -> Iterator[tuple[Contest, float]]:
    """Nothing is cached between rounds, as the server holds one of these files at a time."""
    files = {f"TEST-{number}.xml": _junit_report(number) for number in range(1000)}

    def trees() -> Iterator[etree._ElementTree]:
        return map(etree.parse, sorted(folder.glob("*.xml")))

    def slowest(_: None) -> list[str]:
        seconds: Counter[str] = Counter()
        for tree in trees():
            for case in tree.iter("testcase"):
                seconds[case.get("classname")] += Decimal(case.get("time"))
        return sorted(seconds, key=lambda name: (-seconds[name], name))[:10]

    def failures(_: None) -> list[str]:
        return [str(sum(int(tree.xpath("count(//testcase[failure])")) for tree in trees()))]

    with serving(OXML_MCP, "--documents", _write(folder, files)) as server:
        ask = partial(server.call, "xml_query", documents="*.xml")
        yield (
            Contest(
                "1,000 files of 20 KB, slowest classes, against an lxml loop",
                lambda _: [
                    r[0] for r in ask(xpath=_SLOWEST_CLASSES, output="table", limit=10)["rows"]
                ],
                slowest,
            ),
            1.3,
        )
        count = "count(//testcase[failure])"
        yield (
            Contest("The same, count of failures", lambda _: ask(xpath=count)["values"], failures),
            1.3,
        )
    script = (
        "import glob, sys; from lxml import etree; "
        "trees = map(etree.parse, glob.glob(sys.argv[2])); "
        "print(sum(int(tree.xpath(sys.argv[1])) for tree in trees))"
    )
    arguments = count, f"{folder}/*.xml"
    yield (
        Contest(
            "The same with --together, against a script, as whole processes",
            lambda _: printed(OXML_MCP, "query", "--together", *arguments),
            lambda _: printed(sys.executable, "-c", script, *arguments),
        ),
        1.3,
    )


def _groups(folder: Path) -> Iterator[tuple[Contest, float]]:
    def records(count: int) -> str:
        return "".join(f'<r k="{number // 2}" v="1.5"/>' for number in range(count))

    files = {f"{count}.xml": f"<all>{records(count)}</all>" for count in (10_000, 100_000)}
    with serving(OXML_MCP, "--documents", _write(folder, files)) as server:
        large, small = (
            lambda _, name=name: server.call("xml_query", document=name, xpath=_BY_ID)["values"]
            for name in reversed(files)
        )
        label = "`group by` of 100,000 records in 50,000 groups, against a tenth"
        yield Contest(label, large, small, lambda *both: both == (["50000"], ["5000"])), 15


def _large_folder(folder: Path) -> Iterator[tuple[Contest, float]]:
    names = [f"run{number // 100:03}/report{number:05}.xml" for number in range(50_000)]
    large = _write(folder / "large", dict.fromkeys(names, "<a>1</a>"))
    small = _write(folder / "small", dict.fromkeys(names[:50], "<a>1</a>"))

    def ask(server: Server, name: str, _: None) -> object:
        with suppress(RuntimeError):
            return server.call("xml_query", document=name, xpath="/a")
        return None

    with (
        serving(OXML_MCP, "--documents", large) as many,
        serving(OXML_MCP, "--documents", small) as few,
    ):
        for label, name in (("one name", names[7]), ("a mistyped name", "run000/reprot00007.xml")):
            label = f"A call on {label} among 50,000 files, against 50"
            yield Contest(label, partial(ask, many, name), partial(ask, few, name)), 2


if __name__ == "__main__":
    main()
