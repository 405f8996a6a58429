"""The fast paths give what the plain tokens give."""

import itertools
import random

import pytest
from oxml_mcp.xpath.v31.tokens.operators import GeneralComparison

from oxml_mcp.document import parse
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import NATIVE
from oxml_mcp.xpath.v31 import compile_31
from tests.xpath.v1.generators import NAMESPACES, random_document
from tests.xpath.v31.generators import random_query

PAIRS = "<r>" + "".join(f'<a ref="k{n % 40}"/><b id="k{n}"/>' for n in range(60)) + "</r>"
LOOPS = [
    "for $b in //b return count(//a[@ref = $b/@id])",
    "for $k in distinct-values(//@ref) return count(//a[@ref eq $k])",
    "let $ids := //b/string(@id) return count(//a[string(@ref) = $ids])",
    "let $all := //b return for $i in (1, 2.5, 60, 61) return $all[$i]/@id",
    "for $i in (0, 2, 60, 61) return (/r/a[$i]/@ref, /r/*[last() - $i][@id]/@id, //b[$i > 2]/@id)",
    "//b[count(preceding-sibling::a) = 7 or empty(following::a)][exists(@id)]/@id",
    "//a/following::b[ends-with(@id, '7')][1]/@id",
    "//b/preceding-sibling::a[matches(@ref, '3')][2]/@ref",
    "for $x in (1, 2) return let $y := $x * 2 return //b[$y]/@id",
]


def both(expression, document, auto):
    compiled = (
        compile_31(expression, NAMESPACES, NATIVE, auto=auto, fast=fast) for fast in (True, False)
    )
    return [list(each.evaluate(document)) for each in compiled]


@pytest.mark.parametrize("auto", [False, True])
def test_random_queries(auto):
    rng = random.Random(auto)
    for _ in range(30):
        while len(xml := random_document(rng)) > 1_000:
            pass
        document = parse(xml)
        for query in [random_query(rng) for _ in range(20)]:
            fast, plain = both(query, document, auto)
            assert fast == plain, (query, xml)


@pytest.mark.parametrize("expression", LOOPS)
def test_loops_long_enough_for_an_index(expression):
    fast, plain = both(expression, parse(PAIRS), auto=True)
    assert fast == plain != []


KEYS = {
    "text": "(1 to 12) ! string(.)",
    "untyped": "(5 to 16) ! xs:untypedAtomic(.)",
    "integers": "((3 to 14) ! xs:int(.), 9007199254740993)",
    "decimals": "((1 to 12) ! (. div 2), 0.1, 0)",
    "doubles": "((1 to 12) ! (. div 2e0), 0.1e0, -0e0, number('x'), 9007199254740992e0)",
    "floats": "((1 to 12) ! xs:float(.), xs:float(0.1))",
    "booleans": "(1 to 12) ! (. > 20)",
    "mixed": "(1 to 12, 13e0, 'a')",
}
JOINS = [
    "$k = $keys",
    "count($keys[. = $k])",
    "count($keys[$k eq .])",
    "some $key in $keys satisfies $key = ($k, $k)",
    "some $key in $keys satisfies $k eq $key",
    "some $key in $keys satisfies ($key, $key) eq $k",
    "some $key in $keys satisfies xs:integer($key) = $k",
    "every $key in $keys satisfies $key = $k",
]


def outcome(expression, *, fast):
    try:
        compiled = compile_31(expression, {}, NATIVE, auto=False, fast=fast)
        return list(compiled.evaluate(parse("<r/>")))
    except OxmlError as error:
        return str(error)


@pytest.mark.parametrize("join", JOINS)
def test_joins_between_values_of_each_type(join):
    for keys, sought in itertools.product([*KEYS.values(), "1 to 12"], repeat=2):
        query = f"let $keys := {keys} return for $k in {sought} return {join}"
        assert outcome(query, fast=True) == outcome(query, fast=False), query


@pytest.mark.parametrize(
    "expression",
    [
        LOOPS[0],
        "for $n in 1 to 60 return //b[number(substring(@id, 2)) = $n * 1e0]",
        "//a[xs:integer(substring(@ref, 2)) = //b/xs:integer(substring(@id, 2))]",
        "//a[some $b in //b satisfies $b/@id = @ref]",
    ],
)
def test_a_join_does_not_compare_every_pair(monkeypatch, expression):
    comparisons, holds = [], GeneralComparison.holds

    def counted(*given):
        comparisons.append(given)
        return holds(*given)

    monkeypatch.setattr(GeneralComparison, "holds", counted)
    compile_31(expression, {}, NATIVE, auto=True).evaluate(parse(PAIRS))
    assert 0 < sum(len(lefts) * len(rights) for _, lefts, rights in comparisons) <= 60
