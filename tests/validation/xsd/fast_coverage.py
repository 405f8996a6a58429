"""Holds the fast check to the full validator on every W3C case, and says how much it covers.

python -m tests.validation.xsd.fast_coverage FOLDER
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from oxml_mcp.errors import OxmlError
from tests.conformance.runner import load_suite
from tests.validation.xsd.paths import Paths

DISAGREES = "the fast check and the full validator disagree"
ALONE = "valid by the fast check alone"


def judge(case):
    try:
        paths = Paths(case["xsd"], case.get("schemas"), case["version"])
        outcome = paths.outcome(case["xml"])
    except OxmlError:
        return "no verdict"
    if outcome.fast != outcome.plain:
        return DISAGREES
    if not outcome.is_valid:
        return "invalid"
    if outcome.doubted:
        return "valid, with elements left to the full validator"
    if paths.stock_accepts(case["xml"]) is False:
        right = "as the W3C says" if case["valid"] else "WRONGLY"
        return f"{ALONE}, {right}, where xmlschema alone says invalid"
    return ALONE


def main():
    with ProcessPoolExecutor() as pool:
        kinds = Counter(pool.map(judge, load_suite(Path(sys.argv[1]), "xsd"), chunksize=50))
    for kind, count in kinds.most_common():
        print(f"{count:6} {kind}")
    return any(kind == DISAGREES or "WRONGLY" in kind for kind in kinds)


if __name__ == "__main__":
    sys.exit(main())
