import doctest
import gzip
import pickle
from datetime import date
from decimal import Decimal

import pytest

import oxml_mcp
from tests.outside_data import ROOT


def test_the_manual(monkeypatch):
    monkeypatch.chdir(ROOT)
    manual = (ROOT / "docs/library.md").read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(manual, {}, "library.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, bool(attempted)) == (0, True)


def test_results_are_not_paged():
    document = oxml_mcp.parse(f"<r>{'<a>word</a>' * 50_000}</r>")
    assert document.query("//a").values == ["word"] * 50_000


def test_arguments_are_checked():
    with pytest.raises(oxml_mcp.OxmlError, match="`indent`"):
        oxml_mcp.parse("<a/>").format(indent=-1)


SHOP = """<shop xmlns="urn:s" xmlns:x="urn:x">
<item id="1" x:on="true"><price>10.10</price></item>
<item id="2"><price>0.20</price></item>
</shop>"""
S = {"s": "urn:s"}


@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("count(//s:item)", 2),
        ("sum(//s:price)", Decimal("10.3")),
        ("xs:double(1.5)", 1.5),
        ("//s:item[1]/@id = 1", True),
        ("string(//s:item[1]/@id)", "1"),
        ("data(//s:item[1]/@id)", "1"),
        ("xs:date('2026-03-01')", date(2026, 3, 1)),
        ("map {'a': [1, 'b']}", {"a": [1, "b"]}),
    ],
)
def test_items_are_python_values(xpath, expected):
    (item,) = oxml_mcp.parse(SHOP).query(xpath, S).items
    assert (item, type(item)) == (expected, type(expected))


def test_a_node_tells_where_it_is_and_answers_queries():
    shop = oxml_mcp.parse(SHOP, name="shop.xml")
    first, second = shop.query("//s:item", S).items
    assert (second.name, second.text, second.line) == ("item", "0.20", 3)
    assert (second.path, second.document) == ("/s:shop/s:item[2]", "shop.xml")
    assert first.attributes == {"id": "1", "x:on": "true"}
    assert first.query("s:price * 2").items == [Decimal("20.2")]
    assert first.query("following-sibling::*").items == [second]
    assert second.query("s:price").hints == []
    assert shop.query("map {'n': //s:item[1]}", S).items == [{"n": first}]


def test_variables_are_values_and_never_code():
    shop = oxml_mcp.parse(SHOP)

    def ids(test, value):
        return shop.query(f"//s:item[{test}]/@id", S, variables={"v": value}).values

    assert ids("@id = $v", "1' or '1' = '1") == []
    assert ids("@id = $v", ["2", "3"]) == ids("s:price < $v", Decimal("0.21")) == ["2"]
    assert ids("@id = $v//n", oxml_mcp.parse("<other><n>2</n></other>")) == ["2"]
    assert ids(". is $v", shop.query("//s:item[1]", S).items[0]) == ["1"]
    with pytest.raises(oxml_mcp.ExpressionError, match="other"):
        shop.query("$other", variables={"v": 1})


def test_a_remedy_is_data_that_python_can_use():
    shop = oxml_mcp.parse(SHOP)
    (hint,) = shop.query("//price", {}).hints
    assert "Send" not in hint
    assert shop.query(**hint.remedy.settings).values == ["10.10", "0.20"]


def copied(value):
    return pickle.loads(pickle.dumps(value))


def test_queries_documents_results_and_errors_can_be_pickled():
    query = copied(oxml_mcp.Query("//s:item[@id = $id]", S))
    matches = query.evaluate(copied(oxml_mcp.parse(SHOP)), variables={"id": 2})
    assert b"10.10" not in pickle.dumps(matches)  # the document stays behind
    assert copied(matches) == matches
    assert copied(matches).items == matches.items
    with pytest.raises(oxml_mcp.ArgumentError):
        copied(matches).items[0].query("..")
    with pytest.raises(oxml_mcp.ExpressionError) as caught:
        oxml_mcp.parse(SHOP).query("//x:item", {})
    assert str(copied(caught.value)) == str(caught.value)
    assert copied(caught.value).remedy.settings == {"namespaces": {"x": "urn:x"}}


def test_a_schema_takes_what_parse_returns_and_can_be_pickled():
    xs = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'
    schema = oxml_mcp.Schema(f'<xs:schema {xs}><xs:element name="n" type="xs:int"/></xs:schema>')
    report = copied(copied(schema).validate(oxml_mcp.parse("<n>x</n>")))
    assert [(each.path, each.line) for each in report.violations] == [("/n", 1)]


def test_a_collection_gives_one_answer_and_names_what_it_skipped():
    files = {
        "b.xml": "<r><v>2</v></r>",
        "a.xml.gz": gzip.compress(b"<r><v>1</v></r>"),
        "c.xml": "<r>",
    }
    collection = oxml_mcp.XmlCollection(files)
    matches = collection.query("//v", columns={"v": "."})
    assert matches.to_csv() == "document,v\na.xml.gz,1\nb.xml,2\n"
    assert [each["document"] for each in matches.skipped] == ["c.xml"]
    assert matches.items[0].query("doc('b.xml')//v + .").items == [3]
    assert collection.query("sum(//v)", documents="b*").items == [2]


def test_matches_serve_as_a_variable_and_as_csv():
    document = oxml_mcp.parse("<r><a>1</a><a>2,5</a></r>")
    found = document.query("//a")
    assert document.query("count($found/..)", variables={"found": found}).items == [1]
    assert found.to_csv() == 'value\n1\n"2,5"\n'
    assert found.to_csv(delimiter=";", bom=True) == "\ufeffvalue\n1\n2,5\n"
