"""XQuery through the tool, under "auto" unless a test says otherwise."""
# ruff: noqa: E501

import gc
from dataclasses import replace

import pytest

from oxml_mcp.document.built import BuiltDocument
from oxml_mcp.errors import LimitError
from oxml_mcp.limits import KIB, NATIVE
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool
from oxml_mcp.xpath import DynamicContext, Function, StaticContext, XPath
from tests.xpath.asking import answer, call, check, refusal, table

XML = """<r xmlns:p="urn:p"><a id="1" version="1.10"><t>R&amp;D &lt;b&gt;</t><n>0.1</n></a>\
<a id="2" version="1.9"><t>x</t><n>0.2</n></a></r>"""
ATOM = "http://www.w3.org/2005/Atom"

CONSTRUCTORS = table("""
    <s n="{count(//a)}">{sum(//n)}</s>                 ==> <s n="2">0.3</s>
    <s t="{//a[1]/t}">{string(//a[1]/t)}</s>           ==> <s t="R&amp;D &lt;b&gt;">R&amp;D &lt;b&gt;</s>
    <s>{max(//@version)}</s>                           ==> <s>1.10</s>
    <s> {1, 2}{3} <b/> </s>                            ==> <s>1 23<b/></s>
    <s>{{&#x41;}}<![CDATA[<]]></s>                     ==> <s>{A}&lt;</s>
    <s>{"&amp;", "a & b"}</s>                          ==> <s>&amp; a &amp; b</s>
    ("&lt;", <s/>)                                     ==> <|<s/>
    "&lt;"                                             ==> &lt;
    <s a="{name(<q:x/>)}" xmlns:q="urn:q"/>            ==> <s xmlns:q="urn:q" a="q:x"/>
    //a ! element {"e" || @id} {attribute k {1 to 2}}  ==> <e1 k="1 2"/>|<e2 k="1 2"/>
    //a/<b>{@id}</b>                                   ==> <b id="1"/>|<b id="2"/>
    (//a[2]/t, <t>y</t>, <t k="z"/>/@k, <!--c-->)      ==> x|<t>y</t>|z|<!--c-->
    map { 'k': <b/> }                                  ==> {"k":"<b/>"}
    count((for $i in 1 to 3 return <e/>) | ())         ==> 3
    let $f := function() { <e/> } return count((1 to 3) ! $f() | ()) ==> 3
    count(<e/>/..), <e>{//t}</e>/t[1] is (//t)[1]      ==> 0|false
    ``[`{1 to 2}` <&>]``                               ==> 1 2 <&>
    <s>{<b/>, //a[1]/@id}</s>                          ==> !XQTY0024
    <s>a & b</s>                                       ==> !`&amp;`
    <s><b></s>                                         ==> !expected </b>
    <s/><t/>                                           ==> !commas
    for $a in //a return <s>$a/@id</s>                 ==> !`{$a}`
    <s>$a</s>                                          ==> <s>$a</s>
    <s a={1}/>                                         ==> !needs quotes
    <{1}/>                                             ==> !expected an expression
    element {"a b"} {}                                 ==> !XQDY0074
    comment {"--"}                                     ==> !XQDY0072
""")
EXPRESSIONS = table("""
    //a ! (switch (@id) case 1 return "one" case "2" case "3" return "two" default return "") ==> one|two
    (1, //a[1]) ! (typeswitch (.) case $e as element(a) return $e/n default $d return $d) ==> 1|0.1
    try { xs:integer("x") } catch err:FOAR0001 { 0 } catch * { $err:code } ==> err:FORG0001
    try { count(1 to 20000000) } catch * { 0 }         ==> !limit
    for tumbling window $w in 1 to 5 start at $s when $s mod 2 = 1 return sum($w) ==> 3|7|5
    for sliding window $w in 1 to 4 start at $s when true() only end at $e when $e - $s = 2 return sum($w) ==> 6|9
    declare variable $a := local:f(); declare variable $b := count(//a); declare function local:f() { $b }; $a ==> 2
    declare variable $a := local:f(); declare function local:f() { $a }; $a ==> !$a depends on itself
    declare context item := <c><d>4</d></c>; d + 1     ==> 5
    declare function local:f($n as xs:integer) { $n + 1 }; local:f(//a[1]/@id * 2) ==> 3
    declare function f() { 1 }; f()                    ==> !local:f
    declare function local:f() { 1 }; local:f(2)       ==> !takes 0 argument
    declare decimal-format de decimal-separator="," grouping-separator="."; format-number(1234.5, "#.##0,00", "de") ==> 1.234,50
    declare option output:method "text"; <a>1<b>&lt;</b></a> ==> 1<
    declare option output:canonical "yes"; <a/>        ==> !no parameter `canonical`
    serialize(., map { 'canonical': true() })          ==> !no parameter `canonical`
    import module namespace m = "urn:m"; 1             ==> !no imports
    declare variable $x external; $x                   ==> !$x
""")


@pytest.mark.parametrize(("query", "outcome"), CONSTRUCTORS + EXPRESSIONS)
def test_outcome(query, outcome):
    check(query, outcome, XML, xpath_version="auto")


def test_the_specification_has_doubles_and_no_bare_ampersand():
    assert answer("<s>{sum(//n)}</s>", XML, xpath_version="xquery") == "<s>0.30000000000000004</s>"
    assert "&amp;" in refusal("'a & b'", xpath_version="xquery")


@pytest.mark.parametrize("version", ["1.0", "3.1", "3.1+flwor"])
def test_xpath_has_no_constructors(version):
    assert '"xpath_version":"xquery"' in refusal("<a/>", xpath_version=version).replace(" ", "")


def test_an_output_that_is_asked_for_holds_for_constructed_nodes_too():
    query = "<a>1</a>, 2, 3, //a[2]/n"
    assert answer(query, XML, xpath_version="auto", output="text") == "1|2|3|0.2"
    assert answer(query, XML, xpath_version="auto", output="serialized") == (
        '<a>1</a>2 3<n xmlns:p="urn:p">0.2</n>'
    )
    assert answer("()", output="serialized") == ""


def test_json_of_constructed_nodes_loses_nothing():
    assert answer("<a><b/></a>", xpath_version="auto", output="json") == '{"a":{"b":""}}'
    assert "one element" in refusal("document { <a/>, <b/> }", xpath_version="auto", output="json")


def test_variables_are_data():
    variables = {"t": "</a> & {1}", "$n": 0.1, "ids": ["2", "3"], "m": {"k": True}}
    query = "<a t='{$t}'>{$t, $n + 0.2, count(//a[@id = $ids]), $m?k}</a>"
    assert answer(query, XML, xpath_version="auto", variables=variables) == (
        '<a t="&lt;/a&gt; &amp; {1}">&lt;/a&gt; &amp; {1} 0.3 1 true</a>'
    )
    declared = "declare variable $n as xs:integer external := 1; $n + 1"
    assert answer(declared, xpath_version="xquery", variables={"n": "41"}) == "42"
    assert answer(declared, xpath_version="xquery") == "2"
    fixed = declared.replace("external", "")
    assert "`external`" in refusal(fixed, xpath_version="xquery", variables={"n": 2})
    assert "U+0001" in refusal("$t", variables={"t": "\x01"})


def test_hints_hold_inside_constructors_and_spare_what_is_constructed():
    def hints(query):
        return call(query, XML, xpath_version="auto")["structuredContent"].get("hints")

    assert "`id`" in hints("<s>{for $a in //a return <b>{$a/@ID}</b>}</s>")[0]
    assert "`id`" in hints("declare function local:f($a) { <b>{$a/@ID}</b> }; local:f(//a)")[0]
    assert hints("let $s := <s><T>{//a/n}</T></s> return $s/T") is None


@pytest.mark.parametrize("output", [None, "serialized"])
@pytest.mark.parametrize(
    "query",
    [
        "<t s='{sum(//@v)}'/>",
        "<t><u>{sum(//@v)}</u></t>",
        "//i ! <x>{@v * 2}</x>",
        "'s' || sum(//@v)",
    ],
)
def test_a_nan_that_goes_into_text_has_its_hint(query, output):
    def hints(second):
        xml = f'<r><i v="0.1"/><i v="{second}"/></r>'
        result = call(query, xml, xpath_version="auto", output=output)
        return result["structuredContent"].get("hints")

    assert '"1,5" is not a number' in hints("1,5")[0]
    assert hints("1.5") is None


def test_paths_keep_the_documents_default_namespace_inside_a_constructor():
    query = f"<feed xmlns='{ATOM}'>{{//link ! <id>{{string()}}</id>, <e><f/></e>/f}}</feed>"
    rss = f'<rss xmlns:atom="{ATOM}"><link>1</link><atom:link>2</atom:link></rss>'
    found = {
        (xml, version): answer(query, xml, xpath_version=version)
        for xml in (rss, f'<feed xmlns="{ATOM}"><link>3</link></feed>')
        for version in ("auto", "xquery")
    }
    assert list(found.values()) == [f'<feed xmlns="{ATOM}"><id>{n}</id><f/></feed>' for n in "1233"]


def asked_of(files, query, **arguments):
    host = Host(documents=MemoryStore(files))
    result = call_tool("xml_query", {"xpath": query, **arguments}, host)
    return result.get("structuredContent", {}).get("values") or result["content"][0]["text"]


def test_a_named_documents_default_namespace_stays_out_of_constructors():
    files = {"pom.xml": b'<project xmlns="urn:pom"><name>n</name></project>'}
    query = (
        "declare function local:f($e as element(name)) as element(b) { <b>{string($e)}</b> };"
        "let $a := <a>{local:f(//name), //name}</a> return ($a, count($a/b), count($a/name))"
    )
    assert asked_of(files, query, document="pom.xml") == [
        '<a><b>n</b><name xmlns="urn:pom">n</name></a>',
        *"11",
    ]


def test_texts_and_json_are_reached_as_documents_are():
    files = {"d/a.txt": b"\xef\xbb\xbfone\r\ntwo\n", "b.json": b'{"k": [1, 2]}', "l.txt": b"\xe9"}
    query = (
        "unparsed-text-lines('d/a.txt'), sum(json-doc('b.json')?k?*), "
        "unparsed-text('l.txt', 'iso-8859-1'), ('b.json', 'c') ! unparsed-text-available(.)"
    )
    assert asked_of(files, query) == ["one", "two", "3", "é", "true", "false"]
    assert asked_of(files, "declare base-uri 'd/'; unparsed-text-lines('a.txt')[2]") == ["two"]
    assert "l.txt" in asked_of(files, "unparsed-text('l.txt')")


@pytest.mark.parametrize(
    "query",
    [
        "declare function local:f() { <a>text</a>, local:f() }; <r>{local:f()}</r>",
        "declare function local:f($e) { local:f(<a>{$e, $e}</a>) }; local:f(<a/>)",
        "declare function local:f() { <a>{local:f()}</a> }; local:f()",
        "declare function local:f($s) { local:f(($s, <a/>)) }; local:f(())",
        "try { (1 to 9999) ! (1 to 999) ! <a/> } catch * { 0 }",
    ],
)
def test_building_without_end_meets_a_limit(query):
    static = StaticContext(limits=replace(NATIVE, output_bytes=64 * KIB))
    with pytest.raises(LimitError, match="limit"):
        XPath(query, static).evaluate(DynamicContext())


@pytest.mark.parametrize(
    "tree",
    [
        "<a>{$i}</a>",
        "parse-xml-fragment(string($i))",
        "analyze-string(string($i), '1')",
        "json-to-xml(string($i))",
    ],
)
def test_temporary_trees_are_freed(tree):
    def alive():
        return sum(type(each) is BuiltDocument for each in gc.get_objects())

    static = StaticContext(functions={"alive": Function("alive() as xs:integer", alive)})
    query = f"sum(for $i in 1 to 20000 return string-length({tree})), alive()"
    gc.collect()
    before = alive()
    total, after = XPath(query, static).evaluate(DynamicContext())
    assert total == 88894 and after - before < 10_000
