// The bytes of a reply, from when the engine writes them until the client has read them.
import { constants, zstdCompressSync, zstdDecompressSync } from "node:zlib";
import { type Reservation, inTime } from "./admission.ts";
import { free } from "./buffers.ts";
import { FixedLengthStream } from "./refusal.ts";

/** The rest is held compressed: a result has its output twice, and may take over 16 MiB. */
const PLAIN_BYTES = 512 * 1024;
const QUICKEST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

export interface Piece {
  stored: Uint8Array;
  length: number;
  isCompressed: boolean;
}

export class Reply {
  #pieces: Piece[] = [];
  readonly #reservation: Reservation;
  #heldBytes: number;
  #plainBytes = 0;

  /** `bodyBytes` of the reservation are taken by the request. */
  constructor(reservation: Reservation, bodyBytes: number) {
    this.#reservation = reservation;
    this.#heldBytes = bodyBytes;
  }

  /** Takes over `bytes` if there is room. `add` puts the piece in its place. */
  keep(bytes: Uint8Array): Piece | undefined {
    const { length } = bytes;
    const isCompressed = (this.#plainBytes += length) > PLAIN_BYTES;
    const stored = isCompressed ? compressed(bytes) : bytes;
    if (!this.#reservation.growTo(this.#heldBytes + stored.length)) return undefined;
    this.#heldBytes += stored.length;
    return { stored, length, isCompressed };
  }

  discard(pieces: Piece[]): void {
    for (const { stored } of pieces.splice(0)) {
      this.#heldBytes -= stored.length;
      free(stored);
    }
  }

  add(...parts: (string | Piece[])[]): void {
    for (const part of parts) {
      const pieces = typeof part === "string" ? [plain(part)] : part;
      this.#pieces = this.#pieces.concat(pieces);
    }
  }

  /** The reservation ends when the client has read all, has gone, or has stopped reading. */
  send(init: ResponseInit): Response {
    const length = this.#pieces.reduce((sum, piece) => sum + piece.length, 0);
    const { readable, writable } = new FixedLengthStream(length);
    const writer = writable.getWriter();
    this.#write(writer)
      .catch(() => void writer.abort().catch(() => undefined))
      .finally(() => {
        this.discard(this.#pieces);
        this.#reservation.release();
      });
    return new Response(readable, init);
  }

  async #write(writer: WritableStreamDefaultWriter<Uint8Array>): Promise<void> {
    for (const { stored, length, isCompressed } of this.#pieces) {
      const bytes = isCompressed ? zstdDecompressSync(stored, { chunkSize: length + 64 }) : stored;
      await inTime(writer.write(bytes), () => new Error("The client has stopped reading"));
      free(bytes);
      this.#reservation.renew();
    }
    await writer.close();
  }
}

function plain(text: string): Piece {
  const stored = new TextEncoder().encode(text);
  return { stored, length: stored.length, isCompressed: false };
}

function compressed(bytes: Uint8Array): Uint8Array {
  // One chunk with room to spare, so that zlib makes no buffer that we cannot free.
  const roomy = zstdCompressSync(bytes, { ...QUICKEST, chunkSize: bytes.length + 16_384 });
  const exact = new Uint8Array(roomy);
  free(bytes);
  free(roomy);
  return exact;
}
