// Tool calls, on an interpreter that boots on first use and is replaced after any failure.
import { free } from "./buffers.ts";
import { type Interpreter, boot } from "./interpreter.ts";
import { HEAP_BYTES, MIB, WORK_STEPS } from "./limits.ts";
import type { Piece, Reply } from "./reply.ts";

const ASK_FOR_LESS =
  "Send a simpler expression or schema, or a smaller document, or use the native server.";
const OVER_BUDGET = `The call passed the work limit of ${WORK_STEPS.toLocaleString("en-US")} steps and was stopped. ${ASK_FOR_LESS}`;
const OUT_OF_MEMORY = `The call passed the memory limit of ${HEAP_BYTES / MIB} MiB and was stopped. ${ASK_FOR_LESS}`;
const OUT_OF_STACK = "The input nests or recurses too deeply for the stack. Simplify it.";
const NO_ROOM =
  "The result does not fit in the memory that is free now. Try again, or ask for less.";
const CRASHED = "oxml-mcp failed on this input, through a fault of its own. Please report it.";

/** The call was stopped. The message is for the caller. */
export class CallStopped extends Error {}

let interpreter: Interpreter | undefined;
let booting: Promise<void> | undefined;

/** The result's JSON in pieces that `reply` holds, or undefined if `args` is not JSON. */
export async function callTool(
  name: string,
  args: Uint8Array,
  reply: Reply,
  mayRetry = true,
): Promise<Piece[] | undefined> {
  // A loop, because a call that waited with this one may go first and end the interpreter.
  while (!interpreter) await (booting ??= start());
  const wasFresh = interpreter.isFresh();
  const pieces: Piece[] = [];
  let hasRoom = true;
  const write = (bytes: Uint8Array) => {
    const piece = hasRoom && reply.keep(bytes);
    if (piece) return void pieces.push(piece);
    hasRoom = false;
    free(bytes);
  };
  try {
    if (!interpreter.answer(name, args, write)) return undefined;
  } catch (error) {
    reply.discard(pieces);
    const message = interpreter.isOverBudget() ? OVER_BUDGET : explain(error as Error);
    // Even where it could go on, it may have been stopped halfway through a change of state.
    interpreter = undefined;
    // Earlier calls leave the heap in pieces, and what fits must not depend on them.
    if (message === OUT_OF_MEMORY && !wasFresh && mayRetry)
      return callTool(name, args, reply, false);
    console.warn(message);
    throw new CallStopped(message);
  }
  if (hasRoom) return pieces;
  reply.discard(pieces);
  throw new CallStopped(NO_ROOM);
}

async function start(): Promise<void> {
  try {
    interpreter = await boot();
  } finally {
    booting = undefined;
  }
}

function explain(error: Error & { type?: string }): string {
  if (error.type === "MemoryError") return OUT_OF_MEMORY;
  return error instanceof RangeError ? OUT_OF_STACK : CRASHED;
}
