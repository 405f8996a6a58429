// Admits requests by the memory that they need. All that are in flight share one isolate.
import { BODY_BYTES, IN_FLIGHT_BYTES, MIB, TRANSFER_SECONDS } from "./limits.ts";
import { Refusal } from "./refusal.ts";

/** The SDK's objects for one request, and a short reply. */
const BYTES_PER_REQUEST = 64 * 1024;
/** A long result is held compressed, and then is seldom larger than its request, or than this. */
const EXPECTED_RESULT_BYTES = IN_FLIGHT_BYTES - BODY_BYTES - MIB / 2;
/** What results may take beyond what was expected. */
const SPARE_BYTES = MIB;
const WAIT_SECONDS = 20;
const POLL_MS = 10;

const reservations = new Set<Reservation>();

export class Reservation {
  bytes: number;
  #expiry = 0;

  constructor(bytes: number) {
    this.bytes = bytes;
    this.renew();
  }

  /** The runtime can drop a request without running its `finally`, so one that is idle expires. */
  renew(): void {
    this.#expiry = Date.now() + 2_000 * TRANSFER_SECONDS;
    reservations.add(this);
  }

  get hasExpired(): boolean {
    return Date.now() > this.#expiry;
  }

  /** False if there is no room for `bytes` in all. */
  growTo(bytes: number): boolean {
    const more = Math.max(bytes - this.bytes, 0);
    if (more && reservedBytes() + more > IN_FLIGHT_BYTES + SPARE_BYTES) return false;
    this.bytes += more;
    return true;
  }

  release(): void {
    reservations.delete(this);
  }
}

/** Waits for room. Meanwhile the body stays unread, outside the isolate. */
export async function admit(bodyBytes: number): Promise<Reservation> {
  const bytes = BYTES_PER_REQUEST + bodyBytes + Math.min(bodyBytes, EXPECTED_RESULT_BYTES);
  const deadline = Date.now() + 1_000 * WAIT_SECONDS;
  while (reservedBytes() + bytes > IN_FLIGHT_BYTES) {
    if (Date.now() > deadline) {
      throw new Refusal(503, "The server is busy with large requests. Try again.", {
        headers: { "retry-after": "1" },
      });
    }
    // Polled, because the runtime ends a request that waits only for another request.
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  return new Reservation(bytes);
}

function reservedBytes(): number {
  let total = 0;
  for (const reservation of reservations) {
    if (reservation.hasExpired) reservation.release();
    else total += reservation.bytes;
  }
  return total;
}

/** Rejects with `reason` if a client takes too long. */
export async function inTime<T>(transfer: Promise<T>, reason: () => Error): Promise<T> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(reason()), 1_000 * TRANSFER_SECONDS);
  });
  try {
    return await Promise.race([transfer, late]);
  } finally {
    clearTimeout(timer);
  }
}
