// client.ts URL REVISION: makes the calls on stdin with the official client, and prints the results.
import { json } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

interface Call {
  tool: string;
  arguments: Record<string, unknown>;
}

const [url = "", revision = ""] = process.argv.slice(2);
const mode = revision === "2025-11-25" ? "legacy" : { pin: revision };
const client = new Client({ name: "tests", version: "0" }, { versionNegotiation: { mode } });
await client.connect(new StreamableHTTPClientTransport(new URL(url)));

const { tools } = await client.listTools();
const results = [];
for (const call of (await json(process.stdin)) as Call[]) {
  results.push(await client.callTool({ name: call.tool, arguments: call.arguments }));
}
console.log(JSON.stringify({ revision: client.getNegotiatedProtocolVersion(), tools, results }));
await client.close();
