"""Which version reads an expression, what its errors say, and the limits on it."""

import random

import pytest

from oxml_mcp.document import parse
from oxml_mcp.document.nodes import string_value
from oxml_mcp.errors import ArgumentError, ExpressionError, LimitError
from oxml_mcp.limits import EXPRESSION_BYTES, EXPRESSION_DEPTH, NATIVE
from oxml_mcp.xpath import StaticContext, UnboundPrefixError, XPath
from tests.xpath.asking import results

DOCUMENT = parse("<a><a>1</a></a>", NATIVE)


def compile_xpath(expression, namespaces=None, version="auto"):
    return XPath(expression, StaticContext(namespaces or {}, version))


def values(expression, version="1.0"):
    items = results(expression, DOCUMENT, version=version)
    return [item if isinstance(item, str) else string_value(item) for item in items]


@pytest.mark.parametrize(
    "expression", ["1=1=1", "//for/if", "a - -b", "string(//a)", "'1' + 1", "return * to", "1e3"]
)
def test_auto_reads_10_as_10(expression):
    assert compile_xpath(expression).version == "1.0"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("count('a')", "1"),
        ("sum(2)", "2"),
        ("(3)[1]", "3"),
        ("round(1.26, 1)", "1.3"),
        ("/a/a/string()", "1"),
        ("//a[.[not(*)]]", "1"),
        ("'it''s'", "it's"),
        ("+1", "1"),
        ("xs:integer('7')", "7"),
    ],
)
def test_auto_reads_what_10_refuses_as_31(expression, expected):
    assert compile_xpath(expression).version == "3.1"
    assert values(expression, "auto") == [expected]
    with pytest.raises(ExpressionError):
        compile_xpath(expression, version="1.0")


@pytest.mark.parametrize(
    ("expression", "column", "mention"),
    [
        ("", 1, "the expression ends"),
        ("//[", 3, "expected a name, but found `[`"),
        ("//a[@n", 7, "expected `]`"),
        ("//a]", 4, "expected an operator"),
        ("//a[1](", 7, "found `(`"),
        ("concat(a b)", 10, "`,` or `)`"),
        ("concat(a,)", 10, "found `)`"),
        ("a = 'x", 5, "not closed"),
        ("a = “x”", 5, "straight quotes"),
        ("a &gt; 1", 3, "XML escapes"),
        ("$x", 1, "variables"),
        ("cont(a)", 1, "count()"),
        ("max(a)", 1, "xpath_version"),
        ("substring(a)", 1, "substring(string, number, number?) cannot take 1 argument"),
        ("count(1)", 7, "count() needs nodes"),
        ("a | 'b'", 5, "this is a string"),
        ("true()/a", 1, "this is a boolean"),
        ("a/name()", 3, "step"),
        ("child::child::a", 13, "found `::`"),
        ("text(1)", 6, "expected `)`"),
        ("a =\xa0b", 4, "a no-break space (U+00A0)"),
        ("chld::a", 1, "`child`"),
        ("/ /a", 3, "between the slashes"),
        ("/[1]", 2, "found `[`"),
        ("..[1]", 3, "parent::node()"),
        ("a[\n  p:b]", 3, "prefix `p`"),
        ("a\x00", 2, "U+0000"),
        ("'\ud800'", 2, "U+D800"),
    ],
)
def test_errors_in_10(expression, column, mention):
    with pytest.raises(ExpressionError) as caught:
        compile_xpath(expression, version="1.0")
    assert caught.value.column == column
    assert mention in str(caught.value)
    assert str(caught.value).endswith("\n" + " " * (column + 1) + "^")


def test_when_both_versions_fail_the_error_is_at_the_real_mistake():
    with pytest.raises(ExpressionError) as caught:
        compile_xpath("for $x in //a return nosuch($x)")
    assert caught.value.column == 22
    with pytest.raises(ExpressionError, match="straight quotes"):
        compile_xpath("//a[@b = “c”]")


def test_auto_does_not_lend_the_prefixes_of_31_to_a_10_expression():
    with pytest.raises(UnboundPrefixError):
        compile_xpath("//map:entry")


def test_any_text_compiles_or_is_an_expression_error():
    rng = random.Random(0)
    pieces = [*"/()[]@.,*|-+=<$:' a1", "//", "::", "..", "or", "child", "text", "count", "p:"]
    compiled = 0
    for _ in range(5000):
        try:
            values("".join(rng.choices(pieces, k=rng.randint(1, 7))))
        except ExpressionError:
            continue
        compiled += 1
    assert compiled > 100


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("(", ")"), ("string(", ")"), ("/a[", "]"), ("self::node()[a and ", "]"), ("--", "")],
)
def test_nesting_limit(opening, closing):
    depth = EXPRESSION_DEPTH // (2 if opening == "--" else 1)
    assert values(opening * depth + "1" + closing * depth) == ["1"]
    with pytest.raises(LimitError, match="64 deep"):
        compile_xpath(opening * (depth + 1) + "1" + closing * (depth + 1))


@pytest.mark.parametrize(
    "expression", ["1" + "=1" * 2000, "a[0 or 1 and 1 = 1 < 2 + 1 * -a | ./" * 64 + "a" + "]" * 64]
)
def test_operators_that_nest_too_deeply_are_refused(expression):
    with pytest.raises(LimitError, match="64 deep"):
        values(expression)


@pytest.mark.parametrize(
    ("first", "link", "expected"),
    [
        ("a=1", " or a=2", "true"),
        ("0", "+1", "2000"),
        ("a", "/a/..", "1"),
        ("a", "|a", "1"),
        ("a", "[a][1]", "1"),
    ],
)
def test_long_chains(first, link, expected):
    assert values(first + link * 2000) == [expected]


def test_size_limit_counts_bytes():
    fitting = "'" + "é" * (EXPRESSION_BYTES // 2 - 1) + "'"
    assert values(fitting) == [fitting[1:-1]]
    with pytest.raises(LimitError, match="16 KiB"):
        compile_xpath(fitting + " ")


@pytest.mark.parametrize(
    "namespaces", [{"urn:a": "a"}, {"a": ""}, {"xml": "urn:a"}, {"a": "\x00"}, {"a b": "urn:a"}]
)
def test_bad_bindings(namespaces):
    with pytest.raises(ArgumentError, match="`namespaces`"):
        compile_xpath("a", namespaces)
