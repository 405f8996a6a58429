"""Host, Origin, CORS and the bearer token."""

import shutil

import pytest

from tests.edge.workerd import BUNDLE, serving
from tests.servers import request

LIST = request(1, "tools/list")
APP = "https://app.example.com"
TOKEN = {"Authorization": "Bearer s3cret"}
SETTINGS = {
    "OXML_MCP_TOKEN": "s3cret",
    "OXML_MCP_ALLOWED_ORIGINS": "https://App.example.com:443/, http://other.example:8080",
}


@pytest.fixture(scope="module")
def guarded():
    with serving(**SETTINGS) as running:
        yield running


@pytest.fixture(scope="module")
def deployed_bundle(tmp_path_factory):
    """As on Cloudflare, where nothing says that the worker is served locally."""
    bundle = shutil.copytree(BUNDLE, tmp_path_factory.mktemp("deployed") / "edge")
    lines = (bundle / "config.capnp").read_text().splitlines(keepends=True)
    (bundle / "config.capnp").write_text("".join(x for x in lines if "OXML_MCP_LOCAL" not in x))
    return bundle


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]", 200), ("evil.example", 421), ("localhost.evil.example", 421)],
)
def test_host(worker, host, status):
    assert worker.post(LIST, {"Host": host}).status == status
    assert worker.send("GET", "/healthz", headers={"Host": host}).status == status


def test_by_default_only_local_pages_may_call(worker):
    assert worker.post(LIST, {"Origin": "http://localhost:6274"}).status == 200
    assert worker.post(LIST, {"Origin": APP}).status == 403


@pytest.mark.parametrize("origin", [APP, "http://other.example:8080"])
def test_a_listed_origin_may_read_the_response(guarded, origin):
    reply = guarded.post(LIST, {"Origin": origin, **TOKEN})
    assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (200, origin)
    assert reply.headers["Vary"] == "origin"


@pytest.mark.parametrize(
    "origin", ["null", "http://app.example.com", f"{APP}:8443", f"{APP}.evil.example"]
)
@pytest.mark.parametrize("method", ["POST", "OPTIONS"])
def test_another_origin_is_refused(guarded, method, origin):
    reply = guarded.send(method, headers={"Origin": origin, **TOKEN})
    assert reply.status == 403
    assert "Access-Control-Allow-Origin" not in reply.headers


def test_a_preflight_needs_no_token(guarded):
    asked = "authorization,content-type,mcp-protocol-version"
    reply = guarded.send(
        "OPTIONS", headers={"Origin": APP, "Access-Control-Request-Headers": asked}
    )
    assert reply.status == 204
    assert reply.headers["Access-Control-Allow-Origin"] == APP
    assert reply.headers["Access-Control-Allow-Methods"] == "POST"
    assert reply.headers["Access-Control-Allow-Headers"] == asked


@pytest.mark.parametrize("given", ["", "Bearer", "Bearer s3cre", "Bearer s3crets", "s3cret"])
def test_a_wrong_token_is_refused_in_a_way_that_the_page_can_read(guarded, given):
    reply = guarded.post(LIST, {"Origin": APP, "Authorization": given})
    assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert reply.headers["Access-Control-Allow-Origin"] == APP


def test_the_token_guards_only_the_endpoint(guarded):
    assert guarded.post(LIST).status == 401
    assert guarded.post(LIST, {"Authorization": "bearer s3cret"}).status == 200
    assert guarded.send("GET", "/healthz").status == 200


def test_deployed_it_answers_to_any_host_but_not_to_local_pages(deployed_bundle):
    with serving(deployed_bundle, **SETTINGS) as deployed:
        assert deployed.post(LIST, {"Host": "xml.example.com", **TOKEN}).status == 200
        assert deployed.post(LIST, {"Origin": "http://localhost:6274", **TOKEN}).status == 403


@pytest.mark.parametrize(("settings", "status"), [({}, 200), ({"OXML_MCP_TOKEN": ""}, 401)])
def test_deployed_a_blank_secret_lets_nobody_in(deployed_bundle, settings, status):
    with serving(deployed_bundle, **settings) as deployed:
        assert deployed.post(LIST, {"Authorization": "Bearer "}).status == status
