"""Starts the SOAP service and the gateway, and looks up three orders as an MCP client."""

import asyncio
import json
import shutil
import sysconfig
import tempfile
import threading
from pathlib import Path

from mcp import Client, StdioServerParameters
from soap_service import open_service

COMMAND = str(Path(sysconfig.get_path("scripts"), "oxml-mcp"))


async def look_up_orders(config: Path) -> None:
    gateway = StdioServerParameters(command=COMMAND, args=["gateway", str(config)])
    async with Client(gateway) as client:
        for order_id in ("A-17", "B-99", "seventeen"):
            print(f"The client sends: {json.dumps({'id': order_id})}", flush=True)
            result = await client.call_tool("GetOrder", {"id": order_id})
            print(f"The client gets:  {result.content[0].text}\n")


def main() -> None:
    with open_service(port=0) as service, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        # The service took a free port, so the gateway gets a copy of the config that names it.
        text = Path(__file__).with_name("gateway.yaml").read_text(encoding="utf-8")
        shutil.copy(Path(__file__).with_name("orders.wsdl"), folder)
        config = Path(folder, "gateway.yaml")
        config.write_text(text.replace(":9000/", f":{service.server_port}/"), encoding="utf-8")
        asyncio.run(look_up_orders(config))
        service.shutdown()


if __name__ == "__main__":
    main()
