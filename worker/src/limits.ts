// The worker's own limits. Those on documents are `EDGE` in oxml_mcp/limits.py.

export const MIB = 2 ** 20;

export const BODY_BYTES = 8 * MIB;

/** The part of a body that JavaScript parses: all but a tool's arguments. */
export const ENVELOPE_BYTES = 256 * 1024;

/** An isolate has 128 MB. What this and the next leave is for the bundle's code and data. */
export const HEAP_BYTES = 80 * MIB;

/** For the bodies and the unread replies of all requests together. */
export const IN_FLIGHT_BYTES = 10 * MIB;

/** For a body to arrive, and for a client to read some more of a reply. */
export const TRANSFER_SECONDS = 30;

export const BATCH_MEMBERS = 100;

/** As bundle/meter.ts counts them. The honest calls in the tests take under a fifth of this. */
export const WORK_STEPS = 600_000_000n;
