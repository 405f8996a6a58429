import shutil
from pathlib import Path

import pytest

from oxml_mcp.gateway.config import (
    CommandAddress,
    ConfigError,
    Endpoint,
    HttpStep,
    UrlAddress,
    read_config,
)
from oxml_mcp.gateway.soap.operations import SOAP_11, SOAP_12, UsernameToken
from tests.gateway.backends import write_certificates

FIXTURE = Path(__file__).with_name("fixtures") / "release-0.1.yaml"
VARIABLES = {"TOKEN": "t0ken-value", "TWO_LINES": "t0ken-value\r\nX: 1"}
URL = "http://127.0.0.1:9000/soap/order"


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_the_first_release_s_file_still_opens(tmp_path, encoding, line_end):
    path = tmp_path / "gateway.yaml"
    path.write_text(FIXTURE.read_text("utf-8"), encoding, newline=line_end)
    config = read_config(path, VARIABLES)

    incoming, outgoing = config.chain
    assert incoming.config == {"direction": "xml_to_json", "pointer": "/body", "phase": "arguments"}
    assert (incoming.tools, list(outgoing.tools)) == (None, ["erp_save"])
    assert outgoing.config["lossless"] is False
    credentials = {"Authorization": "Bearer t0ken-value"}
    assert [(it.name, it.address, it.prefix, it.timeout_ms) for it in config.upstreams] == [
        (
            "erp",
            CommandAddress(["erp-mcp", "--level", "1.10"], {"KEY": "t0ken-value"}),
            "erp_",
            30_000,
        ),
        ("stock", UrlAddress("http://127.0.0.1:9001/mcp", credentials), "", 5000),
    ]
    assert config.offload_over_bytes == 100_000
    (tool,) = config.pipelines
    assert tool.listing["inputSchema"]["properties"] == {
        "on": {"enum": ["no", "2024-01-31", 1.5, True, None, "1"]}
    }
    address = UrlAddress(URL, {**credentials, "X-Version": "2.10"})
    body = "/steps/encode/output/arguments"
    endpoint = Endpoint(address, 2000, 4096)
    assert tool.steps[1] == HttpStep("fetch", endpoint, "POST", body, [200, 500])
    assert tool.result == "/steps/fetch/output/body/order"
    assert "t0ken" not in repr(config)


def test_the_second_release_s_file_still_opens(tmp_path):
    for source in FIXTURE.parent.glob("release-0.2.*"):
        shutil.copy(source, tmp_path)
    write_certificates(tmp_path)
    config = read_config(tmp_path / "release-0.2.yaml", VARIABLES)

    assert config.warnings == []
    assert [
        (it.name, it.operation.envelope, it.endpoint.address.url) for it in config.soap_tools
    ] == [
        ("erp_GetOrder", SOAP_11, "https://127.0.0.1:9000/erp"),
        ("erp_Cancel", SOAP_11, "https://127.0.0.1:9000/erp"),
        ("GetOrder", SOAP_12, "http://127.0.0.1:9000/erp"),
        ("Cancel", SOAP_12, "http://127.0.0.1:9000/erp"),
    ]
    get, cancel = config.soap_tools[:2]
    session, tenant = ("{urn:orders}Session", {"id": "t0ken-value"}), ("{urn:tenants}Tenant", "007")
    assert [(part.tag, value) for part, _, value in get.headers.parts] == [session, tenant]
    assert [(part.tag, value) for part, _, value in cancel.headers.parts] == [tenant]
    assert get.headers.username_token == UsernameToken("reports", "t0ken-value", True, True)
    assert get.endpoint.address.headers == {"X-Api-Key": "t0ken-value"}
    assert (get.endpoint.timeout_ms, get.endpoint.max_response_bytes) == (2000, 4096)
    step = config.pipelines[0].steps[0]
    for address in (get.endpoint.address, config.upstreams[0].address, step.endpoint.address):
        assert address.proxy == "http://me:t0ken-value@127.0.0.1:3128"
        assert len(address.tls.get_ca_certs()) == 1
    assert "t0ken" not in repr(config)


def tool(fields):
    return f"mcp:\n capabilities:\n  tools:\n  - {{{fields}}}"


def steps(*entries, more=""):
    return tool(f"name: t, backend: {{kind: pipeline, steps: [{', '.join(entries)}]{more}}}")


def http(more="", step_id="a", url=URL):
    return f"{{kind: http, id: {step_id}, url: {url}, {more}}}"


def transform(pointer, step_id="x", plugin="dev.mcpg.transform.xml"):
    config = f"{{direction: xml_to_json, pointer: {pointer}}}"
    return f"{{kind: plugin_transform, id: {step_id}, plugin: {plugin}, config: {config}}}"


def schema(text):
    return tool(f"name: t, input_schema: {text}, backend: {{kind: pipeline, steps: [{http()}]}}")


# » marks the place that the message must give.
@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("»", "empty"),
        ("»- a", "must be a mapping"),
        ("plugins:\n»\t- id: a", "Not YAML"),
        ("plugins: []\n»plugins: []", "given twice"),
        ("»upstream: []", "Did you mean `upstreams`?"),
        ("mcp: {capabilities: {»prompts: []}}", "no field `prompts`"),
        ("plugins: »!include other.yaml", "YAML tag"),
        ("plugins: »{id: a}", "must be a list"),
        ("offload_over_bytes: »1MB", "whole number"),
        ("plugins: [»{class: transform}]", "has no `id`"),
        ("plugins: [{id: »dev.mcpg.transform.csv}]", "Only dev.mcpg.transform.xml"),
        ("plugins: [{id: a, class: »tool_gate}]", "Use: transform"),
        ("plugins: [{id: a}, {id: »a}]", "Two plugins"),
        ("plugins: [{id: a, »config: {phase: both}}]", "`direction` is missing"),
        ("plugins: [{id: a, config: {direction: xml_to_json, »value: 1}}]", "no field `value`"),
        ("plugins: [{id: a, config: {direction: xml_to_json, »pointer: b}}]", "no JSON Pointer"),
        (steps(http("proxy: »'socks5://me:${env.TOKEN}@p'")), "`proxy` must be a whole http"),
        (steps(http("tls: {ca_file: »absent.pem}")), "There is no file"),
        (steps(http("tls: {ca_file: »gateway.yaml}")), "PEM certificates"),
        (steps(http("tls: {cert_file: »gateway.yaml}")), "private key"),
        (steps(http("tls: {»key_file: gateway.yaml}")), "needs its `cert_file`"),
        (f"soap: [{{wsdl: »absent.wsdl, url: {URL}}}]", "Cannot read"),
        ("upstreams: [»{name: a}]", "either `command` or `url`"),
        ("upstreams: [{name: a, »comand: [x]}]", "Did you mean `command`?"),
        ("upstreams: [{name: a, command: »x --stdio}]", "must be a list"),
        ("upstreams: [{name: a, command: »[]}]", "a program"),
        ("upstreams: [{name: a, command: [x], »headers: {}}]", "no field `headers`"),
        ("upstreams: [{name: a, command: [x], prefix: »a b}]", "A prefix"),
        ("upstreams: [{name: a, command: [x]}, {name: »a, command: [y]}]", "Two upstreams"),
        (tool("name: »a b, backend: {}"), "A tool's name"),
        (tool("name: t, backend: {kind: »sql, query: x}"), "Use: pipeline"),
        (tool("name: t, backend: {kind: pipeline, steps: »[]}"), "at least one step"),
        (steps("{kind: »command, id: a}"), "Use: http, plugin_transform"),
        (steps("»{id: a}"), "has no `kind`"),
        (steps(http(), http(step_id="»a")), "Two steps"),
        (steps(http("»retries: 3")), "no field `retries`"),
        (steps(http("method: »trace")), "not supported"),
        (steps(http("timeout_ms: »0")), "whole number"),
        (steps(http("expected_status_codes: [200, »2xx]")), "100 to 599"),
        (steps(http("method: GET, »body: /arguments")), "A GET has no `body`"),
        (steps(http(url="»file:///orders.xml")), "http://"),
        (steps(http(url="»http://127.0.0.1:99999")), "http://"),
        (steps(http(url="»http://me:t0ken@127.0.0.1/")), "Credentials go in `headers`"),
        (steps(http(url="»'http://127.0.0.1/${arguments.id}'")), "Nothing is filled in"),
        (steps(http("headers: {A: »'${arguments.id}'}")), "Only ${env.NAME}"),
        (steps(http("headers: {A: »'${env.UNSET}'}")), "UNSET is not set"),
        (steps(http("headers: {A: »'${env.TWO_LINES}'}")), "one line"),
        (steps(http("headers: {»A B: c}")), "no header"),
        (steps(transform("/arguments", plugin="»other")), 'id "other"'),
        (steps(transform("»/steps/a/output/body"), http()), "no earlier step"),
        (steps(transform("»/steps/x/output")), "no earlier step"),
        (steps(http("body: »/steps/x/output"), transform("/arguments")), "no earlier step"),
        (steps(http(), transform("»/steps/a/body")), "/steps/a/output"),
        (steps(http(), transform("»/steps/a/output/text")), "only /status, /body"),
        (steps(transform("»/body")), "A step sees only"),
        (
            steps(transform("/arguments"), http(), http("body: »/steps/x/output/steps/a", "b")),
            '"a"',
        ),
        (steps(http(), more=", result: »/steps/a/output/body"), "last step's output"),
        (schema("{type: »array}"), "must be object"),
        (schema("{properties: {a: {minimum: »low}}}"), "Not a JSON Schema"),
        (schema("{properties: {a: {pattern: »'('}}}"), "Not a JSON Schema"),
        (schema("{properties: {a: {$ref: »other.json}}}"), "into this schema"),
    ],
)
def test_a_fault_is_refused_with_its_place(tmp_path, text, mention):
    path = tmp_path / "gateway.yaml"
    path.write_text(text.replace("»", ""))
    before = text.partition("»")[0].split("\n")
    with pytest.raises(ConfigError) as caught:
        read_config(path, VARIABLES)
    message = str(caught.value)
    assert message.startswith(f"{path}:{len(before)}:{len(before[-1]) + 1}: ")
    assert mention in message
    assert "t0ken" not in message


@pytest.mark.parametrize(
    ("content", "mention"), [(b"# caf\xe9", "as UTF-8"), (b"&a {<<: *a}", "contains itself")]
)
def test_a_file_that_cannot_be_read_through(tmp_path, content, mention):
    path = tmp_path / "gateway.yaml"
    path.write_bytes(content)
    with pytest.raises(ConfigError, match=mention):
        read_config(path, {})
