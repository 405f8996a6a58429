// MCP, spoken by the official SDK. A tool's result never becomes a JavaScript value: the SDK sends
// a placeholder, and the result's bytes take its place in the response.
import { Server, createMcpHandler, isJsonContentType } from "@modelcontextprotocol/server";
import { Buffer } from "node:buffer";
import { description } from "assets";
import { CallStopped, callTool } from "./engine.ts";
import { notJson, readMessage } from "./message.ts";

const { version, instructions, tools } = description;

const text = (text: string) => [{ type: "text" as const, text }];

export async function serveMcp(request: Request): Promise<Response> {
  const hasMessage =
    request.method === "POST" && isJsonContentType(request.headers.get("content-type"));
  if (!hasMessage) return createMcpHandler(newServer).fetch(request);

  const { envelope, toolArguments } = await readMessage(request);
  const placeholder = { content: text(crypto.randomUUID()) };
  let result: Uint8Array[] | undefined;

  const handler = createMcpHandler(() => {
    const server = newServer();
    server.setRequestHandler("tools/call", async ({ params }) => {
      try {
        result = await callTool(params.name, toolArguments);
        return placeholder;
      } catch (error) {
        if (error instanceof CallStopped) return { content: text(error.message), isError: true };
        throw error;
      }
    });
    return server;
  });
  const response = await handler.fetch(request, { parsedBody: envelope });
  if (envelope?.method !== "tools/call") return response;

  const [before = "", after] = (await response.text()).split(members(JSON.stringify(placeholder)));
  if (after === undefined) return new Response(before || null, response);
  if (!result) throw notJson();
  return new Response(
    Buffer.concat([Buffer.from(before), ...result, Buffer.from(after)]),
    response,
  );
}

function newServer(): Server {
  const server = new Server(
    { name: "oxml-mcp", version },
    { capabilities: { tools: {} }, instructions },
  );
  server.setRequestHandler("tools/list", () => ({ tools }));
  return server;
}

function members(jsonObject: string): string {
  return jsonObject.slice(1, -1);
}
