"""XML Schema beside lxml: many identity constraints, and large content models."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count

from lxml import etree

from benchmarks import report
from benchmarks.timing import Contest
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.tools import Host, call_tool
from oxml_mcp.validation.xsd import Schema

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


def _model_growth(group: str) -> Contest:
    def model(size: int) -> str:
        particles = "".join(f'<xs:element name="e{n}" minOccurs="0"/>' for n in range(size))
        return _schema(f"<xs:{group}>{particles}</xs:{group}>")

    large, small = model(5_000), model(500)
    label = f"Loading an xs:{group} of 5,000 particles, over 500"
    return Contest(label, lambda _: Schema(large), lambda _: Schema(small), lambda *_: True)


def _optional_growth() -> Contest:
    """Loads a sequence of optional elements, and validates a document that has them all."""

    def work(size: int) -> Callable[[object], bool]:
        particles = "".join(f'<xs:element name="e{n}" minOccurs="0"/>' for n in range(size))
        xsd = _schema(f"<xs:sequence>{particles}</xs:sequence>")
        xml = f"<r>{''.join(f'<e{n}/>' for n in range(size))}</r>"
        return lambda _: not call_tool("xml_validate", {"xml": xml, "xsd": xsd})["isError"]

    label = "Validating against 10,000 optional elements, over 1,000"
    return Contest(label, work(10_000), work(1_000), lambda large, small: large and small)


def _contests() -> Iterator[tuple[Contest, float]]:
    yield _unique_constraints(1_000), 2
    yield _unique_constraints(10), 2
    for group in ("sequence", "choice", "all"):
        yield _model_growth(group), 12
    yield _optional_growth(), 12


def main() -> None:
    print(report.machine())
    lines = (report.contest_line(*each, seconds=2) for each in _contests())
    report.table(report.CONTEST_HEADINGS, lines)


if __name__ == "__main__":
    main()
