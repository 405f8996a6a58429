"""A hint names what would mislead, and its expression gives the answer that was meant."""

import pytest

from oxml_mcp.document import parse
from oxml_mcp.xpath import DynamicContext, XPath
from tests.xpath.asking import results, table

DOCUMENT = parse(
    '<r><a n="3" min="4"><k>cell</k><k>lens</k><q>1</q><q>5</q></a>'
    '<a n="11"><k>lens</k><k>iris</k></a><a n="5"/></r>'
)


def hints_of(source):
    context = DynamicContext([DOCUMENT])
    XPath(source).evaluate(context)
    return context.hints


@pytest.mark.parametrize(
    ("source", "meant"),
    table("""
    count(//a[contains(k, 'lens')])                     ==> 2
    count(//a[not(starts-with(k, 'ir'))])               ==> 2
    count(//a[normalize-space(k) = 'lens'])             ==> 2
    count(//a[q * 2 > @min])                            ==> 1
    contains(//k, 'iris')                               ==> true
    contains(//k | //q, '5')                            ==> true
    concat('(', //q, ')')                               ==> (1)|(5)
    sort(//a, (), function($a) { $a/@n })/@n            ==> 3|5|11
    reverse(//a)//k[1]                                  ==> lens|cell
    (for $a in //a order by $a/@n return $a)[position() > 1]/@n ==> 5|11
    """),
)
def test_the_suggested_expression_works(source, meant):
    (hint,) = hints_of(source)
    mended = XPath(hint.remedy.settings["xpath"])
    assert "|".join(map(mended.to_text, mended.evaluate(DynamicContext([DOCUMENT])))) == meant
    assert results(source, DOCUMENT) != meant.split("|")


@pytest.mark.parametrize(
    "source",
    [
        "count(//a[contains(k, 'cell')])",
        "count(//a[contains(k, 'none')])",
        "count(//a[string-length(k) = 0])",
        "string-length(//k)",
        "name(//a)",
        "string((//k)[1])",
        "sort(//a, (), function($a) { $a/@n }) ! @n",
        "sort(//a, (), function($a) { $a/@n })/string(@n)",
        "sort(//q)/text()",
        "(//a[2], //a[1])/@n",
        "sum(//*[number(.) = .][not(*)])",
        "//a[@none * 2 > 1]",
        "//k[. = 5]",
    ],
)
def test_no_false_alarm(source):
    assert hints_of(source) == []


@pytest.mark.parametrize(("source", "cause"), [("sum(//k)", '"cell"'), ("//none + 1", "nothing")])
def test_nan_names_its_cause(source, cause):
    (hint,) = hints_of(source)
    assert "NaN" in hint and cause in hint
