"""Has libxml2 judge both kinds of sample for each XSD 1.0 schema of the W3C suite.

    python -m tests.conformance.samples FOLDER [--match REGEX] [--jobs N]

A schema counts if both sides load it and it declares an element that is not abstract.
"""

import argparse
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from lxml import etree

from oxml_mcp.tools import call_tool
from tests.conformance.runner import load_suite, surprises

UNUSABLE = "unusable"
#: Begins the failure of a sample that we call valid.
REJECTED = "libxml2 rejects"


class _Supplied(etree.Resolver):
    """Keeps libxml2 from looking anywhere else."""

    def __init__(self, schemas):
        self._schemas = {Path(name).name: text for name, text in schemas.items()}

    def resolve(self, url, public_id, context):
        text = self._schemas.get(Path(url).name, "")
        return self.resolve_string(_undeclared(text).encode(), context, base_url=url)


def _undeclared(text):
    """The text is already decoded, so its encoding label must go."""
    return re.sub(r"\A\ufeff?(<\?xml\s.*?\?>)?", "", text, flags=re.DOTALL)


def libxml2_schema(xsd, schemas=None):
    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(_Supplied(schemas or {}))
    return etree.XMLSchema(etree.fromstring(_undeclared(xsd), parser))


def distinct_schemas(folder):
    """The first case of each."""
    cases = [case for case in load_suite(folder, "xsd") if case["version"] == "1.0"]
    by_text = {(case["xsd"], str(case.get("schemas"))): case for case in reversed(cases)}
    return list(by_text.values())[::-1]


def failure_of(case):
    """None if libxml2 accepts both samples, and we call both valid."""
    arguments = {"xsd": case["xsd"], "schemas": case.get("schemas")}
    try:
        oracle = libxml2_schema(**arguments)
    except (etree.XMLSchemaParseError, etree.XMLSyntaxError):
        return UNUSABLE
    if not call_tool("xml_schema", arguments).get("structuredContent", {}).get("elements"):
        return UNUSABLE
    for kind in ("required", "all"):
        result = call_tool("xml_schema", {**arguments, "sample": kind})
        sample = result.get("structuredContent", {})
        if not sample.get("valid"):
            return result["content"][0]["text"]
        if not oracle.validate(etree.fromstring(sample["xml"])):
            return f"{REJECTED} {kind}: {oracle.error_log[0].message}\n{sample['xml']}"
    return None


def usable(cases, failures):
    pairs = [pair for pair in zip(cases, failures, strict=True) if pair[1] != UNUSABLE]
    return [{"id": case["id"]} for case, _ in pairs], [failure for _, failure in pairs]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--match", default="", help="only cases whose id matches this expression")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    every = [it for it in distinct_schemas(options.folder) if re.search(options.match, it["id"])]
    with ProcessPoolExecutor(options.jobs) as pool:
        cases, failures = usable(every, pool.map(failure_of, every, chunksize=50))
    lines = list(surprises("samples", cases, failures))
    passed, rejected = failures.count(None), sum(REJECTED in (it or "") for it in failures)
    print(*lines, sep="\n")
    print(
        f"samples: {passed} of {len(cases)} usable schemas pass ({passed / len(cases):.2%}), "
        f"out of {len(every)}. {REJECTED} {rejected} that we call valid."
    )
    return bool(lines)


if __name__ == "__main__":
    sys.exit(main())
