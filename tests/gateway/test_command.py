import json
import re
import subprocess

import pytest

from oxml_mcp import gateway
from oxml_mcp.gateway import command
from oxml_mcp.gateway.config import read_config
from oxml_mcp.gateway.publishing import publish
from tests.gateway.backends import (
    SCRIPTED,
    http_step,
    pipeline,
    plugin,
    transform_step,
    web_service,
    write_config,
)
from tests.gateway.soap.zoo import WSDL
from tests.servers import COMMAND, PATIENCE


@pytest.fixture
def start(monkeypatch, capsys):
    """Runs the command up to where it would serve, and gives "serves" or the refusal."""
    monkeypatch.setattr(command, "run_server", lambda *_: "serves")
    monkeypatch.delenv("OXML_MCP_TOKEN", raising=False)

    def start(*argv):
        try:
            return gateway.main(list(map(str, argv)))
        except SystemExit as exit:
            assert exit.code == 2
            return capsys.readouterr().err

    return start


def test_a_non_loopback_host_needs_the_token(start, tmp_path, monkeypatch):
    argv = [write_config(tmp_path), "--transport", "sse", "--host", "0.0.0.0"]
    assert "needs OXML_MCP_TOKEN" in start(*argv)
    monkeypatch.setenv("OXML_MCP_TOKEN", "token")
    assert start(*argv) == "serves"


def test_the_offload_needs_room(start, tmp_path):
    config = write_config(tmp_path, offload_over_bytes=1)
    assert start(config) == "serves"
    assert "set --keep-mib above 0" in start(config, "--keep-mib", "0")


def test_a_faulty_config_stops_the_start(start, tmp_path):
    config = write_config(tmp_path, colour="red")
    assert start(config).startswith(f"{config}:1:1: There is no field `colour`")
    assert "Cannot read the file" in start(tmp_path / "absent.yaml")


@pytest.mark.parametrize(
    ("config", "mention"),
    [
        ({"upstreams": [{"name": "erp", "command": SCRIPTED}]}, 'Two tools are named "first"'),
        ({"plugins": [plugin("p", "xml_to_json", "", "both", ["ecko"])]}, 'a tool "ecko"'),
    ],
)
def test_names_are_checked_once_the_upstreams_answer(tmp_path, config, mention):
    first = pipeline("first", transform_step("t", "json_to_xml", "/arguments"))
    path = write_config(tmp_path, [first], **config)
    finished = subprocess.run(
        [*COMMAND, "gateway", path], input="", capture_output=True, text=True, timeout=PATIENCE
    )
    assert finished.returncode == 1
    assert re.search(rf"{re.escape(str(path))}:\d+:\d+: ", finished.stderr)
    assert mention in finished.stderr


def test_check_prints_the_tools_and_their_sizes_and_connects_to_nothing(
    start, tmp_path, capsys, caplog
):
    with web_service() as service:
        path = write_config(
            tmp_path,
            [pipeline("order.lookup", http_step(service.url))],
            soap=[{"wsdl": str(WSDL), "url": service.url, "operations": ["f*", "legacy"]}],
            upstreams=[{"name": "erp", "url": service.url}],
            plugins=[plugin("p", "xml_to_json", "/content/0/text", "result", ["upstream_s"])],
        )
        assert start("--check", path) == 0
        assert service.requests == []
    printed = capsys.readouterr()
    _, *rows, total, upstream = (line.replace(",", "").split() for line in printed.out.splitlines())
    assert [row[0] for row in rows] == ["order.lookup", "find", "feed", "legacy"]
    listing, _ = publish(read_config(path, {}).soap_tools[0].listing)
    assert int(rows[1][1]) == len(json.dumps(listing, separators=(",", ":")))
    assert total[:3] == ["4", "tools", str(sum(int(row[1]) for row in rows))]
    assert '"erp"' in upstream
    assert "order.lookup" in caplog.text
