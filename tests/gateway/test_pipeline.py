"""Pipelines and their `http` step, through the real command."""

import json
from base64 import b64encode
from types import SimpleNamespace

import pytest

from tests.gateway.backends import (
    FAILURES,
    error_of,
    http_step,
    multipart,
    pipeline,
    plugin,
    reserved_port,
    text_of,
    transform_step,
    web_service,
    write_config,
)
from tests.servers import request, stdio_server, tool_call, wait_until

SECRET = "s3cr&t/token"
BODY = "/steps/fetch/output/body"
SCHEMA = {
    "type": "object",
    "properties": {"id": {"$ref": "#/$defs/id"}, "slow": {"pattern": "^(a|aa)+$"}},
    "required": ["id"],
    "$defs": {"id": {"type": "integer"}},
}


def tools(url, dead_url, other_url):
    fetch, decode = http_step(url), transform_step("decode", "xml_to_json", BODY)
    encode = transform_step("encode", "json_to_xml", "/arguments", root_name="q")
    encoded = "/steps/encode/output/arguments"
    latin = {"Content-Type": "text/xml; charset=iso-8859-1"}
    return [
        pipeline("raw", fetch),
        pipeline("chained", fetch),
        pipeline("sent_as_xml", fetch),
        pipeline("decoded", fetch, decode),
        pipeline("whole", fetch, decode, result=""),
        pipeline("picked", fetch, decode, result=f"{BODY}/a/b"),
        pipeline("soap", encode, http_step(url, body=encoded, method="PUT"), result="/status"),
        pipeline("latin", encode, http_step(url, body=encoded, headers=latin)),
        pipeline("query", http_step(f"{url}/find?tenant=a%20b", method="get")),
        pipeline("secret", http_step(url, headers={"Authorization": "Bearer ${env.ERP_TOKEN}"})),
        pipeline("hurried", http_step(url, timeout_ms=300)),
        pipeline("small", http_step(url, max_response_bytes=100)),
        pipeline("tolerant", http_step(url, expected_status_codes=[404])),
        pipeline("faults_expected", http_step(url, expected_status_codes=[200, 500])),
        pipeline("other.service", http_step(other_url)),
        pipeline("proxied", http_step(dead_url, proxy=url.replace("//", "//me:${env.PROXY}@"))),
        pipeline("dead", http_step(dead_url)),
        pipeline("checked", fetch, input_schema=SCHEMA, description="Checks.", title="Checked"),
    ]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipeline")
    plugins = [
        plugin("in", "json_to_xml", "", "arguments", ["sent_as_xml"], root_name="q"),
        plugin("out", "xml_to_json", "/structuredContent/body", "result", ["chained"]),
    ]
    (folder / "netrc").write_text("default login me password from-netrc")
    with (
        web_service() as service,
        web_service() as elsewhere,
        web_service() as other,
        reserved_port() as (_, dead_url),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("ERP_TOKEN", SECRET)
        patch.setenv("PROXY", "pr0xy-pass")
        patch.setenv("NETRC", str(folder / "netrc"))
        for name in ("http_proxy", "all_proxy"):
            patch.setenv(name, elsewhere.url)
        patch.setenv("no_proxy", "")
        config = write_config(folder, tools(service.url, dead_url, other.url), plugins=plugins)
        with stdio_server("gateway", config, "--timeout", "3") as gateway:
            yield SimpleNamespace(
                gateway=gateway, service=service, elsewhere=elsewhere, other=other
            )


@pytest.fixture
def gateway(running):
    return running.gateway


@pytest.fixture
def service(running):
    running.service.will_answer("<a><b>1</b></a>")
    return running.service


def test_only_the_configured_tools_are_listed(gateway):
    gateway.send(request(1, "tools/list"))
    listed = gateway.receive()["result"]["tools"]
    assert [tool["name"] for tool in listed] == [tool["name"] for tool in tools("", "", "")]
    assert listed[-1] == {
        "name": "checked",
        "title": "Checked",
        "description": "Checks.",
        "inputSchema": SCHEMA,
        "annotations": {"title": "Checked"},
    }
    assert listed[0]["inputSchema"] == {"type": "object", "properties": {}}
    assert gateway.log.count('The tool name "other.service" is outside') == 1
    assert "There is no tool `xml_query`" in error_of(gateway.call("xml_query"))


def test_arguments_go_as_json_and_the_output_is_status_and_body(gateway, service):
    result = gateway.call("raw", id="é", n=[1])
    assert result["structuredContent"] == {"status": 200, "body": "<a><b>1</b></a>"}
    assert json.loads(text_of(result)) == result["structuredContent"]
    (sent,) = service.requests
    assert (sent.method, sent.headers["Content-Type"]) == ("POST", "application/json")
    assert json.loads(sent.body) == {"id": "é", "n": [1]}


def test_after_a_transform_the_result_is_just_the_slot(gateway, service):
    result = gateway.call("decoded")
    assert result["structuredContent"] == {"a": {"b": "1"}}
    assert text_of(result) == '{"a":{"b":"1"}}'


def test_the_whole_output_is_the_context_with_one_slot_replaced(gateway, service):
    assert gateway.call("whole", id=7)["structuredContent"] == {
        "arguments": {"id": 7},
        "tool_name": "whole",
        "steps": {"fetch": {"output": {"status": 200, "body": {"a": {"b": "1"}}}}},
        "context": {"request_id": "call", "transport": "stdio"},
    }


def test_result_picks_something_else(gateway, service):
    assert text_of(gateway.call("picked")) == "1"
    service.will_answer("<z/>")
    assert f"{BODY}/a/b finds nothing" in error_of(gateway.call("picked"))


def test_a_transform_can_make_the_request(gateway, service):
    assert text_of(gateway.call("soap", id="<é>")) == "200"
    gateway.call("latin", id="é")
    gateway.call("sent_as_xml", id=1)
    assert [(it.method, it.headers["Content-Type"], it.body) for it in service.requests] == [
        ("PUT", "text/xml; charset=utf-8", "<q><id>&lt;é&gt;</id></q>".encode()),
        ("POST", "text/xml; charset=iso-8859-1", b"<q><id>\xe9</id></q>"),
        ("POST", "text/xml; charset=utf-8", b"<q><id>1</id></q>"),
    ]
    assert "iso-8859-1" in error_of(gateway.call("latin", id="€"))


def test_a_number_keeps_its_digits(gateway, service):
    call = json.dumps(tool_call(1, "soap", price=0.5)).replace("0.5", "0.1234567890123456789012")
    gateway.send(call.encode())
    assert not gateway.receive()["result"]["isError"]
    assert service.requests[0].body == b"<q><price>0.1234567890123456789012</price></q>"


def test_a_failed_step_fails_the_call_and_stops_the_rest(gateway, service):
    assert 'step "encode" failed' in error_of(gateway.call("soap", **{"no name": 1}))
    assert service.requests == []
    service.will_answer("<a>private</b>")
    message = error_of(gateway.call("decoded"))
    assert 'step "decode" failed' in message
    assert "private" not in message


def test_the_chain_runs_on_pipelines_too(gateway, service):
    result = gateway.call("chained")
    assert result["structuredContent"] == {"status": 200, "body": {"a": {"b": "1"}}}
    assert json.loads(text_of(result)) == result["structuredContent"]
    service.will_answer("plain")
    result = gateway.call("chained")
    assert (result["isError"], result["structuredContent"]["body"]) == (False, "plain")
    assert [failure["plugin"] for failure in result["_meta"][FAILURES]] == ["out"]


def test_arguments_reach_only_the_query(gateway, service):
    gateway.call("query", Host="x\r\nA: 1", path="/../b#?&", n=[1, True], none=None, o={"k": 1})
    (sent,) = service.requests
    assert (sent.method, sent.body) == ("GET", b"")
    assert sent.path == (
        "/find?tenant=a%20b&Host=x%0D%0AA%3A+1&path=%2F..%2Fb%23%3F%26&n=1&n=true&o=%7B%22k%22%3A1%7D"
    )
    assert sent.headers.keys() == ["Host", "User-Agent"]
    assert "set by the operator" in error_of(gateway.call("query", tenant="other"))
    assert "too long" in error_of(gateway.call("query", q="x" * 100_000))


@pytest.mark.parametrize(
    ("body", "content_type", "expected"),
    [
        (b"<a>\xe9</a>", "text/xml; charset=ISO-8859-1", "é"),
        (b'<?xml version="1.0" encoding="utf-8"?><a>\x80</a>', 'text/xml;charset="cp1252"', "€"),
        (b'<?xml version="1.0" encoding="ISO-8859-1"?><a>\xe9</a>', "text/xml", "é"),
        ("<a>é</a>".encode("utf-16"), "application/xml", "é"),
        ("\ufeff<a>é</a>".encode(), "text/xml; charset=utf-8", "é"),
        ("\ufeff<a>é</a>".encode(), "text/xml; charset=iso-8859-1", "é"),
        ("<a>é</a>".encode("utf-16"), "text/xml; charset=utf-8", "é"),
        ("<a>é</a>".encode(), "text/xml", "é"),
    ],
)
def test_the_charset_decides_and_then_xml(gateway, service, body, content_type, expected):
    service.will_answer(body, headers={"Content-Type": content_type})
    assert gateway.call("decoded")["structuredContent"] == {"a": expected}


@pytest.mark.parametrize("parameter", ["", "; charset=utf-8", "; charset=unheard-of"])
def test_bytes_that_do_not_fit_are_never_guessed_at(gateway, service, parameter):
    service.will_answer(b"<a>\xe9</a>", headers={"Content-Type": "text/xml" + parameter})
    assert "charset" in error_of(gateway.call("raw"))


@pytest.mark.parametrize(
    "fault",
    [
        "<faultcode>s:Client</faultcode><faultstring>No &lt;order&gt;</faultstring>",
        "<s:Code><s:Value>s:Client</s:Value></s:Code><s:Reason><s:Text>No &lt;order&gt;</s:Text>"
        "</s:Reason>",
    ],
)
def test_a_soap_fault_reaches_the_caller(gateway, service, fault):
    envelope = (
        f'<s:Envelope xmlns:s="urn:s"><s:Body><s:Fault>{fault}</s:Fault></s:Body></s:Envelope>'
    )
    service.will_answer(envelope, 500)
    message = error_of(gateway.call("decoded"))
    assert all(part in message for part in ("500", "s:Client", "No <order>"))
    assert len(service.requests) == 1


FAULT = (
    '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><s:Fault>'
    '<faultstring>No</faultstring><detail><error code="42"><Locked/></error></detail>'
    "</s:Fault></s:Body></s:Envelope>"
)


@pytest.mark.parametrize("tool", ["raw", "picked", "faults_expected"])
@pytest.mark.parametrize("status", [200, 500])
@pytest.mark.parametrize(("body", "headers"), [(FAULT, {}), multipart(FAULT)], ids=["xml", "mtom"])
def test_any_fault_is_an_error_with_all_its_detail(gateway, service, tool, status, body, headers):
    service.will_answer(body, status, headers)
    assert error_of(gateway.call(tool)).splitlines()[1:] == [
        "faultstring: No",
        "detail/error/@code: 42",
        "detail/error/Locked",
    ]


def test_data_that_is_named_fault_is_no_fault(gateway, service):
    service.will_answer(FAULT.replace("<s:Fault", '<d:Fault xmlns:d="urn:d"').replace("s:F", "d:F"))
    assert not gateway.call("raw")["isError"]


def test_mtom_is_read_and_no_attachment_is_lost(gateway, service):
    include = '<x:Include xmlns:x="http://www.w3.org/2004/08/xop/include" href="cid:0%40a"/>'
    binary = b"\x00\xff\r\n\r--uuid\n\r"
    body, headers = multipart(f"<a>é{include}</a>", binary, b"other")
    service.will_answer(body, headers=headers)
    assert gateway.call("raw")["structuredContent"] == {
        "status": 200,
        "body": f"<a>é{b64encode(binary).decode()}</a>",
        "attachments": [{"content_id": "1@a", "content_type": "text/plain", "base64": "b3RoZXI="}],
    }
    service.will_answer(body[:-20], headers=headers)
    assert "cut short" in error_of(gateway.call("raw"))


def test_a_configured_proxy_is_used_and_its_password_stays_hidden(gateway, service):
    basic = b64encode(b"me:pr0xy-pass").decode()
    service.will_answer(f"<a>{basic}</a>")
    assert gateway.call("proxied")["structuredContent"]["body"] == "<a>[hidden]</a>"
    (sent,) = service.requests
    assert sent.path.startswith("http://127.0.0.1:")
    assert sent.headers["Proxy-Authorization"] == f"Basic {basic}"


def test_calls_that_hang_on_one_tool_starve_no_other(running, gateway, service):
    service.will_answer("", manner="dripping")
    gateway.send(*(tool_call(number, "raw") for number in range(110)))
    wait_until(lambda: len(service.requests) >= 100)
    assert gateway.call("other.service")["structuredContent"]["body"] == "<ok/>"
    assert len(running.other.requests) == 1
    service.manner = "at once"
    assert sorted(gateway.receive()["id"] for _ in range(110)) == list(range(110))


def test_the_status_must_be_expected(gateway, service):
    assert "status 200" in error_of(gateway.call("tolerant"))
    service.will_answer("a stack trace", 404)
    assert gateway.call("tolerant")["structuredContent"]["status"] == 404
    message = error_of(gateway.call("raw"))
    assert "status 404" in message
    assert "stack trace" not in message


def test_no_redirect_proxy_cookie_or_netrc_is_used(running, gateway, service):
    service.will_answer("", 307, {"Location": running.elsewhere.url, "Set-Cookie": "session=1"})
    for _ in range(2):
        assert "redirect" in error_of(gateway.call("raw"))
    assert running.elsewhere.requests == []
    assert not {"Cookie", "Authorization"} & set(service.requests[1].headers)


def test_a_secret_is_sent_and_never_comes_back(gateway, service):
    echo = "Bearer s3cr&amp;t&#x2F;token"
    service.will_answer(f"<a>{echo}</a>")
    assert gateway.call("secret")["structuredContent"]["body"] == "<a>Bearer [hidden]</a>"
    assert service.requests[0].headers["Authorization"] == f"Bearer {SECRET}"
    service.will_answer(f"<Envelope><Body><Fault><x>{echo}</x></Fault></Body></Envelope>", 500)
    assert "x: Bearer [hidden]\nHint: " in error_of(gateway.call("secret"))
    assert "s3cr" not in gateway.log


def test_a_slow_backend_meets_the_timeout_and_blocks_nothing(gateway, service):
    service.will_answer("", manner="dripping")
    gateway.send(tool_call(1, "raw"))
    wait_until(lambda: service.requests)
    assert "`timeout_ms`, which is 300" in error_of(gateway.call("hurried"))
    service.manner = "at once"
    assert gateway.receive()["id"] == 1


def test_a_dead_backend_is_an_error_and_a_post_is_sent_once(gateway, service):
    message = error_of(gateway.call("dead"))
    assert "cannot be reached" in message
    assert "127.0.0.1" not in message
    service.will_answer("", manner="hanging up")
    assert "closed the connection" in error_of(gateway.call("raw"))
    assert len(service.requests) == 1


@pytest.mark.parametrize("manner", ["at once", "compressed"])
def test_an_oversized_response_is_refused(gateway, service, manner):
    service.will_answer("x" * 100, manner=manner)
    assert not gateway.call("small")["isError"]
    service.will_answer("x" * 101, manner=manner)
    assert "`max_response_bytes`, which is 100" in error_of(gateway.call("small"))


@pytest.mark.parametrize(
    ("xml", "mention"),
    [
        ("<a>" * 100_000, "256"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "e.txt">]><a>&e;</a>', "&e;"),
        (f"<a>{'<b>1</b>' * 400_000}</a>", "max_output_bytes"),
    ],
    ids=["deep", "entity", "large"],
)
def test_hostile_xml_fails_one_call(gateway, service, xml, mention):
    service.will_answer(xml)
    assert mention in error_of(gateway.call("decoded"))


def test_the_input_schema_is_enforced(gateway, service):
    assert "'id' is a required property" in error_of(gateway.call("checked"))
    assert "at /id" in error_of(gateway.call("checked", id="7"))
    assert service.requests == []
    assert not gateway.call("checked", id=7)["isError"]


def test_runaway_work_is_stopped_while_others_are_answered(gateway, service):
    gateway.send(tool_call(1, "checked", id=7, slow="a" * 80 + "!"), request(2, "ping"))
    assert gateway.receive()["id"] == 2
    assert "3 s" in error_of(gateway.receive()["result"])
    assert not gateway.call("decoded")["isError"]
