import pytest

from oxml_mcp.limits import MIB


def test_the_defaults_are_the_documented_limits(options):
    defaults = options()
    limits = defaults.call_limits
    assert (defaults.host, defaults.max_sessions, defaults.listing) == ("127.0.0.1", 1000, None)
    assert (limits.seconds, limits.memory_bytes) == (30, 2048 * MIB)
    assert (limits.document_bytes, defaults.keep_bytes) == (128 * MIB, 256 * MIB)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "xml.example"])
def test_a_server_open_to_a_network_keeps_and_lists_nothing_unasked(
    options, host, tmp_path, capsys
):
    assert options("--host", host).keep_bytes == 0
    assert options("--host", host, "--keep-mib", 5).keep_bytes == 5 * MIB
    assert options("--host", host, "--documents", tmp_path, token="secret").listing
    for arguments, token in ((["--documents", tmp_path], None), ([], " ")):
        with pytest.raises(SystemExit, match="2"):
            options("--host", host, *arguments, token=token)
        assert "OXML_MCP_TOKEN" in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize("host", ["localhost", "::1", "127.0.0.2"])
def test_loopback_needs_no_token(options, host, tmp_path):
    assert options("--host", host, "--documents", tmp_path).keep_bytes == 256 * MIB
