"""XML Schema beside lxml: many identity constraints, references, and large content models."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import count

from lxml import etree

from benchmarks import report, timing
from benchmarks.timing import Contest
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.schema import Schema
from oxml_mcp.tools import Host, call_tool

_PARSER = etree.XMLParser(no_network=True)


def _schema(content: str, constraints: str = "", types: str = "") -> str:
    return (
        '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="r">'
        f"<xs:complexType>{content}</xs:complexType>{constraints}</xs:element>{types}</xs:schema>"
    )


def _validation(label: str, xsd: str, xml: str) -> Contest:
    """Each side parses and validates a new text, with the schema already loaded."""
    host, numbers = Host(compiled=Lru(128 * MIB)), count()
    peer = etree.XMLSchema(etree.fromstring(xsd, _PARSER))
    return Contest(
        label,
        lambda text: not call_tool("xml_validate", {"xml": text, "xsd": xsd}, host)["isError"],
        lambda text: peer.validate(etree.fromstring(text, _PARSER)),
        lambda ours, theirs: ours and theirs,
        lambda: f"{xml}<!--{next(numbers)}-->",
    )


def _unique_constraints(names: int) -> Contest:
    elements = "".join(f'<xs:element name="k{n}" type="K"/>' for n in range(names))
    constraints = "".join(
        f'<xs:unique name="u{n}"><xs:selector xpath=".//k{n % names}"/><xs:field xpath="@id"/>'
        "</xs:unique>"
        for n in range(1_000)
    )
    xsd = _schema(
        f'<xs:choice maxOccurs="unbounded">{elements}</xs:choice>',
        constraints,
        '<xs:complexType name="K"><xs:attribute name="id" type="xs:string"/></xs:complexType>',
    )
    xml = "".join(f'<k{n % names} id="i{n}"/>' for n in range(10_000))
    return _validation(f"1,000 xs:unique, on {names:,} names", xsd, f"<r>{xml}</r>")


def _references() -> Contest:
    record = (
        '<xs:element name="o" maxOccurs="unbounded"><xs:complexType><xs:sequence>'
        '<xs:element name="note" type="xs:string"/><xs:element name="sum" type="xs:decimal"/>'
        '</xs:sequence><xs:attribute name="id" type="xs:ID"/>'
        '<xs:attribute name="after" type="xs:IDREF"/><xs:attribute name="on" type="xs:date"/>'
        "</xs:complexType></xs:element>"
    )
    xml = "".join(
        f'<o id="o{n}" after="o{n // 2}" on="2024-01-{n % 28 + 1:02}">'
        f"<note>Tom &amp; Jerry &#233; {n}</note><sum>{n}.50</sum></o>\n"
        for n in range(9_000)
    )
    xsd = _schema(f"<xs:sequence>{record}</xs:sequence>")
    return _validation("1 MB of records with IDs and references", xsd, f"<r>{xml}</r>")


def _model_growth(group: str) -> Contest:
    def model(size: int) -> str:
        particles = "".join(f'<xs:element name="e{n}" minOccurs="0"/>' for n in range(size))
        return _schema(f"<xs:{group}>{particles}</xs:{group}>")

    large, small = model(5_000), model(500)
    label = f"Loading an xs:{group} of 5,000 particles, over 500"
    return Contest(label, lambda _: Schema(large), lambda _: Schema(small), lambda *_: True)


def _contests() -> Iterator[tuple[Contest, float | None]]:
    yield _unique_constraints(1_000), 2
    yield _unique_constraints(10), 2
    yield _references(), None
    for group in ("sequence", "choice", "all"):
        yield _model_growth(group), 12


def main() -> int:
    print(report.machine())
    rows, agreed = [], True
    for contest, target in _contests():
        outcome = timing.run(contest, 2, cpu=True)
        agreed &= outcome.agreed
        times = (f"{seconds * 1000:.1f} ms" for seconds in (outcome.ours, outcome.peer))
        verdict = [str(target), report.verdict(outcome.ratio <= target)] if target else ["", ""]
        rows.append([contest.label, *times, f"{outcome.ratio:.2f}", *verdict])
    report.table(["Work", "Ours", "Other", "Ratio", "At most", "Target"], rows)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
