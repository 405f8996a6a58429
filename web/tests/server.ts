import { execFileSync } from "node:child_process";
import { ROOT } from "./site.ts";

const clientInfo = { name: "test", version: "1" };
const HANDSHAKE = [
  {
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
  },
  { method: "notifications/initialized" },
].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

/** Pipes copied calls into the real server as they are, and gives each one's structured result. */
export function askServer(copied: string[], ...options: string[]): unknown[] {
  const input = [...HANDSHAKE, ...copied].join("");
  const output = execFileSync(".venv/bin/oxml-mcp", options, { cwd: ROOT, input });
  const parse = (line: string) =>
    JSON.parse(line) as { id: number; result?: { structuredContent: unknown } };
  const replies = new Map(
    String(output)
      .trim()
      .split("\n")
      .map(parse)
      .map((reply) => [reply.id, reply]),
  );
  return copied.map((line) => replies.get(parse(line).id)?.result?.structuredContent);
}
