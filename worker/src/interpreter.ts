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
   * Writes the result's JSON in pieces. False if `args` is not JSON.
   * After it throws, the interpreter must not be used again.
   */
  answer(name: string, args: Uint8Array, write: (piece: Uint8Array) => void): boolean;
  isOverBudget(): boolean;
  isFresh(): boolean;
}

/** What we use of the WebAssembly instance. bundle/meter.ts adds the counter. */
interface Exports {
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

const PAGE_BYTES = 65_536;
/** The least that the module takes. */
const INITIAL_PAGES = 480;

/** Each interpreter takes it over from the last. See bundle/import-memory.ts. */
let heap: WebAssembly.Memory | undefined;

export function heapBytes(): number {
  return heap?.buffer.byteLength ?? 0;
}

/** Ends any earlier interpreter. Call it inside a request: global scope has no randomness. */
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
  let isFresh = true;

  return {
    answer(name, args, write) {
      isFresh = false;
      exports.steps_left.value = WORK_STEPS;
      // Pyodide does not take a subclass, such as Buffer, for bytes.
      const plain = new Uint8Array(args.buffer, args.byteOffset, args.length);
      return answer(name, plain, (piece) => write(piece.toJs() as Uint8Array));
    },
    isOverBudget: () => exports.steps_left.value < 0n,
    isFresh: () => isFresh,
  };
}

/** Emscripten's module, with its heap capped and filled from the snapshot. */
async function createMachine(settings: Parameters<typeof createPyodideModule>[0]) {
  let exports!: Exports;
  // Emscripten's own would grow by a fifth more than is needed. To Python, false is a MemoryError.
  const resizeHeap = (bytes: number) =>
    bytes >>> 0 <= HEAP_BYTES && module.growMemory(Math.ceil(bytes / MIB) * MIB);

  if (heap) new Uint8Array(heap.buffer).fill(0);
  const memory = (heap ??= new WebAssembly.Memory({
    initial: INITIAL_PAGES,
    maximum: HEAP_BYTES / PAGE_BYTES,
  }));

  const { instantiateWasm } = settings;
  const module = await createPyodideModule(
    Object.assign(settings, {
      preRun: [
        // Pyodide would copy the standard library into its file system.
        ({ FS }) => {
          const writeFile = FS.writeFile.bind(FS);
          FS.writeFile = (path, data) => writeFile(path, data, { canOwn: true });
        },
        ...settings.preRun,
      ],
      instantiateWasm(imports, receive) {
        Object.assign(imports.env as object, { memory, emscripten_resize_heap: resizeHeap });
        instantiateWasm?.(imports, (instance, compiled) => {
          exports = instance.exports as unknown as Exports;
          receive(instance, compiled);
        });
      },
    } satisfies Partial<typeof settings>),
  );
  if (snapshotLayout) {
    if (snapshotLayout.heapBytes > memory.buffer.byteLength) resizeHeap(snapshotLayout.heapBytes);
    restoreHeap(new Uint8Array(memory.buffer), snapshotLayout, snapshotPieces);
  }
  return { module, exports };
}
