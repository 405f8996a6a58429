"""The public interface: static and dynamic contexts, and typed results."""

import datetime
import pickle
from decimal import Decimal

import pytest

from oxml_mcp.document import parse
from oxml_mcp.errors import ArgumentError, ExpressionError
from oxml_mcp.xpath import (
    DynamicContext,
    Fault,
    Function,
    StaticContext,
    XPath,
    from_python,
    to_python,
)
from tests.xpath.asking import table

FILES = {
    name: parse(text, name=name)
    for name, text in {
        "a.xml": '<r id="a"><t xml:id="k">1</t><t>2</t></r>',
        "b.xml": '<r id="b"><t xml:id="k">3</t></r>',
        "c.xml": '<r id="c"><t>2</t></r>',
    }.items()
}


class Files:
    def doc(self, name):
        if name not in FILES:
            raise ArgumentError("No such file.")
        return FILES[name]

    def collection(self, glob):
        return list(FILES.values())


def texts(source, context, **static):
    xpath = XPath(source, StaticContext(**static))
    return "|".join(map(xpath.to_text, xpath.evaluate(context)))


@pytest.mark.parametrize(
    ("source", "expected"),
    table("""
    count(//t), r/@id, count(.), count(collection())   ==> 3|a|b|2|2
    //t[. = max(//t)]                                  ==> 2|3
    //t[1], (//t)[1], (//t)[last()]                    ==> 1|3|1|3
    let $top := (/) return $top//t                       ==> 1|2|3
    for $t in //t return count(//t)                    ==> 3|3|3
    //t[. = 3]/preceding::t, //t[2]/following::t, 0    ==> 0
    //t/document-uri(/)                                ==> a.xml|a.xml|b.xml
    doc('c.xml')//t | //t                              ==> 1|2|3|2
    //t[. = doc('c.xml')//t]/../@id                    ==> a
    id('k')/../@id, count(id('k')[string(.)])          ==> a|b|2
    base-uri(//t[. = 3])                               ==> b.xml
    count(collection('*') | /), doc-available('d.xml') ==> 3|false
    """),
)
def test_several_documents_are_one_context(source, expected):
    context = DynamicContext([FILES["b.xml"], FILES["a.xml"]], resolver=Files())
    assert texts(source, context) == expected


def test_without_a_resolver_no_document_is_in_reach():
    with pytest.raises(ExpressionError, match="FODC0002"):
        texts("doc('b.xml')", DynamicContext([FILES["a.xml"]]))


@pytest.mark.parametrize(
    "value",
    [
        *(True, 7, Decimal("1.10"), 0.5, "x", datetime.date(2024, 2, 29), {"a": [1, 2], "b": None}),
        *(datetime.datetime(2024, 1, 1, 5, tzinfo=datetime.UTC), -datetime.timedelta(hours=1.5)),
    ],
)
def test_python_values_come_back_as_they_went(value):
    context = DynamicContext(variables={"v": from_python(value)})
    (item,) = XPath("$v", StaticContext(variables=["v"])).evaluate(context)
    found = to_python(item, lambda node: node)
    assert (type(found), found) == (type(value), value)


@pytest.mark.parametrize("version", ["1.0", "3.1"])
def test_an_extra_function_and_its_error(version):
    def twice(number):
        if number > 2:
            raise Fault("X1", "too large")
        return 2 * number

    functions = {"twice": Function("twice(xs:double) as xs:double", twice)}
    context = DynamicContext([FILES["a.xml"]])
    assert texts("twice(//t[2])", context, functions=functions, version=version) == "4"
    with pytest.raises(ExpressionError, match="column 5: too large"):
        texts("1 + twice(3)", context, functions=functions, version=version)


def test_evaluations_at_many_items_share_what_does_not_depend_on_the_item():
    calls = []
    seen = Function("seen(item()*) as xs:integer", lambda items: calls.append(1) or len(items))
    xpath = XPath("seen(//t) + . + $n", StaticContext(variables=["n"], functions={"seen": seen}))
    context = DynamicContext([FILES["a.xml"]])
    found = [xpath.evaluate(context, t, {"n": [n]}) for n, t in enumerate(FILES["a.xml"].root)]
    assert (found, calls) == ([[3], [5]], [1])


def test_an_expression_can_be_pickled():
    xpath = XPath("for $t in //t order by $t descending return $t + 1")
    copy = pickle.loads(pickle.dumps(xpath))
    assert copy.evaluate(DynamicContext([FILES["a.xml"]])) == [3, 2]


def test_a_map_is_unchanged_by_what_is_made_from_it():
    source = """let $a := map { 1: 'a' }, $b := map:put($a, 2, 'b'), $c := map:put($b, 1, 'c'),
        $d := map:put($b, 3, 'd') return ($a, $b, $c, $d, map:for-each($a, map:put($a, ?, ?)))"""
    expected = '{"1":"a"}|{"1":"a","2":"b"}|{"1":"c","2":"b"}|{"1":"a","2":"b","3":"d"}|{"1":"a"}'
    assert texts(source, DynamicContext()) == expected


def test_a_long_sequence_is_unchanged_by_what_is_made_from_it():
    source = """let $s := 1 to 600, $a := ($s, 'a'), $b := ($a, 'b'), $c := ($a, 'c')
        return for $x in ([$a], [$b], [$c]) return (count($x?1), $x?1[last()], reverse($x?1)[2])"""
    assert texts(source, DynamicContext()) == "601|a|600|602|b|a|602|c|a"
