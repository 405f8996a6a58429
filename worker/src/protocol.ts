// MCP, spoken by the official SDK. A tool's result never becomes a JavaScript value: the SDK sends
// a placeholder, and the result's bytes take its place in the response.
import {
  INVALID_PARAMS,
  INVALID_REQUEST,
  ProtocolError,
  Server,
  createMcpHandler,
  isJsonContentType,
} from "@modelcontextprotocol/server";
import { description } from "assets";
import { readBody } from "./body.ts";
import { CallStopped, callTool } from "./engine.ts";
import { free } from "./buffers.ts";
import { type Message, notJson, readMessage, splitBatch } from "./message.ts";
import { Refusal } from "./refusal.ts";
import { type Piece, Reply } from "./reply.ts";

const { version, instructions, tools } = description;

/** It requires batches. The later revisions forbid them, and brought the header. */
const BATCH_REVISION = "2025-03-26";

const text = (text: string) => [{ type: "text" as const, text }];

export async function serveMcp(request: Request): Promise<Response> {
  const hasMessage =
    request.method === "POST" && isJsonContentType(request.headers.get("content-type"));
  if (!hasMessage) return createMcpHandler(newServer).fetch(request);

  const { body, reservation } = await readBody(request);
  const reply = new Reply(reservation, body.length);
  try {
    const revision = request.headers.get("mcp-protocol-version") ?? BATCH_REVISION;
    const batch = revision === BATCH_REVISION && splitBatch(body);
    const serve = batch ? serveBatch(request, batch, reply) : serveOne(request, body, reply);
    const response = await serve;
    if (!(response instanceof Response)) return reply.send(response);
    reservation.release();
    return response;
  } catch (error) {
    reservation.release();
    throw error;
  } finally {
    free(body);
  }
}

/** The whole response, or else the status and headers to send with what is in `reply`. */
type Outcome = Response | ResponseInit;

async function serveOne(request: Request, body: Uint8Array, reply: Reply): Promise<Outcome> {
  const message = readMessage(body);
  const { response, withResult } = await ask(request, message, reply);
  if (message.envelope?.method !== "tools/call" || !response.body) return response;
  reply.add(...withResult(await response.text()));
  return { status: response.status, headers: response.headers };
}

async function serveBatch(request: Request, batch: Uint8Array[], reply: Reply): Promise<Outcome> {
  let separator = "[";
  for (const member of batch) {
    const parts = await answerMember(request, member, reply);
    if (parts instanceof Response) return parts;
    if (!parts.length) continue;
    reply.add(separator, ...parts);
    separator = ",";
  }
  if (separator === "[") return new Response(null, { status: 202 });
  reply.add("]");
  return { headers: { "content-type": "application/json" } };
}

/** A Response is a refusal that holds for every member. */
async function answerMember(request: Request, member: Uint8Array, reply: Reply) {
  const invalid = (id: unknown, message: string) => [
    JSON.stringify({ jsonrpc: "2.0", id: id ?? null, error: { code: INVALID_REQUEST, message } }),
  ];
  let message: Message;
  try {
    message = readMessage(member);
  } catch (error) {
    if (error instanceof Refusal && error.code === INVALID_REQUEST) {
      return invalid(null, error.message);
    }
    throw error;
  }
  const { id, method } = message.envelope ?? {};
  if (method === "initialize") return invalid(id, "Send initialize alone, not in a batch.");
  const { response, withResult } = await ask(request, message, reply);
  if (response.status === 400) return invalid(id, "This member is no JSON-RPC message.");
  if (!response.ok) return response;
  const answer = await response.text();
  return answer ? withResult(/^data: ?(.*)$/ms.exec(answer)?.[1]?.trimEnd() ?? answer) : [];
}

/** `withResult` puts the tool's result, if there is one, into the text of the SDK's response. */
async function ask(request: Request, { envelope, toolArguments }: Message, reply: Reply) {
  const placeholder = { content: text(crypto.randomUUID()) };
  let result: Piece[] | undefined;

  const handler = createMcpHandler(() => {
    const server = newServer();
    server.setRequestHandler("tools/call", async ({ params }) => {
      try {
        result = await callTool(params.name, toolArguments, reply);
        return placeholder;
      } catch (error) {
        if (error instanceof CallStopped) return { content: text(error.message), isError: true };
        throw error;
      }
    });
    return server;
  });
  const withResult = (answer: string): (string | Piece[])[] => {
    const [before = "", after] = answer.split(JSON.stringify(placeholder).slice(1, -1));
    if (after === undefined) return [before];
    if (!result) throw notJson();
    return [before, result, after];
  };
  return { response: await handler.fetch(request, { parsedBody: envelope }), withResult };
}

function newServer(): Server {
  const server = new Server(
    { name: "oxml-mcp", version },
    { capabilities: { tools: {} }, instructions },
  );
  server.setRequestHandler("tools/list", ({ params }) => {
    if (params?.cursor) throw new ProtocolError(INVALID_PARAMS, "The list has only one page.");
    return { tools };
  });
  return server;
}
