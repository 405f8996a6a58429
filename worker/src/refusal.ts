import { Buffer } from "node:buffer";
import { free } from "./buffers.ts";

const SERVER_ERROR = -32000;

/** workerd's stream with a Content-Length. */
export const { FixedLengthStream } = globalThis as unknown as {
  FixedLengthStream: new (length: number) => TransformStream<Uint8Array, Uint8Array>;
};

/** A request that is turned away before the protocol sees it. */
export class Refusal extends Error {
  readonly code: number;
  readonly #body: Uint8Array;
  readonly #init: ResponseInit;

  constructor(status: number, message: string, { code = SERVER_ERROR, headers = {} } = {}) {
    super(message);
    this.code = code;
    this.#body = Buffer.from(
      JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message } }),
    );
    this.#init = { status, headers: { "content-type": "application/json", ...headers } };
  }

  /**
   * The answer goes out at once, but stays open while the rest of the request is thrown away.
   * Otherwise a client that is still sending sees a broken pipe, and never the reason.
   */
  respondTo(request: Request): Response {
    const { readable, writable } = new FixedLengthStream(this.#body.length);
    const writer = writable.getWriter();
    const discard = async () => request.body?.pipeTo(new WritableStream({ write: free }));
    Promise.all([writer.write(this.#body), discard()])
      .then(() => writer.close())
      .catch(() => undefined); // the client has gone
    return new Response(readable, this.#init);
  }
}
