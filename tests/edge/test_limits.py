"""Runaway work gets a clear error and the next call is right. Honest work at the limits fits."""

import pytest

from oxml_mcp.limits import MIB
from tests.edge.honest_work import assert_native_result, deep_calls
from tests.servers import RUNAWAY


def query(xpath, xml="<a/>"):
    return {"xml": xml, "xpath": xpath}


RUNAWAYS = {
    "endless loop": (
        query("some $a in 1 to 100000, $b in 1 to 100000 satisfies $a + $b = 0"),
        "work limit",
    ),
    "regular expression": (RUNAWAY, "work limit"),
    "long work inside C": (
        query(
            "count(//b[contains(/a/@long, name())])", f"<a long='{'a' * MIB}'>{'<b/>' * 99_999}</a>"
        ),
        "work limit",
    ),
    "recursion": (query("let $f := function($f) { $f($f) + 1 } return $f($f)"), "too deep"),
    "range": (query("count(1 to 3000000000)"), "1,000,000"),
    "number": (query("fold-left(1 to 99, 7, function($n, $_) { $n * $n })"), "10,000 digits"),
    "heap": (
        query("count(for $n in 1 to 999999 return map { $n: string($n) })"),
        "memory limit",
    ),
    "document": (query("/a", f"<a>{' ' * 2 * MIB}</a>"), "2 MiB"),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway(worker, name):
    arguments, limit = RUNAWAYS[name]
    result = worker.call("xml_query", **arguments)
    assert result["isError"]
    assert limit in result["content"][0]["text"]
    assert_native_result(worker, "xml_query", query("sum(for $n in 1 to 4 return $n * $n)"))


@pytest.mark.parametrize("name", deep_calls())
def test_the_deepest_honest_work(worker, name):
    assert_native_result(worker, *deep_calls()[name])
