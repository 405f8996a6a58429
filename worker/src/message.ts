// Reads a request's body. A tool's arguments are set aside as bytes: JSON.parse would round their
// large integers, move their integer-like keys, and could fill the isolate with small objects.
import { Buffer } from "node:buffer";
import { INVALID_REQUEST, PARSE_ERROR } from "@modelcontextprotocol/server";
import { findObject } from "./json-bytes.ts";
import { BODY_BYTES, ENVELOPE_BYTES, MIB } from "./limits.ts";
import { Refusal } from "./refusal.ts";

const EMPTY_OBJECT = new TextEncoder().encode("{}");

type Envelope = { id?: unknown; method?: unknown } | null;

export interface Message {
  /** The JSON-RPC message, with `params.arguments` emptied. */
  envelope: Envelope;
  toolArguments: Uint8Array;
}

export const notJson = () =>
  new Refusal(400, "The request body is not JSON in UTF-8.", { code: PARSE_ERROR });

export async function readMessage(request: Request): Promise<Message> {
  const body = await readBody(request);
  let message: Message;
  try {
    message = split(body);
  } catch (error) {
    throw error instanceof Refusal ? error : notJson();
  }
  checkEnvelope(message.envelope);
  return message;
}

function checkEnvelope(envelope: Envelope): void {
  const invalid = (message: string) => new Refusal(400, message, { code: INVALID_REQUEST });
  if (Array.isArray(envelope)) throw invalid("Send one message in a request, not a batch.");
  if (typeof envelope?.id === "number" && !Number.isSafeInteger(envelope.id)) {
    throw invalid("The request's `id` must be a string, or an integer below 2^53.");
  }
}

function split(body: Uint8Array): Message {
  const params = findObject(body, 0, "params");
  const span = params && findObject(body, params.start, "arguments");
  if (!span) return { envelope: parse([body]), toolArguments: EMPTY_OBJECT };
  return {
    envelope: parse([body.subarray(0, span.start), EMPTY_OBJECT, body.subarray(span.end)]),
    toolArguments: body.subarray(span.start, span.end),
  };
}

function parse(parts: Uint8Array[]): Envelope {
  if (parts.reduce((size, part) => size + part.length, 0) > ENVELOPE_BYTES) {
    const limit = `${ENVELOPE_BYTES / 1024} KiB`;
    throw new Refusal(
      413,
      `Apart from a tool's arguments, the request is over the limit of ${limit}.`,
    );
  }
  const decoder = new TextDecoder("utf-8", { fatal: true });
  return JSON.parse(decoder.decode(Buffer.concat(parts))) as Envelope;
}

async function readBody(request: Request): Promise<Uint8Array> {
  const tooLarge = () =>
    new Refusal(413, `The request body is over the limit of ${BODY_BYTES / MIB} MiB.`);
  if (Number(request.headers.get("content-length")) > BODY_BYTES) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
