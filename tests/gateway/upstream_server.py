"""A real MCP server that speaks XML. Given a transport and a socket, it serves HTTP."""

import os
import socket
import ssl
import sys

import anyio
import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from pydantic import BaseModel
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.responses import Response

server = MCPServer("erp", log_level="CRITICAL")


class Reply(BaseModel):
    body: str


def echo(body: str) -> Reply:
    return Reply(body=body)


for name in ("echo", "takes_xml", "gives_xml", "round_trip", "broken_slot"):
    server.add_tool(echo, name)


@server.tool(structured_output=False)
def say(body: str) -> str:
    return body


@server.tool()
def invoice(body: str) -> str:
    """The SDK gives this as the text, and again as the `result` of the structured content."""
    return body


@server.tool()
def takes_json(body: dict[str, str]) -> Reply:
    return Reply(body=",".join(body.values()))


@server.tool()
def report(rows: int) -> Reply:
    return Reply(body="<report>" + f"<row>{'x' * 89}</row>" * rows + "</report>")


@server.tool(structured_output=False)
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool(structured_output=False)
async def process_id(after_seconds: float = 0) -> str:
    await anyio.sleep(after_seconds)
    return str(os.getpid())


@server.tool(structured_output=False)
def session(context: Context) -> str:
    return context.request_context.request.headers["mcp-session-id"]


@server.tool()
def die() -> str:
    os._exit(1)


async def refuse_stateless(request, call_next):
    return (
        Response(status_code=400) if "mcp-method" in request.headers else await call_next(request)
    )


if len(sys.argv) == 1:
    server.run()
else:
    app = server.sse_app() if sys.argv[1] == "sse" else server.streamable_http_app()
    if sys.argv[1] == "sessions":
        app.add_middleware(BaseHTTPMiddleware, dispatch=refuse_stateless)
    listening = socket.socket(fileno=int(sys.argv[2]))
    tls = {}
    if sys.argv[3:]:
        tls = {
            "ssl_certfile": f"{sys.argv[3]}/server.pem",
            "ssl_ca_certs": f"{sys.argv[3]}/ca.pem",
            "ssl_cert_reqs": ssl.CERT_REQUIRED,
        }
    uvicorn.Server(uvicorn.Config(app, log_level="critical", **tls)).run([listening])
