"""DTD validation of DocBook beside libxml2, each time from the text and with the DTD read afresh.

Needs Debian's docbook-xml. Run by `make bench-dtd`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml import etree

from benchmarks import report, timing
from oxml_mcp.disk.resolver import DiskResolver
from oxml_mcp.document import parse
from oxml_mcp.validation.dtd import validate_dtd
from tests.outside_data import ROOT

_DTD = "/usr/share/xml/docbook/schema/dtd/4.5/docbookx.dtd"
_FOLDERS = ["/usr/share/xml", "/etc/sgml"]


def main() -> None:
    print(report.machine())
    report.table(["DocBook 4.5", "Ours", "lxml", "Ratio"], _lines())


def _book(chapters: int) -> str:
    text = (ROOT / "tests/validation/dtd/book.xml").read_text(encoding="utf-8")
    text = re.sub("<!DOCTYPE[^>]*>", f'<!DOCTYPE book SYSTEM "{_DTD}">', text)
    start, end = text.index("<chapter"), text.index("<appendix")
    copies = (re.sub(r'\b(id|linkend)="', rf'\1="c{n}', text[start:end]) for n in range(chapters))
    return text[:start] + "".join(copies) + text[end:]


def _ours(text: str) -> bool:
    return not validate_dtd(parse(text, resolver=DiskResolver(_FOLDERS).for_validation()))


def _peer(text: str) -> bool:
    parser = etree.XMLParser(dtd_validation=True, resolve_entities=True, no_network=True)
    return etree.fromstring(text, parser) is not None


def _lines() -> Iterator[list[str]]:
    for chapters in (1, 100, 1_000, 5_000):
        text = _book(chapters)
        label = f"{len(text) / 1000:,.0f} KB"
        contest = timing.Contest(label, _ours, _peer, prepare=lambda text=text: text)
        outcome = timing.run(contest, 2, cpu=True)
        assert outcome.agreed
        times = (f"{seconds * 1000:,.0f} ms" for seconds in (outcome.ours, outcome.peer))
        yield [label, *times, f"{outcome.ratio:.1f}"]


if __name__ == "__main__":
    main()
