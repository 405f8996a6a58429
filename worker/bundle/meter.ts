// Makes the interpreter count its own work. Each turn of a loop, and each 64 bytes copied, takes a
// step from the exported global `steps_left`, and the module traps when that falls below zero.
//
// Python's interrupt check would miss whatever runs in C: a search through a long string, a sort,
// decimal arithmetic. This counts all of it, and no `except` can swallow a trap.
import { append, leb128, readSections, sized, withSections } from "./sections.ts";
import { WasmReader } from "./wasm-reader.ts";

const [GLOBAL_SECTION, EXPORT_SECTION, CODE_SECTION] = [6, 7, 10];
const [I32, I64, MUTABLE, EXPORTED_GLOBAL, NO_RESULT] = [0x7f, 0x7e, 1, 3, 0x40];
const OP = {
  unreachable: 0x00,
  loop: 0x03,
  if: 0x04,
  end: 0x0b,
  globalGet: 0x23,
  globalSet: 0x24,
  i32Const: 0x41,
  i64Const: 0x42,
  i64LessThan: 0x53,
  i32ShiftRight: 0x76,
  i64Subtract: 0x7d,
  i64FromI32: 0xad,
  memoryCopy: 0xfc0a,
  memoryFill: 0xfc0b,
};
const LOG2_BYTES_PER_STEP = 6;
const STEPS_FOR_BOOTING = [...Array<number>(8).fill(0xff), 0x3f]; // 2^62 - 1, in signed LEB128

export function meter(wasm: Buffer<ArrayBuffer>): Buffer {
  const sections = readSections(wasm);
  const importedGlobals = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(
    ({ kind }) => kind === "global",
  );
  const ownGlobals = sections.find(([id]) => id === GLOBAL_SECTION);
  if (!ownGlobals) throw new Error("The module has no global section");
  const firstNew = importedGlobals.length + new WasmReader(ownGlobals[1]).number();
  const [stepsLeft, length] = [leb128(firstNew), leb128(firstNew + 1)];

  const rewrite = (id: number, content: Buffer): Buffer => {
    switch (id) {
      case GLOBAL_SECTION:
        return append(content, [
          [I64, MUTABLE, OP.i64Const, ...STEPS_FOR_BOOTING, OP.end],
          [I32, MUTABLE, OP.i32Const, 0, OP.end],
        ]);
      case EXPORT_SECTION:
        return append(content, [
          [...sized(Buffer.from("steps_left")), EXPORTED_GLOBAL, ...stepsLeft],
        ]);
      case CODE_SECTION:
        return meterFunctions(content, charges(stepsLeft, length));
      default:
        return content;
    }
  };
  return withSections(
    wasm,
    sections.map(([id, content]) => [id, rewrite(id, content)]),
  );
}

interface Charges {
  afterLoop: Buffer;
  beforeCopy: Buffer;
}

/** The arguments are the indexes of two globals. `length` holds a copy's last operand. */
function charges(stepsLeft: number[], length: number[]): Charges {
  const take = (steps: number[]) => [
    ...[OP.globalGet, ...stepsLeft, ...steps, OP.i64Subtract, OP.globalSet, ...stepsLeft],
  ];
  return {
    afterLoop: Buffer.from([
      ...take([OP.i64Const, 1]),
      ...[OP.globalGet, ...stepsLeft, OP.i64Const, 0, OP.i64LessThan],
      ...[OP.if, NO_RESULT, OP.unreachable, OP.end],
    ]),
    beforeCopy: Buffer.from([
      ...[OP.globalSet, ...length],
      ...take([
        OP.globalGet,
        ...length,
        OP.i32Const,
        LOG2_BYTES_PER_STEP,
        OP.i32ShiftRight,
        OP.i64FromI32,
      ]),
      ...[OP.globalGet, ...length],
    ]),
  };
}

function meterFunctions(section: Buffer, charges: Charges): Buffer {
  const reader = new WasmReader(section);
  const count = reader.number();
  const bodies = Array.from({ length: count }, () => reader.bytes(reader.number()));
  return Buffer.concat([
    Buffer.from(leb128(count)),
    ...bodies.map((body) => sized(meterFunction(body, charges))),
  ]);
}

function meterFunction(body: Buffer, { afterLoop, beforeCopy }: Charges): Buffer {
  const reader = new WasmReader(body);
  const parts: Buffer[] = [];
  let copied = 0;
  const insert = (offset: number, code: Buffer) => {
    parts.push(body.subarray(copied, offset), code);
    copied = offset;
  };
  reader.skipLocals();
  while (!reader.done) {
    const start = reader.offset;
    const opcode = reader.instruction();
    if (opcode === OP.loop) insert(reader.offset, afterLoop);
    if (opcode === OP.memoryCopy || opcode === OP.memoryFill) insert(start, beforeCopy);
  }
  return Buffer.concat([...parts, body.subarray(copied)]);
}
