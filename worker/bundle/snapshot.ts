// Runs the engine once under Node, and records what workerd needs in order to resume it.
import fs from "node:fs";
import { constants, zstdCompressSync } from "node:zlib";
import { ENGINE } from "../../wasm-build/compiler.ts";
import { installPackages, members } from "../../wasm-build/packages.ts";
import { loadPyodide } from "../../wasm-build/pyodide.ts";
import type { SnapshotLayout } from "../src/snapshot.ts";

/** Unpacked one at a time, so that a second copy of the heap never exists. */
const PIECE_BYTES = 2 ** 20;
/** The compressed heap stays in the isolate's memory. */
const SMALL = { params: { [constants.ZSTD_c_compressionLevel]: 16 } };
/** An empty module: Pyodide's probe for stack switching, which stays off if the probe fails. */
const PROBE_BYTES = 8;

export interface Recording {
  /** What `oxml_mcp.edge.describe` says. */
  description: string;
  /** The modules that Pyodide generates as it starts. A worker may not compile any. */
  generatedModules: Uint8Array[];
  layout: SnapshotLayout;
  pieces: Uint8Array;
  /** The part of packages.tar that the snapshot has not imported. */
  remainingPackages: Uint8Array;
}

export async function recordEngine(packages: Uint8Array): Promise<Recording> {
  const generatedModules = watchCompilation();
  const pyodide = await loadPyodide({
    indexURL: ENGINE,
    jsglobals: {},
    fsInit: installPackages(packages),
    _makeSnapshot: true,
  });
  pyodide.runPython(fs.readFileSync(`${import.meta.dirname}/warm_up.py`, "utf8"));
  const description = pyodide.runPython("edge.describe()") as string;
  const snapshot = pyodide.makeMemorySnapshot();
  const imported = (pyodide.runPython("imported_files()") as string).split("\n");
  const remaining = members(packages).filter(({ name }) => !imported.includes(name));
  return {
    description,
    generatedModules: [...generatedModules.values()],
    remainingPackages: Buffer.concat([...remaining.map(({ blocks }) => blocks)]),
    ...pack(snapshot),
  };
}

function watchCompilation(): Map<string, Uint8Array> {
  const seen = new Map<string, Uint8Array>();
  const note = (bytes: Uint8Array<ArrayBuffer>) => {
    if (bytes.length > PROBE_BYTES) seen.set(bytes.join(), bytes.slice());
    return bytes;
  };
  const { compile, Module } = WebAssembly;
  WebAssembly.compile = (bytes) => compile(note(bytes as Uint8Array<ArrayBuffer>));
  WebAssembly.Module = new Proxy(Module, {
    construct: (_, [bytes]) => new Module(note(bytes as Uint8Array<ArrayBuffer>)),
  });
  return seen;
}

function pack(snapshot: Uint8Array): Pick<Recording, "layout" | "pieces"> {
  const headerBytes = new DataView(snapshot.buffer).getUint32(4, true);
  const heap = snapshot.subarray(headerBytes);
  const used = heap.findLastIndex(Boolean) + 1;
  const pieces = [];
  for (let address = 0; address < used; address += PIECE_BYTES) {
    pieces.push(zstdCompressSync(heap.subarray(address, address + PIECE_BYTES), SMALL));
  }
  const layout = {
    header: [...snapshot.subarray(0, headerBytes)],
    heapBytes: heap.length,
    pieceSizes: pieces.map((piece) => piece.length),
  };
  return { layout, pieces: Buffer.concat(pieces) };
}
