// The worker's entry point: /mcp and /healthz, behind the access checks.
import { description } from "assets";
import { type Settings, answerPreflight, checkHost, checkOrigin, checkToken } from "./access.ts";
import { heapBytes } from "./interpreter.ts";
import { serveMcp } from "./protocol.ts";
import { Refusal } from "./refusal.ts";

export default {
  async fetch(request: Request, settings: Settings): Promise<Response> {
    let cors: Record<string, string> = {};
    let response: Response;
    try {
      checkHost(request, settings);
      cors = checkOrigin(request, settings);
      response = await route(request, settings);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      response = error.respondTo(request);
    }
    for (const [name, value] of Object.entries(cors)) response.headers.set(name, value);
    return response;
  },
};

async function route(request: Request, settings: Settings): Promise<Response> {
  const { pathname } = new URL(request.url);
  if (pathname === "/healthz") {
    return Response.json({ status: "ok", version: description.version, heap_bytes: heapBytes() });
  }
  if (pathname !== "/mcp") throw new Refusal(404, "The MCP endpoint is /mcp.");
  if (request.method === "OPTIONS") return answerPreflight(request);
  checkToken(request, settings);
  return serveMcp(request);
}
