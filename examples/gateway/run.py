"""Starts the SOAP service and the gateway, and looks up three orders as an MCP client."""

import asyncio
import json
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
            envelope = {
                "@xmlns": "http://schemas.xmlsoap.org/soap/envelope/",
                "Body": {"GetOrder": {"@xmlns": "urn:example:orders", "id": order_id}},
            }
            print(f"The client sends: {json.dumps({'envelope': envelope})}")
            result = await client.call_tool("order.lookup", {"envelope": envelope})
            print(f"The client gets:  {result.content[0].text}\n")


def main() -> None:
    with open_service(port=0) as service, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        # The service took a free port, so the gateway gets a copy of the config that names it.
        text = Path(__file__).with_name("gateway.yaml").read_text(encoding="utf-8")
        config = Path(folder, "gateway.yaml")
        config.write_text(text.replace(":9000/", f":{service.server_port}/"), encoding="utf-8")
        asyncio.run(look_up_orders(config))
        service.shutdown()


if __name__ == "__main__":
    main()
