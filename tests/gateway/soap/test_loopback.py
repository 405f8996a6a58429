"""What could mislead a caller, through the official client, the real command and a service."""

import gzip
import json
import shutil
import ssl
import subprocess
from base64 import b64decode
from contextlib import ExitStack
from types import SimpleNamespace

import jsonschema
import pytest
from lxml import etree
from mcp import Client

from tests.gateway.backends import (
    error_of,
    http_step,
    multipart,
    pipeline,
    reserved_port,
    text_of,
    transform_step,
    web_service,
    write_config,
)
from tests.gateway.soap.zoo import ENCODED, SHOP, encoded_reply, envelope
from tests.servers import blocking, http_server, stdio_server

EFFECT = "may have taken effect"
HINT = "The gateway put [hidden] in place of"
FAULT = "<e:Fault><faultstring>{}</faultstring></e:Fault>"


def paid(amount="1", more=""):
    return envelope(f'<Pay xmlns="urn:shop"><amount>{amount}</amount>{more}</Pay>')


def record(content="<Id>1</Id>", header=""):
    return envelope(f'<Record xmlns="urn:shop">{content}</Record>', header)


def write_split_wsdl(folder):
    """Its two imports are both called types.xsd."""
    schema = '<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:{}">{}</schema>'
    imports = ""
    for name, base in (("a", "decimal"), ("b", "string")):
        (folder / name).mkdir()
        definition = f'<simpleType name="T"><restriction base="{base}"/></simpleType>'
        (folder / name / "types.xsd").write_text(schema.format(name, definition))
        location = f"http://shop.invalid/{name}/types.xsd"
        imports += f'<xs:import namespace="urn:{name}" schemaLocation="{location}"/>'
    text = SHOP.read_text().replace('"qualified">', f'"qualified">{imports}')
    text = text.replace('type="xs:decimal"', 'type="a:T" xmlns:a="urn:a"')
    text = text.replace('"note" type="xs:string"', '"note" type="b:T" xmlns:b="urn:b"')
    (folder / "split.wsdl").write_text(text)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    write_split_wsdl(folder)
    with ExitStack() as stack:
        service = stack.enter_context(web_service())
        _, dead_url = stack.enter_context(reserved_port())
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("ERP_NAME", "reports")
        patch.setenv("ERP_PIN", "100200")
        billing = {"wsdl": str(SHOP), "url": service.url, "port": "Billing"}
        entries = [
            {
                "wsdl": str(SHOP),
                "url": {"Orders": f"{service.url}/orders", "Billing": f"{service.url}/billing"},
                "username_token": {"username": "${env.ERP_NAME}", "password": "${env.ERP_PIN}"},
            },
            {**billing, "port": "Orders", "prefix": "fixed_", "soap_headers": {"Cursor": "c"}},
            {**billing, "prefix": "hurried_", "timeout_ms": 300},
            {**billing, "prefix": "dead_", "url": dead_url},
            {**billing, "prefix": "split_", "wsdl": "split.wsdl"},
            {"wsdl": str(ENCODED), "url": service.url},
        ]
        decode = transform_step("decode", "xml_to_json", "/steps/fetch/output/body")
        pipelines = [
            pipeline("decoded", http_step(service.url), decode),
            pipeline("twice", http_step(service.url), http_step(dead_url, "second")),
            pipeline("tunnelled", http_step("https://127.0.0.1:9/", proxy=dead_url)),
        ]
        gateway = stack.enter_context(
            http_server("gateway", write_config(folder, pipelines, soap=entries))
        )
        ask = stack.enter_context(blocking(Client(gateway.url)))
        yield SimpleNamespace(
            call=lambda tool, **arguments: ask("call_tool", tool, arguments),
            listed={tool["name"]: tool for tool in ask("list_tools")["tools"]},
            service=service,
        )


@pytest.fixture
def call(running):
    return running.call


@pytest.fixture
def service(running):
    running.service.will_answer(paid())
    return running.service


def test_each_operation_is_posted_to_its_own_port(call, service):
    call("Pay", amount="1")
    call("List", id=1)
    assert [sent.path for sent in service.requests] == ["/billing", "/orders"]


@pytest.mark.parametrize(
    ("tool", "answer"),
    [
        ("hurried_Pay", {"body": "", "manner": "dripping"}),
        ("Pay", {"body": "", "manner": "hanging up"}),
        ("Pay", {"body": "<html/>", "status": 504}),
        ("Pay", {"body": "<html/>"}),
        ("Pay", {"body": paid()[:-9]}),
        ("Pay", {"body": envelope(FAULT.format("x" * 20_000)), "status": 500}),
        (
            "Pay",
            {"body": gzip.compress(paid().encode())[:-8], "headers": {"Content-Encoding": "gzip"}},
        ),
        ("decoded", {"body": "no XML"}),
        ("twice", {"body": "<ok/>"}),
    ],
)
def test_an_error_after_sending_says_that_the_call_may_have_taken_effect(
    call, service, tool, answer
):
    service.will_answer(**answer)
    message = error_of(call(tool, amount="1"))
    assert EFFECT in message
    assert len(message) < 10_000
    assert len(service.requests) == 1


@pytest.mark.parametrize(("tool", "amount"), [("Pay", "x"), ("dead_Pay", "1"), ("tunnelled", "1")])
def test_an_error_before_sending_does_not(call, service, tool, amount):
    call("Pay", amount="1")
    assert EFFECT not in error_of(call(tool, amount=amount))


@pytest.mark.parametrize("amount", ["1100200.50", "100200.50", "0.100200"])
def test_data_that_resembles_a_configured_value_is_kept(call, service, amount):
    service.will_answer(paid(amount, "<note>reports /srv/reports/2026</note>"))
    expected = {"amount": amount, "note": "reports /srv/reports/2026"}
    assert call("Pay", amount="1")["structuredContent"] == expected
    assert "hidden" not in json.dumps(call("decoded"))


def test_a_hint_tells_of_whatever_is_hidden(call, service):
    service.will_answer(paid(more="<note>pin=100200.</note>"))
    for result in (call("Pay", amount="1"), call("decoded")):
        assert "pin=[hidden]." in text_of(result)
        assert HINT in result["content"][-1]["text"]
        assert HINT in result["structuredContent"]["#hints"][0]
        assert "100200" not in json.dumps(result)
    service.will_answer(envelope(FAULT.format("Wrong: 100200")), 500)
    assert f"Wrong: [hidden]\nHint: {HINT}" in error_of(call("Pay", amount="1"))


@pytest.mark.parametrize("escape", ["&#x1B;", "\x1b", "&#0;"])
def test_a_control_character_loses_neither_a_reply_nor_a_fault(call, service, escape):
    service.will_answer(paid(more=f"<note>{escape}[1mR & D</note>"))
    result = call("Pay", amount="1")["structuredContent"]
    assert result["note"] == "[1mR & D"
    assert "was repaired" in result["#hints"][0]
    service.will_answer(envelope(FAULT.format(f"No {escape}funds")), 500)
    assert "faultstring: No funds" in error_of(call("Pay", amount="1"))


def test_an_envelope_beyond_repair_has_its_cause(call, service):
    service.will_answer(paid(more="<note>"))
    assert "<note>" in error_of(call("Pay", amount="1"))


def test_declared_headers_are_arguments_and_results(running, call, service):
    header = (
        '<Cursor xmlns="urn:shop" e:mustUnderstand="1">page-2</Cursor><z:Trace>t</z:Trace>'
        '<z:Quota e:mustUnderstand="1">0</z:Quota>'
    )
    service.will_answer(record(header=header))
    arguments = {"id": 1, "soap_headers": {"Options": {"size": 5}, "Cursor": "page-1"}}
    jsonschema.validate(arguments, running.listed["List"]["inputSchema"])
    result = call("List", **arguments)["structuredContent"]
    assert result == {"Id": "1", "#headers": {"Cursor": "page-2", "Quota": "0"}}
    call("List", id=1)
    first, second = (etree.fromstring(it.body).find("{*}Header") for it in service.requests)
    assert first.findtext("{urn:shop}Cursor") == "page-1"
    assert first.findtext("{urn:shop}Options/{urn:shop}size") == "5"
    assert second.find("{urn:shop}*") is None


@pytest.mark.parametrize(
    ("tool", "headers", "mention"),
    [
        ("List", {"Options": {"size": "x"}}, "At /soap_headers/Options/size: "),
        ("List", {"{urn:x}Security": "x"}, "The schema has no"),
        ("List", "x", "At /soap_headers: Expected an object"),
        ("fixed_List", {"Cursor": "x"}, "The operator sets it"),
        ("fixed_List", {"{urn:shop}Cursor": "x"}, "The schema has no"),
    ],
)
def test_other_headers_are_refused(call, service, tool, headers, mention):
    assert mention in error_of(call(tool, id=1, soap_headers=headers))
    assert service.requests == []


def test_a_wildcard_may_repeat_a_declared_name(call, service):
    service.will_answer(record("<Id>1</Id><Id>1</Id><Name>Acme</Name>"))
    result = call("List", id=1)["structuredContent"]
    assert (result["Id"], result["Name"]) == ("1", ["Acme"])
    assert not result.keys() & {"#unexpected", "#hints"}


@pytest.mark.parametrize(
    ("kind", "attached"),
    [
        ("message/rfc822", b"Subject: Hi\r\n\tthere\nFrom:a@b\r\n\r\nText \xe9\r\n"),
        ("multipart/mixed; boundary=b", b"--b\r\n\r\nText\r\n--b--\r\n"),
    ],
)
def test_an_attached_message_keeps_every_byte(call, service, kind, attached):
    include = '<Include xmlns="http://www.w3.org/2004/08/xop/include" href="cid:0@a"/>'
    body, headers = multipart(paid(more=f"<mail>{include}</mail>"), attached, attached)
    service.will_answer(
        body.replace(b"@a>\r\n", f"@a>\r\nContent-Type: {kind}\r\n".encode()), 200, headers
    )
    result = call("Pay", amount="1")["structuredContent"]
    (other,) = result["#attachments"]
    assert (b64decode(result["mail"]), b64decode(other["base64"])) == (attached, attached)
    assert other["content_type"] == kind


def test_two_imports_may_have_one_file_name(call, service):
    assert "xs:decimal" in error_of(call("split_Pay", amount="x"))
    assert call("split_Pay", amount="1", note="x")["structuredContent"] == {"amount": "1"}


def test_an_encoded_operation_is_called(call, service):
    service.will_answer(encoded_reply('<saved href="#a"/>', '<r id="a"><i><key>A</key></i></r>'))
    result = call("save", token="t", issues=[{"key": None}])
    assert result["structuredContent"] == {"saved": [{"key": "A"}]}
    assert b'enc:arrayType="ns1:Issue[1]"' in service.requests[0].body


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_a_ca_that_plain_openssl_made_is_trusted(tmp_path):
    """It has no key usage, which Python 3.13 and later demand by default."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for command in (
        f"{new} -subj /CN=ca -keyout ca.key -out ca.pem",
        f"{new} -subj /CN=other -keyout other.key -out other.pem",
        f"{new} -subj /CN=shop -keyout shop.key -out shop.pem -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1",
    ):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tmp_path / "shop.pem", tmp_path / "shop.key")
    with web_service(context) as service:
        tools = [
            pipeline(name, http_step(service.url, tls={"ca_file": f"{name}.pem"}))
            for name in ("ca", "other")
        ]
        with stdio_server("gateway", write_config(tmp_path, tools)) as gateway:
            assert gateway.call("ca")["structuredContent"]["body"] == "<ok/>"
            message = error_of(gateway.call("other"))
    assert "`tls.ca_file` must hold its root CA" in message
    assert EFFECT not in message
