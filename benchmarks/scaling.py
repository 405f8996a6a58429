"""What ten times the input costs in processor time and in peak memory, tool by tool.

Every call parses its document and produces its whole result, unpaged.
"""

from __future__ import annotations

import argparse
import gc
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

from benchmarks import report, samples
from benchmarks.documents import SHAPES
from benchmarks.work import WORKS, arguments_of, tool_of
from benchmarks.xpath_growth import LINEAR_FORMS, orders
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.limits import UNPAGED
from oxml_mcp.tools import Host, call_tool

_MOST_GROWTH = 12
_SECONDS_PER_CASE = 1.5
_INTEGERS = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="r">
<xs:complexType><xs:sequence><xs:element name="n" type="xs:int" maxOccurs="unbounded"/>
</xs:sequence></xs:complexType></xs:element></xs:schema>"""

Json = dict[str, Any]


@dataclass(frozen=True)
class Case:
    label: str
    tool: str
    #: The call at a size: kilobytes of a shape, or a number of elements.
    arguments: Callable[[int], Json]
    #: The smaller of the two sizes.
    size: int
    #: A field of the result that must grow with the input, to show that the work was done.
    counted: str | None = None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="only cases whose label contains this text")
    parser.add_argument("--scale", type=float, default=1, help="scales both sizes")
    options = parser.parse_args()
    cases = (case for case in _cases() if options.match in case.label)
    report.table(
        ["Work", "Larger input", "Time", "Memory", f"At most {_MOST_GROWTH}"],
        (_measure(case, int(case.size * options.scale)) for case in cases),
    )


def _cases() -> Iterator[Case]:
    for shape in SHAPES:
        for work in WORKS:
            yield Case(f"{work}, {shape}", tool_of(work), partial(_shape_call, work, shape), 200)
    for xpath, output in (
        ("//a[@ref = //b/@id]", "text"),
        ("//node()/following-sibling::*[1]", "text"),
        ("//node()/preceding::b[1]", "text"),
        ("/r/*", "path"),
    ):
        arguments = partial(_siblings_call, xpath, output)
        yield Case(f"`{xpath}` as {output}", "xml_query", arguments, 10_000, "count")
    for xpath in LINEAR_FORMS:
        yield Case(f"`{xpath}`", "xml_query", partial(_orders_call, xpath), 2_000)
    yield Case("paths in as many namespaces", "xml_query", _namespaces_call, 1_000, "count")
    yield Case("every element a violation", "xml_validate", _violations, 10_000, "violation_count")


def _shape_call(work: str, shape: str, kilobytes: int) -> Json:
    return arguments_of(work, samples.generated(shape, f"{kilobytes}KB"))


def _siblings_call(xpath: str, output: str, elements: int) -> Json:
    pairs = "".join(f'<a ref="k{2 * n}"/><b id="k{n}"/>' for n in range(elements // 2))
    return {"xml": f"<r>{pairs}</r>", "xpath": xpath, "output": output}


def _orders_call(xpath: str, count: int) -> Json:
    return {"xml": orders(count), "xpath": xpath}


def _namespaces_call(count: int) -> Json:
    elements = "".join(f'<a xmlns="urn:{n}"/>' for n in range(count))
    return {"xml": f"<r>{elements}</r>", "xpath": "/r/*", "output": "path"}


def _violations(elements: int) -> Json:
    wrong = "".join(f"<n>x{n}</n>\n" for n in range(elements))
    return {"xml": f"<r>{wrong}</r>", "xsd": _INTEGERS}


def _measure(case: Case, size: int) -> list[str]:
    trees = DocumentCache(0)

    def call(arguments: Json) -> None:
        result = call_tool(case.tool, arguments, Host(UNPAGED, trees=trees))
        if case.counted:
            assert result["structuredContent"][case.counted] >= size // 5, case.label
        else:
            assert not result["isError"], result["content"][0]["text"]
        trees.clear()

    small, large = partial(call, case.arguments(size)), partial(call, case.arguments(10 * size))
    small()
    deadline = time.process_time() + _SECONDS_PER_CASE
    rounds = []
    while not rounds or time.process_time() < deadline:
        rounds.append((median(_seconds(small) for _ in range(3)), _seconds(large)))
    time_growth = median(longer / shorter for shorter, longer in rounds)
    peak = _peak_bytes(large)
    memory_growth = peak / _peak_bytes(small)
    return [
        case.label,
        f"{median(longer for _, longer in rounds) * 1000:,.0f} ms, {peak / 1e6:,.0f} MB",
        f"×{time_growth:.1f}",
        f"×{memory_growth:.1f}",
        report.verdict(max(time_growth, memory_growth) <= _MOST_GROWTH),
    ]


def _seconds(work: Callable[[], None]) -> float:
    gc.collect()
    before = time.process_time()
    work()
    return time.process_time() - before


def _peak_bytes(work: Callable[[], None]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


if __name__ == "__main__":
    main()
