"""Finding a WSDL's files and choosing among its operations."""

import json
import shutil

import jsonschema
import pytest
from lxml import etree

from oxml_mcp.gateway.config import ConfigError
from oxml_mcp.gateway.soap.operations import SOAP_11, SOAP_12
from tests.gateway.soap.oracle import URL, Tools
from tests.gateway.soap.zoo import BIRD, WSDL, envelope, write_large_wsdl

WSAM = "http://www.w3.org/2007/05/addressing/metadata"
OLD = "http://schemas.xmlsoap.org/ws/2004/08/addressing"
USING = "<wsaw:UsingAddressing/>"
TCP = '"document" transport="http://schemas.microsoft.com/soap/tcp'


@pytest.fixture
def copy(tmp_path):
    """A copy of the WSDL, after replacing texts in its files."""

    def copy(replacements):
        for source in WSDL.parent.rglob("*.*"):
            text = source.read_text()
            for old, new in replacements.items():
                text = text.replace(old, new)
            target = tmp_path / source.relative_to(WSDL.parent)
            target.parent.mkdir(exist_ok=True)
            target.write_text(text)
        return tmp_path / WSDL.name

    return copy


def test_each_operation_is_one_tool(tools):
    assert list(tools.by_name) == ["find", "admit", "gate_close", "feed", "legacy"]
    assert tools.config.warnings == []


def test_an_encoding_that_is_not_soap_s_is_skipped(tmp_path, copy):
    tools = Tools(tmp_path, copy({'use="encoded"': 'use="encoded" encodingStyle="urn:rdf"'}))
    (warning,) = tools.config.warnings
    assert "Skipped legacy: its encoding, urn:rdf, is not SOAP's" in warning


def test_patterns_and_a_prefix(tmp_path):
    tools = Tools(tmp_path, WSDL, operations=["f*", "gate.close"], prefix="zoo.")
    assert list(tools.by_name) == ["zoo_find", "zoo_gate_close", "zoo_feed"]
    assert tools.config.warnings == []


@pytest.mark.parametrize(
    ("fields", "mention"),
    [
        ({"operations": ["Fi*"]}, 'No operation matches "Fi\\*". The WSDL has find.'),
        ({"operations": []}, "at least one"),
        ({"port": "other"}, "Use plain or addressed"),
        ({"url": None}, "has no `url`"),
    ],
)
def test_a_wrong_choice_stops_the_start(tmp_path, fields, mention):
    with pytest.raises(ConfigError, match=mention):
        Tools(tmp_path, WSDL, **fields)


def test_files_saved_from_a_service_are_found_by_their_namespace(tmp_path, copy):
    url = "http://zoo.invalid/Zoo.svc?"
    wsdl = copy({"zoo-interface.wsdl": url + "wsdl=wsdl0", "types/zoo.xsd": url + "xsd=xsd0"})
    shutil.move(tmp_path / "types" / "zoo.xsd", tmp_path / "zoo.types.xsd")
    tools = Tools(tmp_path, wsdl.name, operations="admit")
    assert tools.config.warnings == []
    assert b"wingspan>0.25<" in tools.request("admit", {"animal": BIRD})


def test_a_schema_that_is_only_on_the_web_is_named(tmp_path, copy):
    tools = Tools(tmp_path, copy({"types/zoo.xsd": "http://zoo.invalid/types.xsd"}))
    assert "http://zoo.invalid/types.xsd" in tools.config.warnings[0]
    assert "Skipped feed: no schema on disk defines its type" in tools.config.warnings[1]


@pytest.mark.parametrize(
    ("replacements", "mention"),
    [
        ({"types/zoo.xsd": "types/gone.xsd"}, 'imports "types/gone.xsd", which is not on disk'),
        ({"</portType>": ""}, r"zoo-interface.wsdl: .* not well-formed at line \d+"),
        ({"definitions": "description", "schemas.xmlsoap.org/wsdl/": "www.w3.org/ns/wsdl"}, "2.0"),
        ({"/wsdl/soap": "/wsdl/other"}, "no SOAP binding"),
    ],
)
def test_a_wsdl_that_cannot_be_used_stops_the_start(tmp_path, copy, replacements, mention):
    with pytest.raises(ConfigError, match=mention):
        Tools(tmp_path, copy(replacements))


@pytest.mark.parametrize(
    ("replacements", "name"),
    [
        ({USING: f'<UsingAddressing xmlns="{OLD}/policy"/>'}, "find"),
        ({USING: "", WSAM: OLD}, "admit"),
    ],
)
def test_the_addressing_of_2004(tmp_path, copy, replacements, name):
    tools = Tools(tmp_path, copy(replacements), port="addressed")
    sent = tools.request(name, {"id": 1} if name == "find" else {"animal": BIRD})
    action, message_id, to, reply_to = etree.fromstring(sent).find("{*}Header")
    assert (action.tag, to.tag, to.text) == (f"{{{OLD}}}Action", f"{{{OLD}}}To", URL)
    assert action.text == {"find": "urn:zoo:Zoo:findRequest", "admit": "urn:zoo:Admit"}[name]
    assert message_id.text.startswith("urn:uuid:")
    assert reply_to.findtext(f"{{{OLD}}}Address") == f"{OLD}/role/anonymous"


def test_addressing_that_is_only_offered_is_not_used(tmp_path, copy):
    wsdl = copy({USING: '<wsaw:UsingAddressing wsp:Optional="true"/>'})
    assert b"Header" not in Tools(tmp_path, wsdl, port="addressed").request("find", {"id": 1})


@pytest.mark.parametrize(
    ("path", "replacements", "version"),
    [
        ("/other", {}, SOAP_11),
        ("/12", {}, SOAP_12),
        ("/", {'"document" transport="http://schemas.xmlsoap.org/soap/http': TCP}, SOAP_12),
    ],
)
def test_the_port_is_the_one_at_the_url(tmp_path, copy, path, replacements, version):
    tools = Tools(tmp_path, copy(replacements), url=f"http://127.0.0.1:9{path}")
    assert tools.by_name["find"].operation.envelope == version


def test_a_document_part_with_a_type(tmp_path):
    wsdl = write_large_wsdl(tmp_path / "typed.wsdl", 1, cycle=2, type_count=2)
    wsdl.write_text(wsdl.read_text().replace('element="t:op0"', 'type="t:T0"'))
    sent = etree.fromstring(Tools(tmp_path, wsdl).request("op0", {"f0": 1}))
    assert sent.findtext("{*}Body/p/f0") == "1"


def test_a_reply_may_name_its_declared_type(tmp_path):
    wsdl = write_large_wsdl(tmp_path / "base.wsdl", 1, cycle=2, type_count=2)
    wsdl.write_text(wsdl.read_text().replace('type="t:T0"/>', 'type="t:Base"/>'))
    reply = envelope('<op0 xmlns="urn:t" i:type="Base"/>')
    assert Tools(tmp_path, wsdl).reply("op0", reply) == {"@type": "Base"}


def test_a_thousand_operations_must_be_chosen_from_and_stay_small(tmp_path):
    wsdl = write_large_wsdl(tmp_path / "large.wsdl", 1_200)
    with pytest.raises(ConfigError, match="1,200 operations") as caught:
        Tools(tmp_path, wsdl)
    assert all(f"op{number}" in str(caught.value) for number in range(1_200))
    tools = Tools(tmp_path, wsdl, operations=["op119?"])
    assert len(tools.by_name) == 10
    assert len(json.dumps(tools.by_name["op1199"].listing, separators=(",", ":"))) < 70_000
    value = {"f0": 1, "other": {"@type": "T299", "f299": 2}}
    body = tools.request("op1199", value).decode().partition("\n")[2]
    assert tools.reply("op1199", body) == value
    assert tools.reply("op1199", envelope(""))["#hints"]


def write_plain_wsdl(folder, count):
    wsdl = write_large_wsdl(folder / "large.wsdl", count, cycle=1, type_count=1)
    wsdl.write_text(wsdl.read_text().replace('type="t:T0"/>', 'type="x:int"/>'))
    return wsdl


@pytest.mark.parametrize(
    "fields",
    [{}, {"operations": "*"}, {"operations": ["op?", "op??"]}, {"operations": ["op0", "*"]}],
)
def test_the_default_and_globs_select_at_most_fifty(tmp_path, fields):
    assert len(Tools(tmp_path, write_plain_wsdl(tmp_path, 50), **fields).by_name) == 50
    with pytest.raises(ConfigError, match="51 operations") as caught:
        Tools(tmp_path, write_plain_wsdl(tmp_path, 51), **fields)
    assert ", ".join(sorted(f"op{number}" for number in range(51))) in str(caught.value)


def test_operations_named_in_full_may_be_more(tmp_path):
    names = [f"op{number}" for number in range(10, 70)]
    tools = Tools(tmp_path, write_plain_wsdl(tmp_path, 70), operations=["op?", *names])
    assert (len(tools.by_name), list(tools.config.warnings)) == (70, [])


def test_the_rules_between_arguments_use_their_published_names(tmp_path):
    wsdl = write_large_wsdl(tmp_path / "base.wsdl", 1, cycle=2, type_count=2)
    wsdl.write_text(wsdl.read_text().replace('type="t:T0"/>', 'type="t:Base"/>'))
    schema = Tools(tmp_path, wsdl).by_name["op0"].listing["inputSchema"]
    values = [{"type": "T1", "f1": 1}, {"type": "T1"}, {"f1": 1}]
    fits = jsonschema.Draft202012Validator(schema).is_valid
    assert list(map(fits, values)) == [True, False, False]
