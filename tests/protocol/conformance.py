"""Runs the official `@modelcontextprotocol/conformance` tool against a server on loopback.

Its other scenarios need capabilities that we do not declare, or its own sample tools and resources.
"""

import json
import subprocess
import tempfile
from pathlib import Path

from tests.outside_data import ROOT
from tests.servers import PATIENCE

NODE = ROOT / "wasm-build/node_modules/.bin/node"
TOOL = ROOT / "worker/node_modules/.bin/conformance"

#: For any server with tools.
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "tools-call-error",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]
RESOURCE_SCENARIOS = ["resources-list"]


def assert_conforms(url, scenario):
    with tempfile.TemporaryDirectory() as folder:
        finished = subprocess.run(
            [NODE, TOOL, "server", "--url", url, "--scenario", scenario, "--output-dir", folder],
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert finished.returncode == 0, finished.stdout + finished.stderr
        [report] = Path(folder).rglob("checks.json")
        statuses = {check["status"] for check in json.loads(report.read_text(encoding="utf-8"))}
    assert "FAILURE" not in statuses, finished.stdout
    assert statuses & {"SUCCESS", "WARNING"}, finished.stdout
