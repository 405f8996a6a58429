// Reads a message. A tool's arguments are set aside as bytes: JSON.parse would round their
// large integers, move their integer-like keys, and could fill the isolate with small objects.
import { Buffer } from "node:buffer";
import { INVALID_REQUEST, PARSE_ERROR } from "@modelcontextprotocol/server";
import { findObject, isArray, splitArray } from "./json-bytes.ts";
import { BATCH_MEMBERS, ENVELOPE_BYTES } from "./limits.ts";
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

const invalid = (message: string) => new Refusal(400, message, { code: INVALID_REQUEST });

export function readMessage(body: Uint8Array): Message {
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
  if (Array.isArray(envelope))
    throw invalid("Send one message: only revision 2025-03-26 has batches.");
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

/** Each member's bytes, or undefined if the body is no array. */
export function splitBatch(body: Uint8Array): Uint8Array[] | undefined {
  if (!isArray(body)) return undefined;
  const members = splitArray(body, BATCH_MEMBERS + 1);
  if (!members) throw notJson();
  if (!members.length || members.length > BATCH_MEMBERS) {
    throw invalid(`A batch holds from 1 to ${BATCH_MEMBERS} messages.`);
  }
  return members;
}
