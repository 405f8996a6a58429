"""DocBook 5 by RELAX NG beside Jing, as whole processes by the clock, and then our growth.

Needs Debian's jing and docbook5-xml. Run by `make bench-relaxng`.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import oxml_mcp
from benchmarks import report, timing
from tests.outside_data import ROOT
from tests.validation.relaxng.jing import DOCBOOK


def main() -> None:
    print(report.machine())
    with tempfile.TemporaryDirectory() as folder:
        report.table(["DocBook 5", "Ours", "Peer", "Ratio"], _lines(Path(folder)))


def _book(size: int) -> str:
    text = (ROOT / "tests/validation/relaxng/book.xml").read_text(encoding="utf-8")
    start, end = text.index("<chapter"), text.rindex("</chapter>") + len("</chapter>")
    copies = (
        re.sub(r'\b(id|linkend|linkends|arearefs)="', rf'\1="c{n}', text[start:end])
        for n in range(size // (end - start))
    )
    return text[:start] + "".join(copies) + text[start:]


def _passes(command: list[str | Path], file: Path) -> bool:
    return subprocess.run([*command, file], capture_output=True, check=True).returncode == 0


def _lines(folder: Path) -> Iterator[list[str]]:
    (book := folder / "book.xml").write_text(_book(1_000_000), encoding="utf-8")
    ours = [Path(sys.executable).with_name("oxml-mcp"), "validate", "--relaxng"]
    contests = [
        timing.Contest(
            f"1 MB, {name}, against Jing",
            partial(_passes, [*ours, DOCBOOK / name]),
            partial(_passes, ["jing", *options, DOCBOOK / name]),
            prepare=lambda: book,
        )
        for name, options in (("docbook.rng", []), ("docbook.rnc", ["-c"]))
    ]
    schema = oxml_mcp.RelaxNG(DOCBOOK / "docbook.rng")
    large, small = _book(10_000_000), _book(1_000_000)
    contests.append(
        timing.Contest(
            "10 MB against 1 MB",
            lambda _: schema.validate(large).valid,
            lambda _: schema.validate(small).valid,
        )
    )
    for contest in contests:
        outcome = timing.run(contest, 4, cpu=False)
        assert outcome.agreed
        times = (f"{seconds * 1000:,.0f} ms" for seconds in (outcome.ours, outcome.peer))
        yield [contest.label, *times, f"{outcome.ratio:.2f}"]


if __name__ == "__main__":
    main()
