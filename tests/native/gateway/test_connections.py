"""The life of a connection to an upstream, without a gateway process around it."""

import sys
from contextlib import asynccontextmanager

import anyio
import httpx2
import pytest

from oxml_mcp.native.gateway import upstream as module
from oxml_mcp.native.gateway.config import CommandAddress, UpstreamConfig, UrlAddress
from oxml_mcp.native.gateway.errors import BackendError
from tests.native.gateway.backends import http_upstream, reserved_port, text_of, web_service

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def upstream_at(address):
    async with anyio.create_task_group() as tasks:
        yield module.Upstream(UpstreamConfig("erp", "place", address, "", 60_000), tasks)
        tasks.cancel_scope.cancel()


async def test_a_hung_upstream_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(module, "_LISTING_SECONDS", 0.1)
    silent = CommandAddress([sys.executable, "-c", "import sys; sys.stdin.read()"], {})
    async with upstream_at(silent) as upstream:
        with anyio.fail_after(module._START_SECONDS / 2):
            await upstream.refresh_tools()
        assert upstream.tools is None


async def test_an_expired_session_is_renewed_unnoticed():
    with reserved_port() as (reserved, url), http_upstream(reserved, "sessions"):
        async with upstream_at(UrlAddress(f"{url}/mcp", {})) as upstream:
            session = text_of(await upstream.call_tool("session", {}))
            async with httpx2.AsyncClient(trust_env=False) as http:
                ended = await http.delete(f"{url}/mcp", headers={"Mcp-Session-Id": session})
            assert ended.is_success
            renewed = await upstream.call_tool("session", {})
            assert not renewed["isError"]
            assert text_of(renewed) != session


async def test_headers_go_to_the_upstream_and_to_no_proxy(monkeypatch):
    with web_service() as service, web_service() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        service.will_answer("", 401)
        async with upstream_at(UrlAddress(service.url, {"X-Key": "key"})) as upstream:
            with pytest.raises(BackendError, match="refused"):
                await upstream.call_tool("any", {})
        assert {sent.headers["X-Key"] for sent in service.requests} == {"key"}
        assert proxy.requests == []
