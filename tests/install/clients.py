"""Every kind of tool that we declare, through the converters of three model SDKs.

`make test-clients` runs this in their environment. The only model is a stand-in on loopback.
"""

import json
import os
import threading
import warnings
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

os.environ |= {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OTEL_SDK_DISABLED": "true",
    "no_proxy": "127.0.0.1",
}

import anyio
import pytest
from agents.mcp import MCPServerStdio, MCPUtil
from agents.models.chatcmpl_converter import Converter
from google import genai
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_mcp_adapters.tools import load_mcp_tools
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.outside_data import REAL

COMMAND = os.environ["OXML_MCP"]
FIXTURES = Path(__file__).parents[1] / "gateway" / "soap" / "fixtures"
NEVER_CALLED = "http://127.0.0.1:9/"
UNPORTABLE = {
    "properties": {
        "level": {"type": ["integer", "null"], "enum": [1, 2, None]},
        "ids": {"type": ["array", "string"], "items": {"type": "string"}},
        "more": {"type": "object", "additionalProperties": True},
    },
    "anyOf": [{"required": ["level"]}, {"required": ["ids"]}],
    "additionalProperties": False,
}


def soap(wsdl, **fields):
    return {"wsdl": str(wsdl), "url": NEVER_CALLED, "prefix": f"{wsdl.stem}_", **fields}


def gateway_config(kind):
    if kind == "real WSDL files":
        if not (files := sorted((REAL / "wsdl").glob("*.wsdl"))):
            pytest.skip("the real WSDL files are absent")
        return {"soap": [soap(it, operations="[CR]*" if it.stem == "ec2" else "*") for it in files]}
    steps = [{"kind": "http", "id": "fetch", "url": NEVER_CALLED}]
    backend = {"kind": "pipeline", "steps": steps}
    tool = {"name": "pipeline", "input_schema": UNPORTABLE, "backend": backend}
    encode = {"direction": "json_to_xml", "pointer": "/xml", "phase": "arguments"}
    return {
        "soap": [
            soap(FIXTURES / "zoo.wsdl"),
            soap(FIXTURES / "encoded.wsdl"),
            soap(FIXTURES / "shop.wsdl", port="Orders"),
        ],
        "mcp": {"capabilities": {"tools": [tool]}},
        "upstreams": [{"name": "xml", "command": [COMMAND], "prefix": "up_"}],
        "plugins": [{"id": "encode", "tools": ["up_xml_check"], "config": encode}],
    }


@pytest.fixture(params=["server", "saving server", "gateway", "real WSDL files"])
def arguments(request, tmp_path):
    if request.param.endswith("server"):
        return ["--save-to", str(tmp_path)] if "saving" in request.param else []
    (tmp_path / "gateway.yaml").write_text(json.dumps(gateway_config(request.param)))
    return ["gateway", str(tmp_path / "gateway.yaml")]


def with_session(arguments, convert):
    """The listed tools, and what `convert` makes of the session."""

    async def connect():
        server = StdioServerParameters(command=COMMAND, args=arguments)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return (await session.list_tools()).tools, await convert(session)

    return anyio.run(connect)


def assert_all_arguments_arrive(listed, functions):
    assert listed
    assert {it["name"]: list(it["parameters"].get("properties", ())) for it in functions} == {
        tool.name: list(tool.inputSchema["properties"]) for tool in listed
    }


class Gemini(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"candidates": [{"content": {"parts": [{"text": "ok"}]}}]}')


def test_google_genai(arguments):
    async def ask(session):
        options = {"base_url": f"http://127.0.0.1:{model.server_port}"}
        client = genai.Client(vertexai=False, api_key="none", http_options=options)
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Pydantic serializer")  # a value of the wrong type
            await client.aio.models.generate_content(
                model="any", contents="Hello", config={"tools": [session]}
            )

    with HTTPServer(("127.0.0.1", 0), Gemini) as model:
        threading.Thread(target=model.handle_request, daemon=True).start()
        listed, _ = with_session(arguments, ask)
    functions = [it for tool in model.received["tools"] for it in tool["functionDeclarations"]]
    assert_all_arguments_arrive(listed, functions)
    assert all(tool.annotations.title for tool in listed)


@pytest.mark.parametrize("strict", [False, True])
def test_openai_agents(arguments, strict):
    async def convert():
        command = {"command": COMMAND, "args": arguments}
        async with MCPServerStdio(command, client_session_timeout_seconds=120) as server:
            listed = await server.list_tools()
            return listed, [MCPUtil.to_function_tool(tool, server, strict) for tool in listed]

    listed, tools = anyio.run(convert)
    assert_all_arguments_arrive(listed, [Converter.tool_to_openai(it)["function"] for it in tools])


def test_langchain(arguments):
    listed, tools = with_session(arguments, load_mcp_tools)
    assert_all_arguments_arrive(listed, [convert_to_openai_tool(it)["function"] for it in tools])
