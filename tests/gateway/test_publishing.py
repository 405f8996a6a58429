from mcp import Client

from tests.gateway.backends import SCRIPTED, write_config
from tests.servers import blocking, http_server, post_stateless, tool_call


def test_republished_header_annotations_are_checked_and_enforced(tmp_path):
    config = write_config(tmp_path, upstreams=[{"name": "erp", "command": SCRIPTED}])
    with http_server("gateway", config) as gateway, blocking(Client(gateway.url)) as ask:
        first, second = (it["inputSchema"]["properties"] for it in ask("list_tools")["tools"])
        assert first["region"] == {"type": "string", "x-mcp-header": "Region"}
        assert second["region"] == {"type": "array"}
        assert '"second" is published without x-mcp-header' in gateway.log
        assert not ask("call_tool", "first", {"region": "eu"})["isError"]
        for headers in ({}, {"Mcp-Param-Region": "us"}):
            with gateway.client(headers=headers) as http:
                refused = post_stateless(http, tool_call(1, "first", region="eu"))
            assert refused.status_code == 400
            assert "Mcp-Param-Region" in refused.json()["error"]["message"]
