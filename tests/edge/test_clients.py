"""Both official clients, in both revisions, get what the engine answers natively."""

import json
import subprocess

import pytest
from mcp import Client

from oxml_mcp.limits import EDGE
from oxml_mcp.tools import Host, call_tool, instructions, list_tools
from tests.case_files import assert_case, load_cases
from tests.outside_data import ROOT
from tests.servers import PATIENCE, blocking, stdio_client

CASES = load_cases()
MODES = {"2026-07-28": "auto", "2025-11-25": "legacy"}


def python_client(url, revision):
    client = Client(url, mode=MODES[revision], read_timeout_seconds=PATIENCE)
    with blocking(client) as ask:
        assert client.instructions == instructions()
        return {
            "revision": client.protocol_version,
            "tools": ask("list_tools")["tools"],
            "results": [ask("call_tool", case["tool"], case["arguments"]) for case in CASES],
        }


def typescript_client(url, revision):
    command = ["node", ROOT / "worker" / "test" / "client.ts", url, revision]
    return json.loads(subprocess.check_output(command, input=json.dumps(CASES).encode()))


@pytest.fixture(scope="module", params=MODES)
def revision(request):
    return request.param


@pytest.fixture(scope="module", params=[python_client, typescript_client])
def seen(request, worker, revision):
    return request.param(worker.url, revision)


@pytest.fixture(scope="module")
def native_results():
    # A refusal names the host's own limit.
    return [call_tool(case["tool"], case["arguments"], Host(limits=EDGE)) for case in CASES]


def test_the_revision_is_served(seen, revision):
    assert seen["revision"] == revision


def test_the_tools_are_those_declared(seen):
    assert seen["tools"] == list_tools()


def test_the_native_server_lists_the_same_tools(worker):
    with blocking(stdio_client()) as native, blocking(Client(worker.url)) as edge:
        assert edge("list_tools")["tools"] == native("list_tools")["tools"]


def test_every_case_has_the_native_result(seen, native_results):
    for case, result, native in zip(CASES, seen["results"], native_results, strict=True):
        assert_case(case, result)
        assert {key: result.get(key) for key in native} == native, case["id"]
        assert ("structuredContent" in result) == ("structuredContent" in native), case["id"]
