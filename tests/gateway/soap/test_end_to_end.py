"""The official client, the real command, and spyne, which validates each request with libxml2."""

import json
import re
import threading
import urllib.request
import warnings
from contextlib import ExitStack, contextmanager
from decimal import Decimal as PythonDecimal
from types import SimpleNamespace
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from mcp import Client

from tests.gateway.backends import (
    TLS,
    error_of,
    multipart,
    text_of,
    web_service,
    write_certificates,
    write_config,
)
from tests.gateway.soap.zoo import WSDL, bird, envelope, found
from tests.servers import blocking, http_server, post_stateless, tool_call

with warnings.catch_warnings(action="ignore"):
    spyne = pytest.importorskip("spyne", reason="spyne does not load on this Python")
    from spyne import Array, Boolean, ComplexModel, Date, Decimal, Integer32, Unicode
    from spyne.protocol.soap import Soap11, Soap12
    from spyne.server.wsgi import WsgiApplication

PASSWORD, KEY = "pa55&w0rd", "20481024"


class Line(ComplexModel):
    __namespace__ = "urn:shop:types"
    _type_info = (("sku", Unicode), ("quantity", Integer32), ("price", Decimal))


class Order(ComplexModel):
    __namespace__ = "urn:shop:types"
    _type_info = (("due", Date), ("rush", Boolean), ("lines", Array(Line)))


class Tenant(ComplexModel):
    __namespace__ = "urn:shop"
    name = Unicode


class Shop(spyne.Service):
    __in_header__ = Tenant

    @spyne.rpc(Order, _returns=Order)
    def double(context, order):
        """Doubles each quantity."""
        for line in order.lines:
            line.quantity *= 2
            line.price += PythonDecimal("0.000000000000000001")
        return order

    @spyne.rpc(_returns=Unicode)
    def tenant(context):
        return context.in_header.name

    @spyne.rpc(Unicode(values=["low", "high"], min_occurs=1))
    def fail(context, level):
        raise spyne.Fault("Client.Stock", f"Stock is {level}.")


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def spyne_service(protocol, context=None):
    application = spyne.Application(
        [Shop], "urn:shop", in_protocol=protocol(validator="lxml"), out_protocol=protocol()
    )
    with make_server("127.0.0.1", 0, WsgiApplication(application), handler_class=Quiet) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http{'s' if context else ''}://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("soap")
    with ExitStack() as stack:
        plain, newer = (stack.enter_context(spyne_service(each)) for each in (Soap11, Soap12))
        secure = stack.enter_context(spyne_service(Soap11, write_certificates(folder)))
        service, proxy = (stack.enter_context(web_service()) for _ in range(2))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for name, url in (("11.wsdl", plain), ("12.wsdl", newer)):
            (folder / name).write_bytes(opener.open(url + "?wsdl").read())
        shop = {"wsdl": "11.wsdl", "soap_headers": {"Tenant": {"name": "acme"}}}
        entries = [
            {**shop, "url": plain},
            {**shop, "wsdl": "12.wsdl", "url": newer, "prefix": "newer_"},
            {**shop, "url": secure, "prefix": "tls_", "tls": TLS},
            {**shop, "url": secure, "prefix": "proxy_", "tls": TLS, "proxy": proxy.url},
            {**shop, "url": secure, "prefix": "no_ca_"},
            {**shop, "url": secure, "prefix": "no_cert_", "tls": {"ca_file": "ca.pem"}},
            {
                "wsdl": str(WSDL),
                "url": service.url,
                "username_token": {"username": "keeper", "password": PASSWORD},
                "soap_headers": {"Session": {"key": "${env.ZOO_KEY}"}},
                "headers": {"X-Tenant": "acme"},
            },
        ]
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("ZOO_KEY", KEY)
        config = write_config(folder, soap=entries, offload_over_bytes=5_000)
        gateway = stack.enter_context(http_server("gateway", config))
        ask = stack.enter_context(blocking(Client(gateway.url)))
        yield SimpleNamespace(
            call=lambda name, **arguments: ask("call_tool", name, arguments),
            listed={tool["name"]: tool for tool in ask("list_tools")["tools"]},
            gateway=gateway,
            service=service,
            proxy=proxy,
        )


@pytest.mark.parametrize("prefix", ["", "newer_", "tls_", "proxy_"])
def test_spyne(running, prefix):
    assert running.listed[prefix + "double"]["description"] == "Doubles each quantity."
    line = {"price": "4.50", "quantity": 2, "sku": "007 & é"}
    order = {"lines": {"Line": [line]}, "rush": False, "due": "2024-02-29"}
    result = running.call(prefix + "double", order=order)
    doubled = {**line, "quantity": 4, "price": "4.500000000000000001"}
    assert result["structuredContent"] == {"doubleResult": {**order, "lines": {"Line": [doubled]}}}
    assert json.loads(text_of(result)) == result["structuredContent"]
    assert running.call(prefix + "tenant")["structuredContent"] == {"tenantResult": "acme"}
    assert "Stock is low." in error_of(running.call(prefix + "fail", level="low"))
    assert bool(running.proxy.requests) == (prefix == "proxy_")
    running.proxy.requests.clear()


def test_tls_fails_without_the_private_ca_or_the_client_certificate(running):
    assert "tls.ca_file" in error_of(running.call("no_ca_tenant"))
    assert "tls.cert_file" in error_of(running.call("no_cert_tenant"))


def test_wrong_arguments_are_never_sent(running):
    running.service.will_answer(found("<count>0</count>"))
    assert "At /id" in error_of(running.call("find", id="one"))
    assert running.service.requests == []
    assert running.call("find", id="1")["structuredContent"] == {"count": 0}
    (sent,) = running.service.requests
    assert (sent.headers["SOAPAction"], sent.headers["X-Tenant"]) == ('"urn:zoo:find"', "acme")


def test_the_official_client_accepts_a_reply_that_strays(running):
    running.service.will_answer(found(bird("<z:diet>cake</z:diet>")))
    result = running.call("find", id="1")
    value, hint = text_of(result).split("\n")
    assert json.loads(value) == {"animal": [{"@type": "Bird", "diet": "cake"}]}
    assert result["structuredContent"]["#unexpected"] == json.loads(value)
    assert hint.startswith("Hint: The reply does not fit its schema")


def test_a_decimal_sent_as_a_number_keeps_its_digits(running):
    order = {"lines": {"Line": [{"quantity": 1, "price": 0.5}]}}
    call = tool_call(1, "double", order=order)
    with running.gateway.client() as http:
        post = http.post
        http.post = lambda *path, content, **more: post(
            *path, content=content.replace("0.5", "0.1234567890123456789"), **more
        )
        result = post_stateless(http, call).json()["result"]
    assert '"price":"0.1234567890123456799"' in text_of(result)


def test_a_one_way_operation(running):
    running.service.will_answer("", 202)
    assert running.call("gate_close", ticket="T")["structuredContent"] == {}


def test_mtom_and_a_fault_with_status_200(running):
    include = '<Include xmlns="http://www.w3.org/2004/08/xop/include" href="cid:0@a"></Include>'
    body, headers = multipart(found(f"<count>0</count><photo>{include}</photo>"), b"\xff\xd8")
    running.service.will_answer(body, headers=headers)
    assert running.call("find", id="1")["structuredContent"] == {"count": 0, "photo": "/9g="}
    running.service.will_answer(envelope('<e:Fault><detail><why code="7"/></detail></e:Fault>'))
    assert "detail/why/@code: 7" in error_of(running.call("find", id="1"))


def test_a_large_reply_becomes_a_handle(running):
    running.service.will_answer(found(f"<count>200</count>{bird() * 200}"))
    result = running.call("find", id="1")
    assert len(json.dumps(result)) < 5_000
    handle = result["structuredContent"]["#document"]
    assert handle in text_of(result)
    assert text_of(running.call("xml_query", document=handle, xpath="count(//*:animal)")) == "200"


def test_secrets_are_sent_and_never_come_back(running):
    running.service.will_answer(found("<count>0</count>"))
    running.call("find", id="1")
    sent = running.service.requests[0].body.decode()
    echo = " ".join(re.findall(r"(?:Text\"|:key)>([^<]+)</", sent))
    assert echo == f"{KEY} pa55&amp;w0rd"
    replies = [
        found(f"<count>{KEY}</count>{bird(f'<z:name>{echo}</z:name>')}"),
        found(bird(f"<z:diet>{'x' * 66} {echo}</z:diet>")),  # which a hint cuts short
        envelope(f'<e:Fault><faultstring>{echo}</faultstring><detail k="{echo}"/></e:Fault>'),
        found(f"<count>1</count>{bird(f'<z:name><![CDATA[{PASSWORD}]]></z:name>') * 100}"),
    ]
    for reply in replies:
        running.service.will_answer(reply)
        result = running.call("find", id="1")
        if handle := result.get("structuredContent", {}).get("#document"):
            result = running.call("xml_query", document=handle, xpath="(//*:name)[1]")
        assert "[hidden]" in json.dumps(result)
        assert not re.search("pa55|2048", json.dumps(result))
    assert not re.search("pa55|2048", json.dumps(running.listed) + running.gateway.log)


def test_a_new_worker_loads_the_schema_again(running):
    for worker in running.gateway.workers():
        worker.kill()
    assert running.call("tenant")["structuredContent"] == {"tenantResult": "acme"}
