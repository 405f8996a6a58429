"""Runs the published invoices and the Schematron conformance cases through `call_tool`.

python -m tests.validation.schematron.corpus [FOLDER]
"""

import gzip
import json
import sys
from pathlib import Path

import pytest

from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool
from oxml_mcp.tools.dispatch import INTERNAL_FAULT
from tests.outside_data import DATA

SCHEMATRON = DATA / "schematron"
EN16931 = "rules/en16931-ubl/EN16931-UBL-validation.sch"
PEPPOL = "rules/peppol-ubl/PEPPOL-EN16931-UBL.sch"

needs_schematron = pytest.mark.skipif(
    not SCHEMATRON.is_dir(), reason="no schematron/ folder in OXML_TEST_DATA"
)

_HIDING = "A pattern's variable may hide the schema's, as the case let-scope-pattern-01 requires."
KNOWN_FAILURES = {
    "let-name-collision-error-05/1": _HIDING,
    "let-name-collision-error-06/1": _HIDING,
    "let-value-element-content-01/1": (
        "Expects count(html:p) = 1 in a document without that element. It never reads its variable."
    ),
    "rule-abstract-02/1": "A rule may extend one of another pattern, as HL7's C-CDA rules do.",
}


def load(name, folder=SCHEMATRON):
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def rule_files(folder=SCHEMATRON):
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.sch")}


def host_with_rules(folder=SCHEMATRON):
    return Host(documents=MemoryStore(rule_files(folder)), compiled=Lru(128 * MIB))


def rules_of(case):
    return f"rules/{case['rules'].removeprefix('rules/')}"


def fired(case, host):
    """The sorted ids of the findings, or the error's text."""
    arguments = {"xml": case["xml"], "rules": rules_of(case), "max_characters": MIB}
    result = call_tool("xml_validate", arguments, host)
    if "violations" not in result.get("structuredContent", {}):
        return result["content"][0]["text"]
    return sorted(each["id"] for each in result["structuredContent"]["violations"])


def conforms(case):
    arguments = {"xml": case["xml"], "rules": case["schema"]}
    arguments |= {name: case[name] for name in ("schemas", "phase")}
    result = call_tool("xml_validate", arguments)
    verdict = result.get("structuredContent", {}).get("valid")
    return verdict == case["valid"] and result["content"][0]["text"] != INTERNAL_FAULT


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else SCHEMATRON
    host, invoices, cases = (
        host_with_rules(folder),
        load("invoices", folder),
        load("conformance", folder),
    )
    wrong = [(case, found) for case in invoices if (found := fired(case, host)) != case["fired"]]
    for case, found in wrong:
        print(f"FAILS {case['id']}: {found}, where Saxon has {case['fired']}")
    failing = {case["id"] for case in cases if not conforms(case)}
    for name in sorted(failing ^ KNOWN_FAILURES.keys()):
        print("FAILS" if name in failing else "PASSES", name)
    print(f"invoices: {len(invoices) - len(wrong)} of {len(invoices)} fire Saxon's findings")
    print(f"conformance: {len(cases) - len(failing)} of {len(cases)} pass")
    return bool(wrong or failing ^ KNOWN_FAILURES.keys())


if __name__ == "__main__":
    sys.exit(main())
