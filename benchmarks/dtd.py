"""DTD validation beside libxml2: each side parses a new text, and has seen the DTD before.

The target is a ratio of 3 at 1 MB.
Needs Debian's docbook-xml and w3c-sgml-lib. Run by `make bench-dtd`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree

from benchmarks import report, timing
from benchmarks.documents import ORDERS
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.tools import Host, call_tool
from tests.outside_data import ROOT

_DOCBOOK = Path("/usr/share/xml/docbook/schema/dtd/4.5/docbookx.dtd")
_XHTML = Path("/usr/share/xml/w3c-sgml-lib/schema/dtd/REC-xhtml1-20020801/xhtml1-strict.dtd")
_ORDERS = """<!ELEMENT orders (order+)> <!ELEMENT order (customer, line+, note?)>
<!ELEMENT customer (#PCDATA)> <!ELEMENT line (#PCDATA)> <!ELEMENT note (#PCDATA)>
<!ATTLIST order id ID #REQUIRED after IDREF #IMPLIED number NMTOKEN #REQUIRED
  replaces NMTOKEN #IMPLIED placed CDATA #REQUIRED status (open|paid|sent) #REQUIRED
  gift (true|false) "false">
<!ATTLIST line sku NMTOKEN #REQUIRED quantity CDATA #REQUIRED price CDATA #REQUIRED
  currency (EUR|NOK) "EUR">"""
_PARSER = etree.XMLParser(no_network=True)


def _repeated(file: str, first: str, after: str, size: int) -> str:
    """A test document without its DOCTYPE and entities, with one stretch of it repeated."""
    text = (ROOT / "tests/validation/dtd" / file).read_text(encoding="utf-8")
    text = re.sub(r'<!DOCTYPE[^>]*>|&\w+;| headers="[^"]*"', "", text)
    start, end = text.index(first), text.index(after)
    copies = (
        re.sub(r'\b(id|linkend|for)="', rf'\1="c{number}', text[start:end])
        for number in range(max(1, size // (end - start)))
    )
    return text[:start] + "".join(copies) + text[end:]


def _contest(name: str, dtd: Path, text: str) -> timing.Contest:
    peer, numbers = etree.DTD(dtd), count()
    declarations = Path(dtd).read_text(encoding="utf-8")
    modules = {
        file.name: file.read_text(encoding="utf-8", errors="replace")
        for pattern in ("*.mod", "*.dtd", "ent/*.ent", "../*/xhtml-*.ent")
        for file in dtd.parent.glob(pattern)
    }
    host, arguments = Host(compiled=Lru(128 * MIB)), {"dtd": declarations, "schemas": modules}
    return timing.Contest(
        f"{name}, {len(text) / 1000:,.0f} KB",
        lambda xml: not call_tool("xml_validate", {"xml": xml, **arguments}, host)["isError"],
        lambda xml: peer.validate(etree.fromstring(xml.encode(), _PARSER)),
        lambda ours, theirs: ours and theirs,
        lambda: f"{text}<!--{next(numbers)}-->",
    )


def _contests(folder: Path) -> Iterator[timing.Contest]:
    (orders := folder / "orders.dtd").write_text(_ORDERS)
    for size in (2_000, 100_000, 1_000_000):
        yield _contest(
            "DocBook 4.5", _DOCBOOK, _repeated("book.xml", "<chapter", "<appendix", size)
        )
        yield _contest("XHTML", _XHTML, _repeated("page.xhtml", "<h1", "</body", size))
        yield _contest("Orders", orders, ORDERS.document(size))


def _line(contest: timing.Contest) -> list[str]:
    outcome = timing.run(contest, 1, cpu=True)
    assert outcome.agreed, contest.label
    times = (f"{seconds * 1000:,.2f} ms" for seconds in (outcome.ours, outcome.peer))
    return [contest.label, *times, f"{outcome.ratio:.1f}"]


def main() -> None:
    print(report.machine())
    with TemporaryDirectory() as folder:
        headings = ["Document", "Ours", "lxml", "Ratio"]
        report.table(headings, map(_line, _contests(Path(folder))))


if __name__ == "__main__":
    main()
