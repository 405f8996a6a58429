"""Building XML from 1 MB of records beside Saxon, growth, and the memory of temporary trees."""

from __future__ import annotations

import random
import subprocess
import sys
from collections.abc import Iterator

from lxml import etree
from saxonche import PySaxonProcessor

from benchmarks import report
from benchmarks.timing import Contest
from oxml_mcp.api import parse

_RECORDS_PER_MB = 8_500
_QUERIES = {
    "New records": "<r>{for $o in //order return <row id='{$o/@id}' for='{$o/@c}'>"
    "<item>{string($o/name)}</item><count>{$o/qty * 2}</count><text>{$o/note/text()}</text>"
    "<unit-price>{data($o/price)}</unit-price></row>}</r>",
    "A copy of each": "<r>{//order}</r>",
    "Regrouped": "<r>{for $o in //order group by $c := $o/@c order by $c "
    "return <g c='{$c}' n='{count($o)}'>{$o}</g>}</r>",
    "Renamed by a recursive function": "declare function local:f($n) { typeswitch ($n) "
    "case element() return element {upper-case(name($n))} {$n/@*, $n/node() ! local:f(.)} "
    "default return $n }; local:f(/*)",
}
_PEAK = """
import sys
from oxml_mcp.api import parse
parse("<r/>").query(f"(1 to {sys.argv[1]})[string(<a n='{{.}}'><b>{{.}}</b></a>) = '0']")
print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
"""


def _records(count: int) -> str:
    pick = random.Random(1).randrange
    orders = (
        f'<order id="{n}" c="c{pick(50)}"><name>Item &amp; {n}</name><qty>{pick(9)}</qty>'
        f"<price>{pick(999)}.50</price><note>some text here</note></order>"
        for n in range(count)
    )
    return f"<orders>{''.join(orders)}</orders>"


def _ours(xml: str, query: str) -> str:
    return parse(xml).query(query, output="serialized").values[0]


def _contests() -> Iterator[tuple[Contest, int]]:
    """Each side parses the text, compiles the query, runs it and writes the result."""
    saxon = PySaxonProcessor(license=False)
    small, xml = _records(_RECORDS_PER_MB // 10), _records(_RECORDS_PER_MB)

    def saxons(query: str) -> str:
        processor = saxon.new_xquery_processor()
        processor.set_property("!indent", "no")
        processor.set_context(xdm_item=saxon.parse_xml(xml_text=xml))
        return processor.run_query_to_string(query_text=query)

    def agree(*outputs: str) -> bool:
        return len({etree.tostring(etree.fromstring(each.encode())) for each in outputs}) == 1

    for label, query in _QUERIES.items():

        def ours(query: str) -> str:
            return _ours(xml, query)

        yield Contest(f"{label}, over Saxon", ours, saxons, agree, query.strip), 3
        yield (
            Contest(
                f"{label}, 1 MB over 100 KB",
                *(ours, lambda query: _ours(small, query)),
                *(lambda large, other: len(large) > 9 * len(other), query.strip),
            ),
            12,
        )


def main() -> None:
    print(report.machine())
    rows = [report.contest_line(*each, seconds=3) for each in _contests()]
    many, few = (
        int(subprocess.check_output([sys.executable, "-c", _PEAK, str(trees)])) / 1024
        for trees in (1_000_000, 10_000)
    )
    peaks = f"{many:.1f} MB", f"{few:.1f} MB", f"{many / few:.2f}", "1.1"
    label = "Peak memory, a million temporary trees over 10,000"
    rows.append([label, *peaks, report.verdict(many <= 1.1 * few)])
    report.table(report.CONTEST_HEADINGS, rows)


if __name__ == "__main__":
    main()
