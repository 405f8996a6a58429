"""What a stylesheet reaches on the server, and the library and the hooks."""

import pickle

import pytest

from oxml_mcp import Stylesheet, TransformationError, parse, transform_result
from oxml_mcp.gateway.config import ConfigError, read_config
from oxml_mcp.gateway.jobs.conversions import apply_chain
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool
from oxml_mcp.transform import Failed, Modified
from tests.xslt.sheets import error, output, root, sheet, value

TEXT = '<xsl:output method="text"/>'
PROBE = value("doc-available('near.xml'), doc-available('../conf/far.xml')", TEXT)
FILES = {
    "inv/a.xml": '<?xml-stylesheet type="text/xsl" href="s.xsl"?><r>a</r>',
    "inv/b.xml": '<?xml-stylesheet type="text/xsl" href="../conf/s.xsl"?><r>b</r>',
    "inv/s.xsl": PROBE,
    "conf/s.xsl": PROBE,
    "inv/near.xml": "<near/>",
    "conf/far.xml": "<far>secret</far>",
}


def served(files=FILES, **arguments):
    store = MemoryStore({name: text.encode() for name, text in files.items()}, 10**6)
    return call_tool("xml_transform", arguments, Host(documents=store))


def text_of(answer):
    return answer["content"][0]["text"]


def test_a_named_stylesheet_reaches_listed_files_and_a_text_none():
    assert text_of(served(document="inv/a.xml", stylesheet="inv/s.xsl")) == "true true"
    assert text_of(served(document="inv/a.xml", stylesheet=PROBE)) == "false false"
    beside_the_source = value("document('near.xml', /)")
    assert "out of reach" in text_of(served(document="inv/a.xml", stylesheet=beside_the_source))


def test_one_that_a_document_names_reaches_what_the_document_does():
    answer = served(document="inv/a.xml", direction="xslt")["structuredContent"]
    assert answer["output"] == "true false"
    assert '"inv/s.xsl", "inv/near.xml"' in answer["hints"][0]
    assert "out of its reach" in text_of(served(document="inv/b.xml", direction="xslt"))


def test_several_sources_give_a_result_document_each():
    answer = served(documents=["inv/?.xml"], stylesheet=value("r", TEXT))["structuredContent"]
    assert answer["result_documents"] == [
        {"href": "a.txt", "output": "a"},
        {"href": "b.txt", "output": "b"},
    ]


def test_a_changed_module_or_code_list_is_read_again():
    host, main = Host(), sheet(f'{TEXT}<xsl:include href="m.xsl"/>')
    for module, data in (("1", "a"), ("2", "a"), ("2", "b")):
        files = {
            "s.xsl": main,
            "m.xsl": value(f"{module}, doc('d.xml')"),
            "d.xml": f"<d>{data}</d>",
        }
        store = MemoryStore({name: text.encode() for name, text in files.items()}, 10**6)
        arguments = {"xml": "<r/>", "stylesheet": "s.xsl"}
        answer = call_tool(
            "xml_transform", arguments, Host(documents=store, compiled=host.compiled)
        )
        assert text_of(answer) == f"{module} {data}"


def test_the_library_loads_once_and_transforms_many(tmp_path):
    (tmp_path / "m.xsl").write_text(value("r, $p", '<xsl:param name="p" static="yes" select="0"/>'))
    (tmp_path / "s.xsl").write_text(sheet(f'{TEXT}<xsl:import href="m.xsl"/>'))
    stylesheet = pickle.loads(pickle.dumps(Stylesheet(tmp_path / "s.xsl", parameters={"p": 1})))
    assert str(stylesheet.transform("<r>a</r>")) == "a 1"
    assert bytes(parse("<r>é</r>").transform(stylesheet, parameters={"p": 2})) == "é 2".encode()
    with pytest.raises(TransformationError, match=r"<xsl:value-of> at line 1, at / .*FORG0001"):
        Stylesheet(value("r + 1")).transform("<r>a</r>")


def test_a_hook_transforms_its_slot_and_never_quotes_it():
    config = {"direction": "xslt", "stylesheet": value("r + 1", TEXT), "pointer": "/body"}
    assert transform_result({"body": "<r>1</r>", "n": 1}, config) == Modified({"body": "2", "n": 1})
    failure = transform_result({"body": "<r>secret</r>"}, config)
    assert failure == Failed("The transformation fails in <xsl:value-of> at line 1 (FORG0001).")
    config["stylesheet"] = root('<xsl:result-document href="a">a</xsl:result-document>')
    assert "result documents" in transform_result({"body": "<r/>"}, config).message


def test_a_gateway_finds_a_stylesheet_from_its_config_and_checks_it_at_the_start(tmp_path):
    config = tmp_path / "gateway.yaml"
    config.write_text(
        "upstreams: [{name: erp, command: [erp]}]\n"
        "plugins: [{id: view, config: {direction: xslt, stylesheet: v.xsl, pointer: /body}}]"
    )
    (tmp_path / "codes.xml").write_text("<c>paid</c>")
    (tmp_path / "v.xsl").write_text(value("r, doc('codes.xml')", TEXT))
    chain = pickle.loads(pickle.dumps(read_config(config, {}).chain))
    converted = apply_chain(chain, "result", "any", {"body": "<r>1</r>"}, host=Host())
    assert converted == ({"body": "1 paid"}, [])
    (tmp_path / "v.xsl").write_text(value("1 +"))
    with pytest.raises(ConfigError, match="The stylesheet is incorrect"):
        read_config(config, {})


def test_only_a_large_stylesheet_of_version_1_may_have_unknown_attributes():
    body = '<xsl:value-of select="1" note="x"/>'
    padding = f"<!--{' ' * 102_400}-->"
    assert output(root(body, padding, "1.0")) == "1"
    assert "XTSE0090" in error(root(body, "", "1.0"))
    assert "XTSE0090" in error(root(body, padding, "2.0"))
