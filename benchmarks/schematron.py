"""EN 16931 beside Saxon, which is given a ready-made stylesheet, and growth with the invoice."""

from __future__ import annotations

import argparse
import re
from itertools import count, product
from pathlib import Path

from lxml import etree, isoschematron
from saxonche import PySaxonProcessor

from benchmarks import report
from benchmarks.timing import Contest
from oxml_mcp.document import parse
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.store import MemoryStore
from oxml_mcp.validation.schematron import Rules
from tests.outside_data import REAL
from tests.validation.schematron.corpus import EN16931, PEPPOL, SCHEMATRON, rule_files

_SCH = "{http://purl.oclc.org/dsdl/schematron}"
_PARAMETER = re.compile(r"\$([\w-]+)")
_LINES = re.compile(r"<cac:InvoiceLine>.*</cac:InvoiceLine>", re.DOTALL)
_FINDING = re.compile(r'<svrl:(?:failed-assert|successful-report)\s[^>]*?\bid="([^"]*)"')


def _compiled_by_the_iso_stylesheets() -> str:
    """Those that come with lxml write XSLT 1.0, but copy each expression as it is."""
    rules = isoschematron.iso_dsdl_include(etree.parse(SCHEMATRON / EN16931))
    rules.getroot().set("queryBinding", "xslt")
    # Their own expansion of abstract patterns takes many minutes for this many parameters.
    for instance in rules.findall(f"{_SCH}pattern[@is-a]"):
        values = {
            each.get("name").strip(): each.get("value") for each in instance.iter(_SCH + "param")
        }
        template = rules.find(f"{_SCH}pattern[@id='{instance.attrib.pop('is-a')}']")
        instance[:] = template[:]
        template.getparent().remove(template)
        for element, name in product(instance.iter(_SCH + "*"), ("context", "test")):
            if name in element.attrib:
                text = _PARAMETER.sub(
                    lambda each, values=values: values.get(each[1], each[0]), element.get(name)
                )
                element.set(name, text)
    stylesheet = isoschematron.iso_svrl_for_xslt1(rules)
    stylesheet.getroot().set("version", "2.0")
    return etree.tostring(stylesheet, encoding="unicode")


def _load(name: str) -> Rules:
    store = MemoryStore(rule_files())
    return Rules(File(name, store.text(name), listed=True), resolver=Resolver({}, store))


def _ids(rules: Rules, xml: str) -> list[str]:
    return sorted(each.id or "" for each in rules.validate(parse(xml)).violations)


def _growth(label: str, rules: Rules, invoice: str) -> Contest:
    small, large = (_LINES.sub(lambda lines, n=n: lines[0] * n, invoice) for n in (20, 200))
    return Contest(
        f"{label}, 1,000 lines over 100",
        lambda _: _ids(rules, large),
        lambda _: _ids(rules, small),
        lambda ours, other: set(ours) == set(other),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stylesheet", type=Path, help="the XSLT that is published with the rules")
    path = parser.parse_args().stylesheet
    if not (SCHEMATRON.is_dir() and REAL.is_dir()):
        print("This needs schematron/ and real/ in OXML_TEST_DATA.")
        return
    stylesheet = path.read_text("utf-8") if path else _compiled_by_the_iso_stylesheets()
    invoice, numbers = (REAL / "ubl" / "invoice.xml").read_text("utf-8"), count()
    saxon = PySaxonProcessor(license=False)

    def compile_stylesheet(_: object = None) -> object:
        return saxon.new_xslt30_processor().compile_stylesheet(
            stylesheet_text=stylesheet, encoding="utf-8"
        )

    rules, executable = _load(EN16931), compile_stylesheet()

    def saxons(xml: str) -> str:
        return executable.transform_to_string(
            xdm_node=saxon.parse_xml(xml_text=xml, encoding="utf-8")
        )

    one_invoice = Contest(
        "A 20 KB invoice, over Saxon",
        lambda xml: _ids(rules, xml),
        saxons,
        lambda ours, svrl: ours == sorted(_FINDING.findall(svrl)),
        lambda: f"{invoice}<!--{next(numbers)}-->",
    )
    contests = [
        (one_invoice, 2.5),
        (
            Contest(
                "Loading, over Saxon", lambda _: _load(EN16931), compile_stylesheet, lambda *_: True
            ),
            2,
        ),
        (_growth("EN 16931", rules, invoice), 12),
        (_growth("Peppol", _load(PEPPOL), invoice), 12),
    ]
    print(report.machine())
    lines = (report.contest_line(*each, seconds=4) for each in contests)
    report.table(report.CONTEST_HEADINGS, lines)


if __name__ == "__main__":
    main()
