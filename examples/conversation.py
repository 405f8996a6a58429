"""What the examples share: the official client, connected to the installed `oxml-mcp`."""

import json
import sysconfig
import textwrap
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

LONGEST_ARGUMENT = 160


def connect(*options: str) -> Client:
    command = Path(sysconfig.get_path("scripts"), "oxml-mcp")
    return Client(StdioServerParameters(command=str(command), args=list(options)))


async def ask(client: Client, question: str, tool: str, **arguments: Any) -> Any:
    """Calls the tool, prints the exchange, and returns the structured result."""
    result = await client.call_tool(tool, arguments)
    print(f"\n# {question}\n{tool}")
    for name, value in arguments.items():
        spelled = json.dumps(value, ensure_ascii=False)
        print(f"  {name}: {spelled[:LONGEST_ARGUMENT]}{'…' * (len(spelled) > LONGEST_ARGUMENT)}")
    print(textwrap.indent(result.content[0].text, "! " if result.is_error else "> "))
    return result.structured_content
