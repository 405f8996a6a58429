"""Runs the W3C cases through `call_tool` and holds the failures to a list that may only shrink.

    python -m tests.conformance.runner FOLDER [--suite NAME] [--match REGEX] [--jobs N]

FOLDER holds a SUITE.jsonl.gz for each suite, as make_cases.py writes them.
"""

import argparse
import gzip
import json
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from oxml_mcp.tools import call_tool
from oxml_mcp.tools.dispatch import INTERNAL_FAULT
from tests.conformance import judge, judge_output

KNOWN_FAILURES = Path(__file__).parent / "known_failures"


def _xmlconf(case):
    result = call_tool("xml_check", {"xml": case["xml"]})
    verdict = result.get("structuredContent", {}).get("well_formed")
    return verdict is not None and judge.xmlconf_ok(case, not verdict), result


def _xsd(case):
    arguments = {key: case.get(key) for key in ("xml", "xsd", "schemas")}
    result = call_tool("xml_validate", {**arguments, "xsd_version": case["version"]})
    return judge.xsd_ok(case, result.get("structuredContent", {}).get("valid")), result


def _dtd(case):
    arguments = {"xml": case["xml"], "schemas": case["schemas"], "dtd": True}
    result = call_tool("xml_validate", arguments)
    return result.get("structuredContent", {}).get("valid") == case["valid"], result


def _relaxng(case):
    """`valid` is null where the schema is incorrect."""
    result = call_tool("xml_validate", {key: case[key] for key in ("xml", "relaxng", "schemas")})
    return result.get("structuredContent", {}).get("valid") == case["valid"], result


def _qt3(case, version="3.1"):
    arguments = {
        "xml": case["xml"] or "<empty/>",
        "xpath": case["xpath"],
        "namespaces": case["namespaces"],
        "xpath_version": version,
    }
    values, offset = [], 0
    while offset is not None:
        result = call_tool("xml_query", {**arguments, "offset": offset, "max_characters": 2**20})
        if result["isError"]:
            return judge.qt3_ok(case, None), result
        values += result["structuredContent"]["values"]
        offset = result["structuredContent"].get("next_offset")
    return judge.qt3_ok(case, values), result


def _xslt(case):
    arguments = {key: value for key, value in case.items() if key not in ("id", "expect")}
    result = call_tool("xml_transform", arguments)
    return judge_output.output_ok(case, result.get("structuredContent", {}).get("output")), result


def _xquery(case):
    arguments = {"xml": case["xml"], "xpath": case["xpath"], "max_characters": 2**20}
    result = call_tool("xml_query", arguments | {"xpath_version": "xquery", "output": "serialized"})
    output = None if result["isError"] else result["structuredContent"]["values"][0]
    return judge_output.output_ok(case, output), result


SUITES = {
    "xslt": _xslt,
    "xmlconf": _xmlconf,
    "xsd": _xsd,
    "qt3": _qt3,
    "flwor": partial(_qt3, version="3.1+flwor"),
    "xquery": _xquery,
    "dtd": _dtd,
    "relaxng": _relaxng,
}


def load_suite(folder, suite):
    with gzip.open(folder / f"{suite}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def known_failures(suite):
    """Each line is a case's id, a tab, and why the case fails."""
    lines = (KNOWN_FAILURES / f"{suite}.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines if line)


def failure_of(suite, case):
    """The tool's answer if it fails the case, else None. A fault of ours never passes."""
    passed, result = SUITES[suite](case)
    text = result["content"][0]["text"]
    return None if passed and text != INTERNAL_FAULT else text


def surprises(suite, cases, failures):
    """A line for each failure that is not listed, and each listed case that passes."""
    known = known_failures(suite)
    for case, failure in zip(cases, failures, strict=True):
        if failure is not None and case["id"] not in known:
            asked = {key: case[key] for key in ("xpath", "expect", "valid") if key in case}
            yield f"FAILS {case['id']}: {str(asked)[:400]} gave {failure[:300]!r}"
        elif failure is None and case["id"] in known:
            yield f"PASSES {case['id']}: take it off the list of known failures"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suite", choices=SUITES, action="append")
    parser.add_argument("--match", default="", help="only cases whose id matches this expression")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    status = 0
    for suite in options.suite or SUITES:
        cases = [c for c in load_suite(options.folder, suite) if re.search(options.match, c["id"])]
        with ProcessPoolExecutor(options.jobs) as pool:
            run = partial(failure_of, suite)
            failures = list(pool.map(run, cases, chunksize=50))
        for line in surprises(suite, cases, failures):
            print(line)
            status = 1
        passed = failures.count(None)
        print(f"{suite}: {passed} of {len(cases)} pass ({passed / max(len(cases), 1):.2%})")
    return status


if __name__ == "__main__":
    sys.exit(main())
