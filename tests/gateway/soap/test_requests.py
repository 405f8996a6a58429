import re
from base64 import b64decode
from datetime import UTC, datetime

import pytest
from lxml import etree
from zeep.wsse.username import UsernameToken

from oxml_mcp.errors import ArgumentError
from oxml_mcp.gateway.config import ConfigError
from tests.gateway.soap.oracle import URL, Oracle, Tools, tree
from tests.gateway.soap.zoo import BIRD, WSDL


@pytest.mark.parametrize("name", ["find", "feed"])
def test_seeded_requests_and_replies_equal_zeep_s(tools, oracle, name):
    for seed in range(10):
        oracle.compare(tools, name, seed)


def test_derived_and_recursive_types_and_addressing(tools, oracle):
    area = {"area": [{"label": "pond", "area": [{"label": "reeds"}]}], "label": "north"}
    arguments = {"area": area, "animal": {**BIRD, "born": None}}
    sent = tools.request("admit", arguments)
    assert tree(sent) == tree(oracle.request("admit", arguments)[0])
    assert etree.fromstring(sent).findtext("{*}Header/{*}To") == URL


def test_a_wildcard_takes_an_element_of_another_namespace(tools):
    sent = tools.request("admit", {"note": {"#namespace": "urn:x", "by": "me"}, "animal": BIRD})
    assert etree.fromstring(sent).findtext("{*}Body/{*}admit/{urn:x}note/{urn:x}by") == "me"


def test_a_part_with_only_text_is_one_argument(tools):
    sent = etree.fromstring(tools.request("gate_close", {"ticket": "T-1"}))
    assert sent.findtext("{*}Body/{urn:zoo}ticket") == "T-1"
    assert tools.by_name["gate_close"].operation.http_headers["SOAPAction"] == '""'


def test_soap_12_and_addressing_by_policy(tmp_path, oracle):
    tools = Tools(tmp_path, WSDL, port="addressed")
    theirs, headers = oracle.request("admit", {"animal": BIRD}, "{urn:zoo:bindings}Zoo12")
    assert tree(tools.request("admit", {"animal": BIRD})) == tree(theirs)
    assert tools.by_name["admit"].operation.http_headers == {
        "Content-Type": headers["Content-Type"]
    }
    sent = etree.fromstring(tools.request("find", {"id": 1}))
    assert sent.findtext("{*}Header/{*}Action") == "urn:zoo:Zoo:findRequest"


def test_an_attribute_has_a_portable_name_and_keeps_its_own(tools):
    assert tools.request("find", {"id": 1, "limit": 3}) == tools.request(
        "find", {"@limit": "3", "id": "1", "diet": "", "name": None}
    )
    assert b'limit="3"' in tools.request("find", {"id": 1, "limit": 3})


@pytest.mark.parametrize(
    ("name", "arguments", "mention"),
    [
        ("find", {}, "<.*id> or <.*name> is missing"),
        ("find", {"id": 1, "name": "a"}, "At /name: .* not allowed"),
        ("find", {"id": 1, "diet": "cake"}, 'At /diet: .*"plants" or "meat"'),
        ("find", {"id": 1, "limit": "many"}, "At /limit: .*xs:int"),
        ("find", {"id": 1, "limit": 1, "@limit": 2}, "one argument"),
        ("find", {"nme": "a"}, 'At /nme: .*Did you mean "name"'),
        ("admit", {"animal": {"name": "a"}}, "At /animal/@type: .*Bird, Snake"),
        ("admit", {"animal": {"@type": "Snake", "name": "a"}}, "At /animal/@venomous: .*missing"),
        ("feed", {"grams": 1}, "At /diet: .*missing"),
        ("feed", {"grams": 1.5, "diet": "meat"}, "At /grams: .*xs:int"),
    ],
)
def test_wrong_arguments_are_refused(tools, name, arguments, mention):
    with pytest.raises(ArgumentError, match=mention):
        tools.request(name, arguments)


def test_a_header_part_goes_with_the_operations_that_declare_it(tmp_path, oracle):
    headers = {"Session": {"gate": 7, "key": "${env.KEY}"}}
    tools = Tools(tmp_path, WSDL, {"KEY": "007"}, soap_headers=headers)
    theirs, _ = oracle.request("find", {"id": 1}, _soapheaders={"auth": {"key": "007", "gate": 7}})
    assert tree(tools.request("find", {"id": 1})) == tree(theirs)
    assert b"Session" not in tools.request("gate_close", {"ticket": "T"})


def test_a_header_that_the_wsdl_lacks_goes_with_all(tmp_path):
    tools = Tools(tmp_path, WSDL, soap_headers={"{urn:x}Tenant": "acme"})
    sent = etree.fromstring(tools.request("gate_close", {"ticket": "T"}))
    assert sent.findtext("{*}Header/{urn:x}Tenant") == "acme"


@pytest.mark.parametrize(
    ("headers", "mention"),
    [
        ({"Sesion": {}}, "no header `Sesion`. Use Session"),
        ({"auth": {"gate": 1}}, 'required "key" is missing'),
        ({"auth": {"key": "k", "gate": "${env.KEY}"}}, "/soap_headers/auth/gate: The value"),
    ],
)
def test_a_wrong_header_stops_the_start(tmp_path, headers, mention):
    with pytest.raises(ConfigError, match=re.escape(mention)) as caught:
        Tools(tmp_path, WSDL, {"KEY": "s3cret" * 20}, soap_headers=headers)
    assert "s3cret" not in str(caught.value)


def test_the_username_token_equals_zeep_s(tmp_path):
    token = {"username": "keeper", "password": "p<&ss"}
    sent = Tools(tmp_path, WSDL, username_token=token).request("find", {"id": 1})
    theirs, _ = Oracle(WSDL, wsse=UsernameToken(**token)).request("find", {"id": 1})
    assert tree(sent) == tree(theirs)


def test_the_digest_equals_zeep_s(tmp_path, monkeypatch):
    monkeypatch.setattr("secrets.token_bytes", lambda size: b"n" * size)
    token = {"username": "keeper", "password": "hunter22", "digest": True, "timestamp": True}
    sent = Tools(tmp_path, WSDL, username_token=token).request("find", {"id": 1})
    timestamp, ours = etree.fromstring(sent).find("{*}Header/{*}Security")
    created = datetime.fromisoformat(ours.findtext("{*}Created")).astimezone(UTC)
    nonce = b64decode(ours.findtext("{*}Nonce")).decode()
    wsse = UsernameToken(
        "keeper", "hunter22", use_digest=True, nonce=nonce, created=created, zulu_timestamp=True
    )
    theirs, _ = Oracle(WSDL, wsse=wsse).request("find", {"id": 1})
    theirs = etree.fromstring(theirs).find(".//{*}UsernameToken")
    assert tree(etree.tostring(ours)) == tree(etree.tostring(theirs))
    assert timestamp.findtext("{*}Expires") > timestamp.findtext("{*}Created")
    assert b"hunter22" not in sent
