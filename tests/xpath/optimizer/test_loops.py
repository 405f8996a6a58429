"""An optimised expression gives what the plain one gives, and its loops stay linear."""

import itertools
import random
import sys

import pytest

from benchmarks.xpath_growth import FORMS_WITH_CURRENT, LINEAR_FORMS, orders
from oxml_mcp.document import parse
from oxml_mcp.errors import ExpressionError, OxmlError
from oxml_mcp.tools import call_tool
from oxml_mcp.xpath.fast import looping
from tests.xpath.asking import results
from tests.xpath.random_xpath1 import NAMESPACES, random_document
from tests.xpath.random_xpath31 import random_query
from tests.xslt.sheets import output, root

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
    "//(a[2] | b[@id = 'k7']/@id)/..",
    "for $x in (1, 2) return let $y := $x * 2 return //b[$y]/@id",
]


def both(expression, document, auto):
    version = "auto" if auto else "3.1"
    return [results(expression, document, NAMESPACES, version, fast=on) for on in (True, False)]


@pytest.mark.parametrize("auto", [False, True])
def test_random_queries(auto):
    rng = random.Random(auto)
    for _ in range(30):
        while len(xml := random_document(rng)) > 1_000:
            pass
        document = parse(xml)
        for query in [random_query(rng) for _ in range(20)]:
            try:
                fast, plain = both(query, document, auto)
            except ExpressionError as error:
                assert auto and "no certain order" in str(error)
            else:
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
    "dates": "(10 to 21) ! xs:date('2024-01-' || .)",
    "days": "(15 to 26) ! xs:untypedAtomic('2024-01-' || .)",
    "mixed": "(1 to 12, 13e0, 'a')",
}
JOINS = [
    "$k = $keys",
    "count($keys[. = $k])",
    "count($keys[$k eq .])",
    "some $key in $keys satisfies $key = ($k, $k)",
    "some $key in $keys satisfies $k eq $key",
    "some $key in $keys satisfies ($key, $key[string() = '13']) eq $k",
    "some $key in $keys satisfies xs:integer($key) = $k",
    "index-of($keys, $k)",
    "$k < $keys, $keys <= $k",
    "every $key in $keys satisfies $key = $k",
]


def outcome(expression, version, *, fast):
    try:
        return results(expression, parse("<r/>"), version=version, fast=fast)
    except OxmlError:
        return "an error"


@pytest.mark.parametrize("version", ["3.1", "auto"])
@pytest.mark.parametrize("join", JOINS)
def test_joins_between_values_of_each_type(join, version):
    answered = 0
    for keys, sought in itertools.product([*KEYS.values(), "1 to 12"], repeat=2):
        query = f"let $keys := {keys} return for $k in {sought} return ({join})"
        plain = outcome(query, version, fast=False)
        # An index may skip the pair that fails, but never changes an answer.
        assert plain in ("an error", outcome(query, version, fast=True)), query
        answered += plain != "an error"
    assert answered >= 20


def calls_made(work, *arguments):
    """A measure of work that does not depend on the machine."""
    counter = itertools.count()
    sys.setprofile(lambda *_: next(counter))
    try:
        work(*arguments)
    finally:
        sys.setprofile(None)
    return next(counter)


@pytest.fixture
def without_columns(monkeypatch):
    """Their loops are in C, where no call is counted."""
    monkeypatch.setattr(looping, "MANY", 10**9)


@pytest.mark.parametrize("expression", LINEAR_FORMS)
def test_work_grows_linearly(expression, without_columns):
    small, large = parse(orders(40)), parse(orders(320))
    fast, plain = both(expression, small, auto=True)
    assert fast == plain != []
    assert calls_made(results, expression, large) < 8 * 1.5 * calls_made(results, expression, small)


@pytest.mark.parametrize("expression", FORMS_WITH_CURRENT)
def test_work_for_each_node_grows_linearly(expression, without_columns):
    shown = f"string-join(({expression}) ! string(.), ',')"
    stylesheet = root(
        '<xsl:for-each select="//o"><xsl:variable name="id" select="string(@id)"/>'
        f'<xsl:value-of select="{shown}"/>;</xsl:for-each>'
    )
    query = (
        f"for $o in //o let $id := string($o/@id) return $o ! {shown.replace('current()', '$o')}"
    )
    plain = results(query, parse(orders(40)), version="3.1+flwor", fast=False)
    assert output(stylesheet, orders(40)).split(";") == [*plain, ""]
    compiling, small, large = (calls_made(output, stylesheet, orders(n)) for n in (1, 40, 320))
    assert large - compiling < 8 * 1.5 * (small - compiling)


@pytest.mark.parametrize("test", ["count(../o[@id = $id]) = 1", "not(preceding::o[@id = $id])"])
def test_a_rule_with_a_variable_grows_linearly(test, without_columns):
    rules = (
        '<schema xmlns="http://purl.oclc.org/dsdl/schematron"><pattern><rule context="o">'
        f'<let name="id" value="@id"/><assert test="{test}">x</assert></rule></pattern></schema>'
    )

    def validate(count):
        result = call_tool("xml_validate", {"xml": orders(count), "rules": rules})
        assert result["structuredContent"]["valid"]

    validate(1)
    compiling, small, large = (calls_made(validate, count) for count in (1, 40, 320))
    assert large - compiling < 8 * 1.5 * (small - compiling)
