"""Small commands as whole processes, beside a Python script on lxml that does the same."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from benchmarks import report
from benchmarks.stdio_client import OXML_MCP
from benchmarks.timing import Contest

_SECONDS, _MOST = 5, 2.5
_FILE = str(Path(__file__).parent.parent / "examples" / "reports" / "api.xml")
_PARSE = "import sys; from lxml import etree; tree = etree.parse(sys.argv[1]); "
_COMMANDS = {
    ("query", "count(//testcase)"): "print(int(tree.xpath('count(//testcase)')))",
    ("query", "//testcase[@time > 1]/@name"): (
        "print(*tree.xpath('//testcase[@time > 1]/@name'), sep='\\n')"
    ),
    ("query", "xs:date('2024-02-28') + xs:dayTimeDuration('P2D')"): (
        "import datetime as d; print(d.date(2024, 2, 28) + d.timedelta(2))"
    ),
    ("check",): "print('ok')",
    ("format",): "etree.indent(tree); print(etree.tostring(tree, encoding='unicode'))",
}


def printed(*command: str, check: bool = True) -> bytes:
    """With bytecode cached, as it is in an installed package."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.run(command, env=environment, capture_output=True, check=check).stdout


def _line(arguments: tuple[str, ...], script: str) -> list[str]:
    contest = Contest(
        " ".join(arguments),
        lambda _: printed(OXML_MCP, *arguments, _FILE),
        lambda _: printed(sys.executable, "-c", _PARSE + script, _FILE),
        lambda ours, peer: ours == peer or arguments[0] != "query",
    )
    return report.contest_line(contest, _MOST, _SECONDS)


if __name__ == "__main__":
    lines = (_line(*each) for each in _COMMANDS.items())
    report.table(report.CONTEST_HEADINGS, lines)
