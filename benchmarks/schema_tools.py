"""xml_schema: inference beside lxml's parsing alone, and growth."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from lxml import etree

from benchmarks import report, timing
from benchmarks.documents import SHAPES
from benchmarks.timing import Contest
from oxml_mcp.tools import call_tool

_PARSER = etree.XMLParser(no_network=True)


def _ask(**arguments: object) -> Callable[[object], bool]:
    return lambda _: not call_tool("xml_schema", arguments)["isError"]


def _parses(xml: bytes, _: object) -> bool:
    return etree.fromstring(xml, _PARSER) is not None


def _tree_of_types(size: int) -> str:
    """Each type holds the next five, an id and a reference."""

    def definition(number: int) -> str:
        children = "".join(
            f'<xs:element name="part{it}" type="T{it}" minOccurs="0"/>'
            for it in range(5 * number + 1, min(5 * number + 6, size))
        )
        return (
            f'<xs:complexType name="T{number}"><xs:sequence>{children}</xs:sequence>'
            '<xs:attribute name="id" type="xs:ID"/><xs:attribute name="to" type="xs:IDREF"/>'
            "</xs:complexType>"
        )

    return (
        '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="r" type="T0"/>'
        f"{''.join(map(definition, range(size)))}</xs:schema>"
    )


def _contests() -> Iterator[Contest]:
    for name, shape in SHAPES.items():
        large, small = shape.document(1_000_000), shape.document(100_000)
        ours = _ask(xml=large)
        yield Contest(
            f"Infer from 1 MB of {name}, over lxml's parsing",
            ours,
            partial(_parses, large.encode()),
        )
        yield Contest("The same, over 100 KB", ours, _ask(xml=small))
    large, small = _tree_of_types(3_000), _tree_of_types(300)
    for question in ({"path": "/r"}, {"find": "part"}, {"sample": "all", "max_characters": 10**6}):
        label = f"`{next(iter(question))}` with loading, 3,000 types over 300"
        yield Contest(label, _ask(xsd=large, **question), _ask(xsd=small, **question))


def _line(contest: Contest) -> list[str]:
    outcome = timing.run(contest, 1, cpu=True)
    assert outcome.agreed, contest.label
    times = (f"{seconds * 1000:,.1f} ms" for seconds in (outcome.ours, outcome.peer))
    return [contest.label, *times, f"{outcome.ratio:.1f}"]


if __name__ == "__main__":
    print(report.machine())
    report.table(["Work", "Ours", "Other", "Ratio"], map(_line, _contests()))
