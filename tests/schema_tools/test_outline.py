import pickle

import pytest

from oxml_mcp import Schema
from tests.schema_tools.asking import ORDER, ask, refusal, root, simple, xsd


def sequence(*names):
    elements = "".join(f'<xs:element name="{name}" type="xs:string"/>' for name in names)
    return f"<xs:sequence>{elements}</xs:sequence>"


def holder(name, content):
    return f'<xs:element name="{name}"><xs:complexType>{content}</xs:complexType></xs:element>'


def test_counts_multiply_through_groups_and_a_choice_requires_nothing():
    content = (
        '<xs:sequence maxOccurs="2"><xs:element name="a" minOccurs="2" maxOccurs="3"/>'
        '<xs:choice><xs:element name="b"/><xs:any namespace="##other"/></xs:choice></xs:sequence>'
    )
    level = ask(xsd=root(content), path="/r")
    counts = [(it["name"], it["min"], it["max"], it.get("choice")) for it in level["children"]]
    assert counts == [("a", 2, 6, None), ("b", 0, 2, 1), ("*", 0, 2, 1)]
    assert level["content"] == "(a{2,3}, (b | #any)){1,2}"


def test_derived_types_and_substitutes():
    assert ask(xsd=ORDER, path="/order/buyer")["types"] == ["Company"]
    assert ask(xsd=ORDER, path="/order/note")["substitutes"] == ["warning"]
    assert ask(xsd=ORDER, path="/order/buyer/vat")["path"].endswith("[@xsi:type='Company']/vat")


@pytest.mark.parametrize("path", ["order/line", "/o:order/o:line[2]/", "/{urn:o}order/line"])
def test_a_path_may_be_written_as_a_violation_gives_it(path):
    assert ask(xsd=ORDER, path=path)["path"] == "/order/line"


def test_namesakes_are_refused_until_the_namespace_is_given():
    other = xsd('<xs:element name="a" type="xs:date"/>', 'targetNamespace="urn:b"')
    content = '<xs:sequence><xs:element name="a"/><xs:element ref="b:a"/></xs:sequence>'
    main = xsd('<xs:import namespace="urn:b"/>' + holder("r", content), 'xmlns:b="urn:b"')
    given = {"xsd": main, "schemas": {"b.xsd": other}}
    assert '"{}a" or "{urn:b}a"' in refusal(**given, path="/r/a")
    for child in ask(**given, path="/r")["children"]:
        assert ask(**given, path=f"/r/{child['name']}")["type"] == child["type"]


def test_a_long_enumeration_is_paged_whole_and_not_listed_in_its_parent():
    values = [f"code{number}" for number in range(3_000)]
    listed = simple("token", "".join(f'<xs:enumeration value="{it}"/>' for it in values))
    schema = root(f'<xs:attribute name="c">{listed}</xs:attribute>')
    assert len(str(ask(xsd=schema, path="/r"))) < 600
    pages = [ask(xsd=schema, path="/r/@c")]
    while "next_offset" in pages[-1]:
        pages.append(ask(xsd=schema, path="/r/@c", offset=pages[-1]["next_offset"]))
    assert len(pages) > 1
    assert [value for page in pages for value in page["values"]] == values


def test_where_every_element_is_referred_to_the_outermost_comes_first():
    def holding(name, *inner):
        references = "".join(f'<xs:element ref="{it}" minOccurs="0"/>' for it in inner)
        return holder(name, f"<xs:sequence>{references}</xs:sequence>")

    schema = xsd(holding("title") + holding("book", "title") + holding("set", "set", "book"))
    assert ask(xsd=schema)["elements"] == ["set", "book", "title"]


def test_find_spreads_words_over_a_path_and_names_what_it_did_not_find():
    found = ask(xsd=ORDER, find="buyer name, colour")
    assert found["paths"] == ["/order/buyer/name"]
    assert '"colour"' in found["hints"][0]


def test_find_says_what_a_path_needs_and_ends_on_recursion():
    found = ask(xsd=ORDER, find="line")
    assert found["paths"] == ["/order/line", "/order/line/line", "/order/line/line/line"]
    assert found["notes"]["/order/line"] == "Needs @id, quantity."


def test_find_knows_abbreviations_only_where_the_schema_uses_them():
    parties = holder("Dbtr", sequence("Nm")) + holder("Cdtr", sequence("Nm"))
    short = root(f"<xs:sequence>{parties}</xs:sequence>")
    assert ask(xsd=short, find="debtor name")["paths"] == ["/r/Dbtr/Nm"]
    long = root(sequence("PaidIn", "Account", "Holder", "Street", "Country"))
    assert ask(xsd=long, find="iban")["paths"] == []


def test_find_is_bounded_where_paths_multiply():
    types = "".join(
        f'<xs:complexType name="T{n}"><xs:sequence><xs:element name="a" type="T{n + 1}"/>'
        f'<xs:element name="b" type="T{n + 1}"/></xs:sequence></xs:complexType>'
        for n in range(40)
    )
    last = f'<xs:complexType name="T40">{sequence("leaf")}</xs:complexType>'
    found = ask(xsd=xsd(f'<xs:element name="r" type="T0"/>{types}{last}'), find="leaf")
    assert found["paths"][0] == "/r" + "/a" * 40 + "/leaf"
    assert found["next_offset"] == len(found["paths"])


def test_the_library_gives_the_same_answers_and_still_pickles():
    schema = Schema(ORDER)
    assert schema.outline("/order") == ask(xsd=ORDER, path="/order")
    assert schema.find("line", limit=1) == ["/order/line"]
    assert schema.sample("all").xml == ask(xsd=ORDER, sample="all")["xml"]
    assert pickle.loads(pickle.dumps(schema)).sample()
