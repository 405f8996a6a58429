import pytest

from tests.protocol.conformance import NODE, RESOURCE_SCENARIOS, SCENARIOS, TOOL, assert_conforms
from tests.servers import http_server

pytestmark = pytest.mark.skipif(
    not (NODE.exists() and TOOL.exists()), reason="`make mcp-conformance` installs the tool"
)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listed")
    (folder / "a.xml").write_text("<a/>")
    with http_server("--documents", folder) as server:
        yield server.url


@pytest.mark.parametrize("scenario", SCENARIOS + RESOURCE_SCENARIOS)
def test_scenario(url, scenario):
    assert_conforms(url, scenario)
