"""The fast paths give the plain compiler's results, and do no more work than they must."""

import gc
import weakref

import pytest

from oxml_mcp.document import parse
from oxml_mcp.document.nodes import string_value
from oxml_mcp.errors import ExpressionError
from oxml_mcp.limits import NATIVE
from oxml_mcp.xpath import DynamicContext, XPath
from oxml_mcp.xpath.axes import AXES
from oxml_mcp.xpath.fast import comparisons, texts
from oxml_mcp.xpath.syntax import RANGE_AXES
from tests.xpath.asking import count_calls, results
from tests.xpath.random_xpath1 import COMPARISONS, DATES, NAMESPACES, TEXTS, random_cases

WIDE_DOCUMENT = (
    '<!--c--><r xmlns:p="urn:p" n="1">t'
    + "".join(f'<a n="{n % 3}">{n}<b/></a>{"x" * (n % 2)}<?a?>' for n in range(17))
    + '<a p:n="2"><a><b n="1">1</b>y</a><b>2</b><!--c--></a></r><?t?>'
)


def assert_agree(document, expression, *, auto=False):
    version = "auto" if auto else "1.0"
    plain, fast = (
        results(expression, document, NAMESPACES, version, fast=on) for on in (False, True)
    )
    assert fast == plain, f"{expression} on {document.text}"


def test_random_expressions():
    for text, expressions in random_cases(80, portable=False):
        document = parse(text, NATIVE)
        for index, expression in enumerate(expressions):
            try:
                assert_agree(document, expression, auto=index % 2 == 0)
            except ExpressionError as error:  # "auto" refuses to compare `2 ab` with 2
                assert "no certain order" in str(error)


@pytest.mark.parametrize("axis", AXES)
def test_each_axis_from_each_kind_of_node(axis):
    document = parse(WIDE_DOCUMENT, NATIVE)
    for start in ("//a", "(/ | //node() | //@* | /r/namespace::*)"):
        for test in ("b", "*", "node()", "text()"):
            for predicate in ("", "[2]", "[@n][last()]"):
                assert_agree(document, f"{start}/{axis}::{test}{predicate}")
            assert_agree(document, f"{start}[{axis}::{test}]")


@pytest.mark.parametrize("axis", sorted(RANGE_AXES))
def test_counts_and_joins_along_an_axis(axis):
    document, everything = parse(WIDE_DOCUMENT, NATIVE), "(/ | //node() | //@*)"
    for step in (f"{axis}::{test}" for test in ("a", "*", "node()", "text()")):
        assert_agree(document, f"{everything}/{step}[last()]")
        for remainder in range(3):
            assert_agree(document, f"{everything}[count({step}) mod 3 = {remainder}]")
        for join in (f". = {step}", f"{step}/@n = @n", f"string(@n) = {step}[b]//text()"):
            assert_agree(document, f"{everything}[{join}]")


@pytest.mark.parametrize("owners", ["/", "//", "//a/", "//text()/", "//@n/", "(//b | /r)//", ""])
def test_counting_attributes(owners):
    document = parse(WIDE_DOCUMENT, NATIVE)
    assert_agree(document, f"count({owners}@*)")
    assert_agree(document, f"//node()[count({owners}@*) = 1]")
    assert_agree(document, f"count({owners}@*[1])")


def test_the_first_of_each_value_is_found_without_comparing_every_pair(monkeypatch):
    read = count_calls(monkeypatch, texts, "string_values")
    found = results("//a[not(b = preceding::a/b/text())]", parse(RECORDS, NATIVE))
    assert len(found) == 200 and 0 < sum(len(nodes) for (nodes,) in read) < 4 * 200


@pytest.mark.parametrize("auto", [False, True])
@pytest.mark.parametrize("symbol", sorted(set(COMPARISONS)))
def test_each_comparison(symbol, auto):
    items = "".join(f'<a n="{text}">{text}</a>' for text in [*TEXTS, *DATES, ""] * 2)
    document = parse(f"<r>{items}<b>2</b><b>2023-12-31</b><b>x</b></r>", NATIVE)
    others = [
        "//b",
        "//a",
        "//a[. > 0]",
        "//a[starts-with(., 20)]",
        "true()",
        "'2.1.0'",
        "'2024'",
        "../b[1]",
        "//none",
        "2",
        "0 div 0",
        "'2'",
        "'ab'",
        "'2024-01-01'",
        "../*[5]",
    ]
    for one in (".", "@n", "text()", "string(@n)", "number()", "following-sibling::*[1]"):
        for other in others:
            assert_agree(document, f"//a[{one} {symbol} {other}]", auto=auto)
            assert_agree(document, f"//a[{other} {symbol} {one}]", auto=auto)


@pytest.mark.parametrize("uri", ["*", "a/b[1]", "{x", "a b"])
def test_names_that_element_tree_would_take_for_paths(uri):
    document = parse(f'<r xmlns:p="{uri}"><p:a>1</p:a><a>2</a><p:a.b>3</p:a.b></r>', NATIVE)
    found = results("/r[p:a = 1][p:a.b]/p:a", document, {"p": uri})
    assert list(map(string_value, found)) == ["1"]


RECORDS = "<r>" + "".join(f'<a id="{n}"><b>{n}</b><c/></a>' for n in range(200)) + "</r>"


@pytest.mark.parametrize(
    "expression",
    ["//a[b > 5]/@id", "count(//b)", "//a/*[1]", "//b[1]", "//b | //c", "//a//b/text()"],
)
def test_common_queries_build_no_index_of_all_nodes(expression):
    document = parse(RECORDS, NATIVE)
    assert results(expression, document)
    assert not {"order", "parents", "tree_nodes"} & vars(document).keys()


@pytest.mark.parametrize(
    ("expression", "most"),
    [
        ("(//a[b > 5])[1]", 7),
        ("boolean(//a[b > 5]/c)", 7),
        ("string(/r/a[b > 5])", 7),
        ("//a[@id = count(//a[b > 5])]", 400),
        ("//a[../a[b > 5]/c and @id = 1]", 400),
    ],
)
def test_comparisons_are_made_only_when_needed(monkeypatch, expression, most):
    converted = []
    monkeypatch.setattr(
        comparisons, "float", lambda text: converted.append(text) or int(text), False
    )
    assert results(expression, parse(RECORDS, NATIVE), version="1.0")
    assert 0 < len(converted) <= most


def test_a_cached_expression_keeps_no_document():
    document = parse(RECORDS, NATIVE)
    xpath = XPath("//a[@id = //b]/following-sibling::*[1]")
    xpath.evaluate(DynamicContext([document]))
    references = [weakref.ref(document), weakref.ref(document.root[3])]
    del document
    gc.collect()
    assert [reference() for reference in references] == [None, None]
