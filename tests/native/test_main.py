import os
import socket
import subprocess

import pytest

from oxml_mcp.version import __version__
from tests.servers import COMMAND, PATIENCE


def run(*arguments, **environment):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        env={**os.environ, **environment},
    )


def test_help_lists_the_flags_and_commands():
    finished = run("--help")
    assert finished.returncode == 0
    for word in ("--transport", "--documents", "--max-memory-mib", "query", "to-xml", "gateway"):
        assert word in finished.stdout


def test_version():
    assert run("--version").stdout == f"oxml-mcp {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "mention"),
    [
        (["--transport", "pigeon"], "--transport"),
        (["--timeout", "nan"], "--timeout"),
        (["--port", "70000"], "--port"),
        (["--documents", "no/such/folder"], "does not exist"),
        (["quarry"], "quarry"),
    ],
)
def test_a_usage_error_exits_2(arguments, mention):
    finished = run(*arguments)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert mention in finished.stderr.splitlines()[-1]


def test_a_port_in_use_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = run("--transport", "sse", "--port", taken.getsockname()[1])
    assert finished.returncode == 1
    assert finished.stderr.startswith("oxml-mcp: cannot listen on 127.0.0.1")
    assert finished.stderr.count("\n") == 1
