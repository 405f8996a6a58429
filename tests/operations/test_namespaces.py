"""Named documents bind their own namespaces."""

import random

import pytest

import oxml_mcp
from oxml_mcp.query import stored
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool

FILES = {
    "1.xml": '<r xmlns="urn:v1" xmlns:p="urn:a"><v>1</v><p:w p:k="1">10</p:w></r>',
    "2.xml": '<r xmlns="urn:v2" xmlns:p="urn:b" xmlns:q="urn:a"><v>2</v><p:w p:k="2">20</p:w><q:w>500</q:w></r>',  # noqa: E501
    "3.xml": '<r xmlns:atom="urn:v1"><v>4</v><atom:v>900</atom:v></r>',
}


def call(tool="xml_query", files=FILES, **arguments):
    result = call_tool(tool, arguments, Host(documents=MemoryStore(files)))
    assert not result["isError"], result
    return result["structuredContent"]


@pytest.mark.parametrize(
    ("arguments", "values"),
    [
        ({"document": "1.xml"}, ["1"]),
        ({"documents": "*"}, ["1", "2", "4"]),
        ({"document": "1.xml", "namespaces": None}, ["1"]),
        ({"document": "1.xml", "namespaces": {}}, []),
        ({"document": "1.xml", "namespaces": {"x": "urn:x"}}, []),
        ({"document": "1.xml", "xpath_version": "1.0"}, []),
        ({"xml": FILES["1.xml"]}, []),
    ],
)
def test_only_a_name_under_auto_with_no_namespaces_binds(arguments, values):
    assert call(xpath="/r/v", **arguments)["values"] == values


def test_columns_and_prefixes_mean_what_they_do_in_each_file():
    found = call(
        documents="*", xpath="/r", columns={"v": "v", "w": "p:w", "k": "*/@p:k", "q": "q:w"}
    )
    assert found["rows"] == [
        ["1", "10", "1", "10"],
        ["2", "20", "2", "500"],
        ["4", None, None, None],
    ]


def test_the_paths_of_an_outline_work_as_they_are():
    for entry in call("xml_inspect", documents="*")["outline"]:
        assert call(documents="*", xpath=entry["path"])["count"] >= entry["count"]


def test_a_hint_gives_all_the_bindings_that_its_query_needs():
    document = oxml_mcp.parse('<r xmlns="urn:r" xmlns:p="urn:p"><p:a><b xmlns="">1</b></p:a></r>')
    hint, *_ = document.query("/r/p:a/b").hints
    assert document.query(**{"xpath": "/r/p:a/b", **hint.remedy.settings}).values == ["1"]
    with pytest.raises(oxml_mcp.ExpressionError) as caught:
        document.query("/r/x:a")
    assert document.query("/r/x:a", **caught.value.remedy.settings).values == ["1"]


def test_an_edit_reaches_every_file_and_they_stay_one_context():
    edits = [
        {"xpath": "/r", "action": "append", "value": "<n/>", "expect": 3},
        {"xpath": "/r/n", "action": "set", "value_xpath": "../v * 2", "expect": 3},
        {"xpath": "(//v)[1]", "action": "delete", "expect": 1},
    ]
    edited = oxml_mcp.XmlCollection(FILES).edit(edits)
    assert [oxml_mcp.parse(each.xml).query("/r/n").values for each in edited.values()] == [
        ["2"],
        ["4"],
        ["8"],
    ]
    assert call("xml_edit", documents="*", edits=edits)["patch"] == edited.patch


def test_a_diff_ignores_and_names_nodes_by_the_files_own_prefixes():
    files = {"a.xml": FILES["1.xml"], "b.xml": FILES["1.xml"].replace(">1", ">7")}
    found = call("xml_diff", files, document="a.xml", other_document="b.xml", ignore="//p:w")
    (change,) = found["changes"]
    assert call(files=files, document="b.xml", xpath=change["path"])["values"] == ["7"]


def test_a_node_of_a_collection_has_its_own_documents_names():
    roots = oxml_mcp.XmlCollection(FILES).query("/r")
    assert [(root.path, *root.query("v").values) for root in roots] == [("/r", v) for v in "124"]


@pytest.mark.parametrize("in_one_pass", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_many_files_give_what_each_gives_alone(seed, in_one_pass, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(stored, "_ALL_AT_ONCE_BYTES", 0 if in_one_pass else 10**9)

    def document(number):
        p, q, default = chance.sample(["urn:a", "urn:b", "urn:c", "urn:d"], 3)
        names = chance.choices(["v", "w", "p:v", "q:v"], k=chance.randrange(4))
        body = "".join(
            f'<{name} p:k="{number}">{number}.{n}</{name}>' for n, name in enumerate(names)
        )
        return f'<r xmlns="{chance.choice([default, ""])}" xmlns:p="{p}" xmlns:q="{q}">{body}</r>'

    files = {f"{number}.xml": document(number) for number in range(4)}
    for xpath in ("//v", "/r/w[1]", "//p:v", "//v | //q:v", "//*/@p:k", "/r[w]/p:v"):
        alone = [
            v for name in files for v in call(files=files, document=name, xpath=xpath)["values"]
        ]
        assert call(files=files, documents="*", xpath=xpath)["values"] == alone, xpath
