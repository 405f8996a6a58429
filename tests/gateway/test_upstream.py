"""A real upstream over stdio and HTTP, with the chain and the offload around it."""

import json
import re
from contextlib import ExitStack

import jsonschema
import psutil
import pytest
from mcp import Client
from mcp.client.sse import sse_client

from oxml_mcp.tools import list_tools
from tests.gateway.backends import (
    FAILURES,
    UPSTREAM,
    error_of,
    http_step,
    http_upstream,
    pipeline,
    plugin,
    reserved_port,
    text_of,
    transform_step,
    web_service,
    write_config,
)
from tests.servers import blocking, http_server, request, stdio_server, tool_call, wait_until

TEXT, BODY = "/content/0/text", "/structuredContent/body"
PLUGINS = [
    plugin("encode", "json_to_xml", "/body", "arguments", ["erp_takes_xml", "erp_round_trip"]),
    plugin("decode-in", "xml_to_json", "/body", "arguments", ["erp_takes_json"]),
    plugin(
        "decode", "xml_to_json", BODY, "result", ["erp_gives_xml", "erp_round_trip", "erp_report"]
    ),
    plugin("text", "xml_to_json", TEXT, "result", ["erp_say"]),
    plugin("documented", "xml_to_json", TEXT, "result", ["erp_invoice"]),
    plugin("then", "json_to_xml", f"{TEXT}/a", "result", ["erp_say"], root_name="n"),
    plugin("whole", "json_to_xml", "", "arguments", ["erp_broken_slot"]),
    plugin("kind", "json_to_xml", "/content/0/type", "result", ["erp_broken_slot"], root_name="n"),
]


@pytest.fixture(scope="module")
def service():
    with web_service() as service:
        yield service


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, service):
    upstream = {
        "name": "erp",
        "command": UPSTREAM,
        "prefix": "erp_",
        "env": {"KEY": "${env.ERP_KEY}", "MODE": "plain"},
        "timeout_ms": 2500,
    }
    config = write_config(
        tmp_path_factory.mktemp("upstream"),
        [pipeline("fetch", http_step(service.url))],
        plugins=PLUGINS,
        upstreams=[upstream, {"name": "gone", "command": ["./no-such-program"], "prefix": "gone_"}],
        offload_over_bytes=10_000,
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ERP_KEY", "key-0123")
        with stdio_server("gateway", config, "--keep-mib", "12") as gateway:
            yield gateway


@pytest.fixture(scope="module")
def listed(gateway):
    gateway.send(request(1, "tools/list"))
    return {tool["name"]: tool for tool in gateway.receive()["result"]["tools"]}


def test_tools_are_passed_on_with_their_prefix(gateway, listed):
    assert listed["erp_echo"]["inputSchema"]["properties"]["body"]["type"] == "string"
    result = gateway.call("erp_echo", body="<a/>")
    assert result["structuredContent"] == {"body": "<a/>"}
    assert "_meta" not in result
    assert "body" in error_of(gateway.call("erp_echo"))


@pytest.mark.parametrize(
    ("tool", "sent", "received"),
    [
        ("erp_takes_xml", {"a": {"@k": 1}}, '<a k="1"/>'),
        ("erp_takes_json", "<a>1</a>", "1"),
        ("erp_gives_xml", "<a>1</a>", {"a": "1"}),
        ("erp_round_trip", {"a": 1}, {"a": "1"}),
    ],
)
def test_each_phase_converts_within_the_published_schemas(gateway, listed, tool, sent, received):
    result = gateway.call(tool, body=sent)
    assert result["structuredContent"] == {"body": received}
    jsonschema.validate({"body": sent}, listed[tool]["inputSchema"])
    jsonschema.validate({"body": received}, listed[tool]["outputSchema"])


def test_a_fraction_reaches_the_upstream(gateway):
    gateway.send(
        json.dumps(tool_call(1, "erp_process_id", after_seconds=9.5))
        .replace("9.5", "0.010")
        .encode()
    )
    assert not gateway.receive()["result"]["isError"]


def test_the_chain_runs_in_order_and_a_text_slot_gets_json_text(gateway):
    assert text_of(gateway.call("erp_say", body="<a>1</a>")) == '{"a":"<n>1</n>"}'


def test_text_and_structured_content_stay_in_step(gateway, listed):
    result = gateway.call("erp_invoice", body="<a>1</a>")
    assert (text_of(result), result["structuredContent"]) == ('{"a":"1"}', {"result": {"a": "1"}})
    jsonschema.validate(result["structuredContent"], listed["erp_invoice"]["outputSchema"])
    assert text_of(gateway.call("erp_gives_xml", body="<a>1</a>")) == '{"body":{"a":"1"}}'


def test_a_failure_is_logged_and_recorded_and_the_value_goes_on(gateway):
    result = gateway.call("erp_round_trip", body="<payload>")
    assert (result["isError"], result["structuredContent"]) == (False, {"body": "<payload>"})
    first, second = result["_meta"][FAILURES]
    assert (first["plugin"], first["phase"]) == ("encode", "arguments")
    assert (second["plugin"], second["phase"]) == ("decode", "result")
    assert "not well-formed" in second["message"]
    assert "decode failed on the result of erp_round_trip" in gateway.log
    assert "payload" not in gateway.log


def test_a_conversion_that_would_break_the_protocol_is_a_failure(gateway):
    result = gateway.call("erp_broken_slot", body="x")
    assert (result["content"][0]["type"], result["structuredContent"]) == ("text", {"body": "x"})
    assert [failure["plugin"] for failure in result["_meta"][FAILURES]] == ["whole", "kind"]


def test_an_upstream_gets_only_the_variables_that_are_named(gateway):
    values = [text_of(gateway.call("erp_variable", name=it)) for it in ("MODE", "KEY", "ERP_KEY")]
    assert values == ["plain", "[hidden]", "unset"]


def test_a_slow_upstream_meets_the_timeout(gateway):
    before = text_of(gateway.call("erp_process_id"))
    assert "`timeout_ms`" in error_of(gateway.call("erp_process_id", after_seconds=600))
    assert text_of(gateway.call("erp_process_id")) == before


def test_an_upstream_that_dies_is_started_again(gateway):
    before = int(text_of(gateway.call("erp_process_id")))
    assert 'upstream "erp" stopped' in error_of(gateway.call("erp_die"))
    assert int(text_of(gateway.call("erp_process_id"))) != before


def test_an_upstream_that_never_started_is_named(gateway):
    assert 'upstream "gone" may have it' in error_of(gateway.call("gone_echo"))
    assert 'upstream "gone" cannot be started' in gateway.log


def test_xml_too_large_to_convert_is_kept_and_can_be_queried(gateway, listed):
    result = gateway.call("erp_report", rows=50_000)
    assert len(json.dumps(result)) < 5_000
    jsonschema.validate(result["structuredContent"], listed["erp_report"]["outputSchema"])
    assert "max_output_bytes" in result["_meta"][FAILURES][0]["message"]
    summary = result["structuredContent"]["body"]
    assert "5,000,017 bytes" in summary
    assert json.loads(text_of(result)) == {"body": summary}
    handle = re.search(r"doc:\S+", summary)[0]
    assert text_of(gateway.call("xml_query", document=handle, xpath="count(//row)")) == "50000"
    assert len([name for name in listed if name.startswith("xml_")]) == len(list_tools())


@pytest.mark.parametrize(
    ("body", "failures"),
    [(f"<a>{'x' * 9_993}</a>", 0), ("x" * 20_000, 0), ("[" * 20_000, 0), ("<a>" + "x" * 20_000, 1)],
    ids=["at the size", "no XML", "no JSON", "malformed"],
)
def test_what_cannot_be_queried_or_is_small_stays(gateway, service, body, failures):
    service.will_answer(body)
    result = gateway.call("fetch")
    assert result["structuredContent"]["body"] == body
    assert len(result.get("_meta", {}).get(FAILURES, [])) == failures


def test_a_pipeline_is_offloaded_too(gateway, service):
    service.will_answer(f"<a>{'x' * 9_994}</a>")
    assert "Root element: a" in gateway.call("fetch")["structuredContent"]["body"]


def test_the_upstream_ends_with_the_gateway(gateway):
    upstream = psutil.Process(int(text_of(gateway.call("erp_process_id"))))
    gateway.process.stdin.close()
    assert gateway.process.wait() == 0
    wait_until(lambda: not upstream.is_running())


@pytest.mark.parametrize(("transport", "path"), [("streamable-http", "/mcp"), ("sse", "/sse")])
def test_over_http_on_both_sides(tmp_path, transport, path):
    with ExitStack() as stack:
        reserved, url = stack.enter_context(reserved_port())
        stack.enter_context(http_upstream(reserved, transport))
        config = write_config(
            tmp_path,
            [
                pipeline(
                    "where", transform_step("t", "json_to_xml", "/context/transport", root_name="t")
                )
            ],
            plugins=[plugin("decode", "xml_to_json", BODY, "result", ["echo"])],
            upstreams=[{"name": "erp", "url": url + path}],
        )
        gateway = stack.enter_context(http_server("gateway", config, transport=transport))
        client = Client(sse_client(gateway.url) if transport == "sse" else gateway.url)
        ask = stack.enter_context(blocking(client))

        assert text_of(ask("call_tool", "where", {})) == f"<t>{transport}</t>"
        # The official client holds each result to the published output schema.
        result = ask("call_tool", "echo", {"body": "<a>1</a>"})
        assert result["structuredContent"] == {"body": {"a": "1"}}

        assert 'upstream "erp" stopped' in error_of(ask("call_tool", "die", {}))
        stack.enter_context(http_upstream(reserved, transport))
        assert text_of(ask("call_tool", "say", {"body": "back"})) == "back"
