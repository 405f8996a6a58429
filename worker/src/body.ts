// Reads a request's body, once there is memory for it.
import { type Reservation, admit, inTime } from "./admission.ts";
import { free } from "./buffers.ts";
import { BODY_BYTES, MIB, TRANSFER_SECONDS } from "./limits.ts";
import { Refusal } from "./refusal.ts";

/** Of a body with no declared length. If there is more, it needs room for the longest body. */
const PEEKED_BYTES = 16 * 1024;

type Bytes = Uint8Array<ArrayBuffer>;

const tooLarge = () =>
  new Refusal(413, `The request body is over the limit of ${BODY_BYTES / MIB} MiB.`);
const tooSlow = () => new Refusal(408, `The body did not arrive within ${TRANSFER_SECONDS} s.`);

/** The caller frees the one and releases the other. */
export async function readBody(
  request: Request,
): Promise<{ body: Uint8Array; reservation: Reservation }> {
  const declared = request.headers.get("content-length");
  if (!(Number(declared) <= BODY_BYTES)) throw tooLarge();
  const reader = (request.body ?? new Blob().stream()).getReader({ mode: "byob" });
  let reservation: Reservation | undefined;
  try {
    let body = declared ? new Uint8Array() : await readUpTo(PEEKED_BYTES, new Uint8Array(), reader);
    const unknownRest = body.length === PEEKED_BYTES ? BODY_BYTES + 1 : body.length;
    const size = declared ? Number(declared) : unknownRest;
    reservation = await admit(size);
    body = await readUpTo(size, body, reader);
    if (body.length > BODY_BYTES) {
      free(body);
      throw tooLarge();
    }
    reservation.bytes -= size - body.length;
    return { body, reservation };
  } catch (error) {
    reservation?.release();
    throw error;
  } finally {
    reader.releaseLock();
  }
}

/** Reads on after `start` into one buffer, since many chunks would leave much garbage. */
async function readUpTo(size: number, start: Bytes, reader: ReadableStreamBYOBReader) {
  if (size === start.length) return start;
  const offset = start.length;
  const rest = new Uint8Array(start.buffer.transfer(size), offset);
  const { value } = await inTime(reader.read(rest, { min: rest.length }), tooSlow);
  if (!value) throw tooSlow();
  return new Uint8Array(value.buffer.transfer(offset + value.length));
}
