import json

import pytest

from oxml_mcp.tools import call_tool

FEED = (
    '<feed xmlns="urn:atom" xmlns:m="urn:m" xmlns:math="urn:math">'
    '<entry xml:lang="en" m:kind="k" Rank="1"><title>t</title><m:title>u</m:title>'
    '<m:credit>c</m:credit><plain xmlns="">p</plain><math:mi>x</math:mi></entry></feed>'
)
ATOM = {"a": "urn:atom"}


def ask(xpath, namespaces=None, xml=FEED):
    return call_tool("xml_query", {"xml": xml, "xpath": xpath, "namespaces": namespaces})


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
    namespaces = json_after("send `namespaces`: ", message)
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
    (hint,) = hints(xpath, xml=PRICES)
    assert mention in hint


@pytest.mark.parametrize("xpath", ["0 div 0", "'NaN'", "sum(//p[number(.) = .])"])
def test_no_nan_hint_where_no_text_is_to_blame(xpath):
    assert hints(xpath, xml=PRICES) == []
