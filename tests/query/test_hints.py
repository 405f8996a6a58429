import json

import pytest

from oxml_mcp.tools import call_tool

FEED = (
    '<feed xmlns="urn:atom" xmlns:m="urn:m" xmlns:math="urn:math">'
    '<entry xml:lang="en" m:kind="k" Rank="1"><title>t</title><m:title>u</m:title>'
    '<m:credit>c</m:credit><plain xmlns="">p</plain><math:mi>x</math:mi></entry></feed>'
)
ATOM = {"a": "urn:atom"}


def ask(xpath, namespaces=None, xml=FEED, **more):
    return call_tool("xml_query", {"xml": xml, "xpath": xpath, "namespaces": namespaces, **more})


def hints(xpath, namespaces=None, xml=FEED):
    return ask(xpath, namespaces, xml)["structuredContent"].get("hints", [])


def json_after(mark, text):
    return json.JSONDecoder().raw_decode(text.partition(mark)[2])[0]


@pytest.mark.parametrize(
    ("xpath", "namespaces", "expected"),
    [
        ("/feed/entry/title", None, ["t"]),
        ("count(//entry)", None, ["1"]),
        ("//entry[title = 'title' or credit]/credit", None, ["c"]),
        ("//@kind | //@lang", None, ["en", "k"]),
        ("//a:entyr/a:Title", ATOM, ["t"]),
        ("//a:entry/@rank", ATOM, ["1"]),
        ("//a:entry/child::Rank", ATOM, ["1"]),
        ("//a:entry/@credit", ATOM, ["c"]),
        ("//a:credit", ATOM, ["c"]),
        ("//a:plain", ATOM, ["p"]),
        ("//entry/plain", {"": "urn:atom"}, ["p"]),
        ("//a:entry/a:*", {"a": "urn:mistaken"}, ["t"]),
        ("//entry/credit", {"": "urn:mistaken"}, ["c"]),
        ("//credit", {"m": "urn:atom"}, ["c"]),
        ("distinct-values(//entry/title)", None, ["t"]),
        ("for $e in //Q{}entry return $e/@rank", None, ["1"]),
        ("//mi ! concat(., math:sqrt(4))", None, ["x2"]),
    ],
)
def test_a_hint_gives_arguments_that_work(xpath, namespaces, expected):
    (hint,) = hints(xpath, namespaces)
    result = ask(**json_after(" Send ", hint))["structuredContent"]
    assert result["values"] == expected
    assert "hints" not in result


@pytest.mark.parametrize("xpath", ["//a:entry[2]", "//unrelated", "//a:entry[not(@deleted)]", "1"])
def test_no_hint_without_a_near_miss(xpath):
    assert hints(xpath, ATOM) == []


def test_a_hint_names_each_namespace_that_has_the_name():
    (hint,) = hints("//title")
    assert "urn:atom" in hint
    assert "urn:m" in hint


def test_a_hint_stays_short_among_many_names():
    xml = "<r>" + "".join(f'<item xmlns="urn:{n}"/><name{n}/>' for n in range(3000)) + "</r>"
    (hint,) = hints("//item | //nmae7", xml=xml)
    assert "`name7`" in hint
    assert len(hint) < 1000


@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("//m:credit", "c"),
        ("//x:entry[. != 'y:title']/m:title", "u"),
        ("//m:credit ! string()", "c"),
    ],
)
def test_an_unbound_prefix_gets_bindings_that_work(xpath, expected):
    message = ask(xpath)["content"][0]["text"]
    assert "xml_inspect" in message
    namespaces = json_after(" Send ", message)["namespaces"]
    assert ask(xpath, namespaces)["structuredContent"]["values"] == [expected]


def test_a_prefix_that_the_document_lacks():
    assert '"m":"urn:m"' in ask("//x:unrelated")["content"][0]["text"]
    assert "leave the prefix out" in ask("//x:a", xml="<a/>")["content"][0]["text"]


PRICES = '<r><p k="x">1</p><p k="2">1,50</p><p k="3">n/a</p></r>'


@pytest.mark.parametrize(
    ("xpath", "mention"),
    [
        ("sum(//p)", '"1,50"'),
        ("sum(//p[@k > 2])", '"n/a"'),
        ("string(round(1 + sum(//p) div count(//p)))", '"1,50"'),
        ("//p[1] * -//p[3]", '"n/a"'),
        ("number(substring(//p[2], 2))", '",50"'),
        ("//q + 1", "matched nothing"),
        ("sum(//p/number())", '"1,50"'),
    ],
)
def test_nan_is_traced_to_its_first_cause(xpath, mention):
    (hint,) = (hint for hint in hints(xpath, xml=PRICES) if "NaN" in hint)
    assert mention in hint


@pytest.mark.parametrize("xpath", ["0 div 0", "'NaN'", "sum(//p[number(.) = .])"])
def test_no_nan_hint_where_no_text_is_to_blame(xpath):
    assert hints(xpath, xml=PRICES) == []


SHOP = """<shop><name>S</name><shelf lang="en">
  <book id="1" state="Sold"><title> The  Sea </title>
    <offer><price unit="EUR">5</price></offer></book>
  <book id="2" state="SOLD"><title>It's\u00a0Me</title>
    <used><price>3</price></used><tag>New</tag></book>
</shelf></shop>"""


def corrected(xpath, **more):
    """The result of the one hint's suggestion, which has no hint itself."""
    (hint,) = ask(xpath, xml=SHOP, **more)["structuredContent"]["hints"]
    result = ask(**{"xpath": xpath, "xml": SHOP, **more, **json_after(" Send ", hint)})
    assert "hints" not in result["structuredContent"], hint
    return result["structuredContent"]


@pytest.mark.parametrize("version", ["auto", "1.0"])
@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("/shop/book/@id", ["1", "2"]),
        ("/shelf/@lang", ["en"]),
        ("count(book)", ["2"]),
        ("sum(//book/price)", ["8"]),
        ("//book[price > 4]/@id", ["1"]),
        ("//book[not(child::price)]/@id", []),
        ("//book/@unit", ["EUR"]),
        ("//book[@lang = 'en']/@id", ["1", "2"]),
        ("//title/tag", ["New"]),
        ("//book//name", ["S"]),
        ("//tag | /shop/title", [" The  Sea ", "It's\u00a0Me", "New"]),
        ("//book[tag = 'new']/@id", ["2"]),
        ("//book['sold' = @state]/@id", ["1", "2"]),
        ("count(//book[@state != 'sold'])", ["0"]),
        ("//book[title = 'The Sea']/@id", ["1"]),
        ("""//title[. = "it's me"]/../@id""", ["2"]),
        ("//book[contains(title, 'sea')]/@id", ["1"]),
        ("//book[@id = 1 or tag/text() = 'NEW']/@id", ["1", "2"]),
    ],
)
def test_a_step_or_a_value_that_nearly_matches_is_corrected(xpath, expected, version):
    assert corrected(xpath, xpath_version=version)["values"] == expected


def test_corrections_follow_variables():
    assert corrected("for $b in //book where $b/price < 4 return $b/@id")["values"] == ["2"]
    assert corrected("some $b in //book satisfies $b/tag eq 'new'")["values"] == ["true"]


@pytest.mark.parametrize("column", ["price", ".//Price", "sum(price)"])
def test_a_column_is_corrected(column):
    assert corrected("//book", columns={"n": "@id", "p": column})["rows"] == [
        ["1", "5"],
        ["2", "3"],
    ]


@pytest.mark.parametrize(
    "xpath",
    [
        "//book[@id = '3']",
        "//book[@id = 1]/tag",
        "//book[not(name)]",
        "//book[@state = 'Sold']",
        "//book[tag = 'Old']",
        "//price/../../@id",
        "//title/following-sibling::tag",
        "//price/ancestor::book/title",
        "count(//book/*/price) = 0",
        "(//offer | //used)/price",
        "parse-xml('<title><Book/></title>')/title/Book",
    ],
)
def test_no_hint_where_the_query_fits_the_document(xpath):
    assert hints(xpath, xml=SHOP) == []


BOOK = """<book id="b" xmlns:xi="http://www.w3.org/2001/XInclude"><info><title>T</title></info>
<part><chapter/><xi:include href="two.xml"/></part></book>"""
DEFAULTS = '<!DOCTYPE r SYSTEM "r.dtd"><r><i n="1" s="x">a</i><i n="2">b</i></r>'


@pytest.mark.parametrize(
    ("xml", "xpath", "unread"),
    [
        (BOOK, "count(//chapter)", "two.xml"),
        (BOOK, "/book/part/chapter", "two.xml"),
        (BOOK, "string-length(/book)", "two.xml"),
        (BOOK, "/book/info/title", None),
        (BOOK, "/book/@id", None),
        (BOOK, "count(/book/part)", None),
        (BOOK, "//xi:include/@href", None),
        (DEFAULTS, "//i[@s = 'x']", "r.dtd"),
        (DEFAULTS, "id('a')", "r.dtd"),
        (DEFAULTS, "//i/@n", None),
        (DEFAULTS, "//i", None),
    ],
)
def test_an_unread_file_is_named_only_where_it_bears_on_the_answer(xml, xpath, unread):
    found = hints(xpath, {"xi": "http://www.w3.org/2001/XInclude"}, xml)
    assert [unread in hint for hint in found] == ([True] if unread else [])


def test_a_supplied_file_is_read_and_needs_no_hint():
    result = ask("count(//chapter)", xml=BOOK, schemas={"two.xml": "<chapter/>"})
    assert result["structuredContent"] == {"count": 1, "values": ["2"]}


LOG = """<log><e n="1" at="2026-03-31T10:00:00Z" s="failed"/><e n="2" at="2026-03-31" s="Failed"/>
<e n="3" at="Wed, 01 Apr 2026 09:00:00 GMT" s="ok"/></log>"""


@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("//e[@at = '2026-03-31']/@n", ["1", "2"]),
        ("//e['2026-03-31' != @at]/@n", ["3"]),
        ("//e[@at = '2026-04']/@n", ["3"]),
        ("//e[@at eq '2026-03-31T11:00:00+01:00'][@n = 1]/@n", ["1"]),
        ("//e[@n = 2][@s = 'failed']/@n", ["2"]),
        ("//e[lower-case(@s) = 'Failed']/@n", ["1", "2"]),
        ("//e[contains(normalize-space(@s), 'OK')]/@n", ["3"]),
    ],
)
def test_a_date_or_a_text_in_another_spelling_is_corrected(xpath, expected):
    (hint,) = hints(xpath, xml=LOG)
    assert ask(xml=LOG, **json_after(" Send ", hint))["structuredContent"]["values"] == expected


@pytest.mark.parametrize(
    "test", ["@at = '2026-03-30'", "@at = '2026-13-45'", "@s = 'failed'", "@n = 1 and @s = 'ok'"]
)
def test_no_hint_without_another_spelling_that_explains_the_result(test):
    assert hints(f"//e[{test}]", xml=LOG) == []


ROWS = '<r><total>3</total><i id="x"><a>1</a></i><i id="y"/></r>'


@pytest.mark.parametrize("column", ["//a", "string(//a)", "/r/i/a", "//i/a", "//i//a"])
def test_a_column_from_the_root_gets_its_relative_form(column):
    (hint,) = ask("//i", xml=ROWS, columns={"a": column})["structuredContent"]["hints"]
    result = ask("//i", xml=ROWS, **json_after(" Send ", hint))["structuredContent"]
    assert [row[0] or "" for row in result["rows"]] == ["1", ""] and "hints" not in result


def test_a_predicate_from_the_root_gets_its_relative_form():
    (hint,) = hints("//i[//a = 1]/@id", xml=ROWS)
    assert json_after(" Send ", hint) == {"xpath": "//i[.//a = 1]/@id"}


@pytest.mark.parametrize("column", ["//total", "count(//i)", "count(a) div count(//a)", "/r/total"])
def test_a_column_may_come_from_outside_its_row(column):
    assert "hints" not in ask("//i", xml=ROWS, columns={"a": column})["structuredContent"]
