"""Published stylesheets beside Saxon and libxslt, and growth with the source."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

from lxml import etree
from saxonche import PySaxonApiError, PySaxonProcessor

from benchmarks import report, timing
from benchmarks.timing import Contest
from oxml_mcp import Stylesheet
from tests.xslt.published import JOBS, Job
from tests.xslt.sheets import root, sheet

_SECONDS = 1.5
_TARGETS = {"first": 1.5, "later": 4}
_GROWTH = {
    "Identity": sheet(
        '<xsl:template match="@*|node()"><xsl:copy><xsl:apply-templates select="@*|node()"/>'
        "</xsl:copy></xsl:template>"
    ),
    "Grouping": root(
        '<o><xsl:for-each-group select="//a" group-by="@k"><xsl:sort select="@k"/>'
        '<g k="{@k}" n="{sum(current-group()/b)}"/></xsl:for-each-group></o>'
    ),
    "Key look-up": root(
        """<o><xsl:for-each select="//a"><g n="{key('id', @ref)/b}"/></xsl:for-each></o>""",
        '<xsl:key name="id" match="a" use="@id"/>',
        "1.0",
    ),
}

#: Loads a job's stylesheet, and gives a function that parses, transforms and serializes.
Load = Callable[[Job], Callable[[], Any]]


def _ours(job: Job) -> Callable[[], Any]:
    stylesheet = job.load()
    return lambda: stylesheet.transform(job.source)


def _saxon() -> Load:
    saxon = PySaxonProcessor(license=False)
    saxon.set_configuration_property("http://saxon.sf.net/feature/allowedProtocols", "file")

    def load(job: Job) -> Callable[[], Any]:
        compiler = saxon.new_xslt30_processor()
        loaded = compiler.compile_stylesheet(stylesheet_file=str(job.stylesheet))
        loaded.set_base_output_uri(Path("main").absolute().as_uri())
        loaded.set_property("!encoding", "UTF-8")
        return lambda: loaded.transform_to_string(
            xdm_node=saxon.parse_xml(xml_text=job.source, encoding="utf-8")
        )

    return load


def _libxslt(job: Job) -> Callable[[], Any]:
    offline = etree.XSLTAccessControl(read_network=False, write_network=False)
    parser = etree.XMLParser(load_dtd=True, resolve_entities=True, no_network=True)
    loaded = etree.XSLT(etree.parse(job.stylesheet, parser), access_control=offline)
    return lambda: bytes(loaded(etree.XML(job.source.encode())))


def _ratios(job: Job, peer: Load) -> dict[str, timing.Outcome]:
    """Empty if the peer cannot run it. tests/xslt/published.py compares the outputs."""
    try:
        (theirs := peer(job))()
    except (PySaxonApiError, etree.XSLTError):
        return {}
    ours = _ours(job)
    contests = {
        "first": Contest("", lambda _: _ours(job)(), lambda _: peer(job)(), lambda *_: True),
        "later": Contest("", lambda _: ours(), lambda _: theirs(), lambda *_: True),
    }
    return {name: timing.run(each, _SECONDS, cpu=True) for name, each in contests.items()}


@contextmanager
def _quietly() -> Iterator[None]:
    """The peers write their result documents to the folder, and their messages to stderr."""
    stderr = os.dup(2)
    with TemporaryDirectory() as folder, chdir(folder), open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)


def _compare(name: str, peer: Load, jobs: dict[str, Job]) -> None:
    with _quietly():
        found = {label: ratios for label, job in jobs.items() if (ratios := _ratios(job, peer))}
    rows = [
        [label, *(f"{each.ratio:.2f} ({each.ours * 1000:.0f} ms)" for each in ratios.values())]
        for label, ratios in found.items()
    ]
    means = {kind: geometric_mean(each[kind].ratio for each in found.values()) for kind in _TARGETS}
    verdicts = {kind: report.verdict(mean <= _TARGETS[kind]) for kind, mean in means.items()}
    cells = (f"{mean:.2f} {verdicts[kind] * (name == 'Saxon')}" for kind, mean in means.items())
    report.table(
        [f"Over {name}", "Loading and a first run", "A later run"],
        [*rows, ["Geometric mean", *cells]],
    )


def _growth(label: str, text: str) -> list[str]:
    stylesheet = Stylesheet(text)
    small, large = (
        "<r>"
        + "".join(
            f'<a id="{n}" ref="{n * 7 % size}" k="{n % (size // 10)}"><b>{n}</b></a>'
            for n in range(size)
        )
        + "</r>"
        for size in (2_000, 20_000)
    )
    contest = Contest(
        label,
        lambda _: stylesheet.transform(large),
        lambda _: stylesheet.transform(small),
        lambda *_: True,
    )
    outcome = timing.run(contest, _SECONDS, cpu=True)
    return [
        label,
        f"{outcome.ratio:.1f} ({outcome.ours * 1000:.0f} ms)",
        report.verdict(outcome.ratio <= 12),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--also",
        nargs=2,
        type=Path,
        action="append",
        default=[],
        metavar=("STYLESHEET", "SOURCE"),
        help="another stylesheet, such as the XSLT of EN 16931 with an invoice",
    )
    jobs = {label: job for label, job in JOBS.items() if job.stylesheet.exists()}
    others = {
        path.name: Job(path.absolute(), source.read_text("utf-8"))
        for path, source in parser.parse_args().also
    }
    print(report.machine())
    _compare("Saxon", _saxon(), jobs | others)
    _compare("libxslt", _libxslt, jobs)
    report.table(
        ["Ten times the source", "Growth", "At most 12"],
        [_growth(*each) for each in _GROWTH.items()],
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
