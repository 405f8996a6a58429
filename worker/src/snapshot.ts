// The interpreter's memory as it was at build time, with the engine imported.
import { zstdDecompressSync } from "node:zlib";
import { free } from "./buffers.ts";

export interface SnapshotLayout {
  /** Pyodide's own part of the snapshot. */
  header: number[];
  heapBytes: number;
  /** The heap is compressed in consecutive pieces. */
  pieceSizes: number[];
}

/** Synchronous, because a stream would belong to one request and die if its caller hung up. */
export function restoreHeap(heap: Uint8Array, layout: SnapshotLayout, pieces: ArrayBuffer): void {
  let [offset, address] = [0, 0];
  for (const size of layout.pieceSizes) {
    const piece = zstdDecompressSync(new Uint8Array(pieces, offset, size), {
      chunkSize: 2 ** 20 + 64,
    });
    heap.set(piece, address);
    offset += size;
    address += piece.length;
    free(piece);
  }
}
