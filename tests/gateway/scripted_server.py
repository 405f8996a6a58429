"""A small MCP server on stdio that does what the SDK's would not.

Its argument says what the cursor "" brings. Each tool answers with the process id.
"""

import json
import os
import sys

MANNER = sys.argv[1] if sys.argv[1:] else "next page"


def tool(name, kind):
    region = {"type": kind, "x-mcp-header": "Region"}
    return {"name": name, "inputSchema": {"type": "object", "properties": {"region": region}}}


def answer(method, params):
    if method == "initialize":
        info = {"name": "scripted", "version": "0"}
        return {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}
    if method == "tools/call":
        return {"content": [{"type": "text", "text": str(os.getpid())}]}
    if method == "tools/list" and ("cursor" not in params or MANNER == "same page"):
        return {"tools": [tool("first", "string")], "nextCursor": ""}
    if method == "tools/list" and MANNER == "next page":
        return {"tools": [tool("second", "array")]}  # no header can mirror an array
    return None


for message in map(json.loads, sys.stdin):
    if "id" in message:
        result = answer(message["method"], message.get("params") or {})
        outcome = {"result": result} if result else {"error": {"code": -32601, "message": "No"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **outcome}), flush=True)
