// The worker's own limits. Those on documents are `EDGE` in oxml_mcp/limits.py.

export const MIB = 2 ** 20;

export const BODY_BYTES = 8 * MIB;

/** The part of a body that JavaScript parses: all but a tool's arguments. */
export const ENVELOPE_BYTES = 256 * 1024;

/** An isolate has 128 MB. The rest is for the bundle's data, a request and its response. */
export const HEAP_BYTES = 88 * MIB;

/** As bundle/meter.ts counts them. The honest calls in the tests take under a fifth of this. */
export const WORK_STEPS = 600_000_000n;
