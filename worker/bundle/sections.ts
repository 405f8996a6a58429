// Rewrites the sections of a WebAssembly module.
import { WasmReader } from "./wasm-reader.ts";

const PREAMBLE_BYTES = 8;

export type Section = [id: number, content: Buffer];

export function readSections(wasm: Buffer): Section[] {
  const reader = new WasmReader(wasm.subarray(PREAMBLE_BYTES));
  const sections: Section[] = [];
  while (!reader.done) sections.push([reader.byte(), reader.bytes(reader.number())]);
  return sections;
}

export function withSections(wasm: Buffer, sections: Section[]): Buffer<ArrayBuffer> {
  return Buffer.concat([
    wasm.subarray(0, PREAMBLE_BYTES),
    ...sections.flatMap(([id, content]) => [Buffer.of(id), sized(content)]),
  ]);
}

export function append(vector: Buffer, items: number[][]): Buffer {
  const reader = new WasmReader(vector);
  const count = Buffer.from(leb128(reader.number() + items.length));
  return Buffer.concat([count, vector.subarray(reader.offset), Buffer.from(items.flat())]);
}

export function sized(content: Buffer): Buffer {
  return Buffer.concat([Buffer.from(leb128(content.length)), content]);
}

export function leb128(value: number): number[] {
  return value < 128 ? [value] : [(value % 128) + 128, ...leb128(Math.floor(value / 128))];
}
