import argparse

import pytest

from oxml_mcp.native.server.options import add_server_flags, read_options


@pytest.fixture
def options(monkeypatch):
    """Reads flags as the command does, but starts nothing."""

    def read(*arguments, token=None):
        monkeypatch.delenv("OXML_MCP_TOKEN", raising=False)
        if token is not None:
            monkeypatch.setenv("OXML_MCP_TOKEN", token)
        parser = argparse.ArgumentParser()
        add_server_flags(parser)
        return read_options(parser, parser.parse_args(map(str, arguments)))

    return read
