"""The life of a connection to an upstream, without a gateway process around it."""

import sys
from contextlib import asynccontextmanager
from dataclasses import replace

import anyio
import httpx2
import psutil
import pytest

from oxml_mcp.gateway import upstream as module
from oxml_mcp.gateway.config import CommandAddress, UpstreamConfig, UrlAddress, read_config
from oxml_mcp.gateway.errors import BackendError
from tests.gateway.backends import (
    SCRIPTED,
    TLS,
    http_upstream,
    reserved_port,
    text_of,
    web_service,
    write_certificates,
    write_config,
)

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def upstream_at(address, timeout_ms=60_000):
    async with anyio.create_task_group() as tasks:
        yield module.Upstream(UpstreamConfig("erp", "place", address, "", timeout_ms), tasks)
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


async def test_a_frozen_upstream_is_started_again():
    async with upstream_at(CommandAddress(SCRIPTED, {})) as upstream:
        frozen = psutil.Process(int(text_of(await upstream.call_tool("first", {}))))
        frozen.suspend()
        patient, upstream.config = upstream.config, replace(upstream.config, timeout_ms=100)
        with pytest.raises(BackendError, match="timeout_ms"):
            await upstream.call_tool("first", {})
        await anyio.sleep(0)
        upstream.config = patient
        assert int(text_of(await upstream.call_tool("first", {}))) != frozen.pid
    assert not frozen.is_running()


@pytest.mark.parametrize(
    ("manner", "names"),
    [("next page", ["first", "second"]), ("same page", ["first"]), ("error", ["first"])],
)
async def test_an_empty_cursor_is_followed(manner, names):
    async with upstream_at(CommandAddress([*SCRIPTED, manner], {})) as upstream:
        await upstream.refresh_tools()
        assert list(upstream.tools) == names


async def test_an_upstream_behind_tls_and_a_proxy(tmp_path):
    write_certificates(tmp_path)
    with (
        reserved_port() as (reserved, url),
        http_upstream(reserved, "streamable-http", tmp_path),
        web_service() as proxy,
    ):
        plain = {"name": "plain", "url": url.replace("http", "https") + "/mcp"}
        full = {**plain, "name": "full", "tls": TLS, "proxy": proxy.url}
        plain, full = read_config(write_config(tmp_path, upstreams=[plain, full]), {}).upstreams
        async with upstream_at(full.address) as upstream:
            assert text_of(await upstream.call_tool("say", {"body": "hello"})) == "hello"
        assert {sent.method for sent in proxy.requests} == {"CONNECT"}
        async with upstream_at(plain.address) as upstream:
            with pytest.raises(BackendError, match="ca_file"):
                await upstream.call_tool("say", {"body": "hello"})
