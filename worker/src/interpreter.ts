// One Python interpreter with the engine in it, under the limits on work and memory.
import { lockFile, packages, snapshotLayout, snapshotPieces } from "assets";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { installPackages } from "../../wasm-build/packages.ts";
import { loadPyodide, type PyBuffer } from "../../wasm-build/pyodide.ts";
import { location } from "./confinement.ts";
import { HEAP_BYTES, MIB, WORK_STEPS } from "./limits.ts";
import { restoreHeap } from "./snapshot.ts";

export interface Interpreter {
  /**
   * The result's JSON in pieces, or undefined if `args` is not JSON.
   * After it throws, the interpreter must not be used again.
   */
  answer(name: string, args: Uint8Array): Uint8Array[] | undefined;
  isOverBudget(): boolean;
  heapBytes(): number;
  hasGrown(): boolean;
}

/** What we use of the WebAssembly instance. bundle/meter.ts adds the counter. */
interface Exports {
  memory: WebAssembly.Memory;
  steps_left: { value: bigint };
}

// The snapshot holds the build's random state.
const ENTRY = `
import random
from oxml_mcp import edge
random.seed()
lambda name, args, write: edge.answer(name, args.to_bytes, write)
`;
type Answer = (name: string, args: Uint8Array, write: (piece: PyBuffer) => void) => boolean;

/** Call it inside a request: global scope has no randomness. */
export async function boot(): Promise<Interpreter> {
  let exports!: Exports;
  const pyodide = await loadPyodide({
    indexURL: location,
    lockFileContents: lockFile,
    jsglobals: {},
    fsInit: installPackages(new Uint8Array(packages)),
    _loadSnapshot: snapshotLayout ? Uint8Array.from(snapshotLayout.header) : undefined,
    async createPyodideModule(settings) {
      const machine = await createMachine(settings);
      exports = machine.exports;
      return machine.module;
    },
  });
  const answer = pyodide.runPython(ENTRY) as Answer;
  const heapBytes = () => exports.memory.buffer.byteLength;
  const bootedBytes = heapBytes();

  return {
    answer(name, args) {
      exports.steps_left.value = WORK_STEPS;
      // Pyodide does not take a subclass, such as Buffer, for bytes.
      const plain = new Uint8Array(args.buffer, args.byteOffset, args.length);
      const pieces: Uint8Array[] = [];
      const isJson = answer(name, plain, (piece) => pieces.push(piece.toJs() as Uint8Array));
      return isJson ? pieces : undefined;
    },
    isOverBudget: () => exports.steps_left.value < 0n,
    heapBytes,
    hasGrown: () => heapBytes() > bootedBytes,
  };
}

/** Emscripten's module, with its heap capped and filled from the snapshot. */
async function createMachine(settings: Parameters<typeof createPyodideModule>[0]) {
  let exports!: Exports;
  // Emscripten's own would grow by a fifth more than is needed. To Python, false is a MemoryError.
  const resizeHeap = (bytes: number) =>
    bytes >>> 0 <= HEAP_BYTES && module.growMemory(Math.ceil(bytes / MIB) * MIB);

  const { instantiateWasm } = settings;
  const module = await createPyodideModule(
    Object.assign(settings, {
      instantiateWasm(imports, receive) {
        Object.assign(imports.env as object, { emscripten_resize_heap: resizeHeap });
        instantiateWasm?.(imports, (instance, compiled) => {
          exports = instance.exports as unknown as Exports;
          receive(instance, compiled);
        });
      },
    } satisfies Partial<typeof settings>),
  );
  if (snapshotLayout) {
    if (snapshotLayout.heapBytes > exports.memory.buffer.byteLength)
      resizeHeap(snapshotLayout.heapBytes);
    restoreHeap(new Uint8Array(exports.memory.buffer), snapshotLayout, snapshotPieces);
  }
  return { module, exports };
}
