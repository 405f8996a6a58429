// Just enough of WebAssembly's binary format to find where each instruction begins.
// An opcode that is not listed here fails the build.

type Immediate = (reader: WasmReader) => unknown;

const number: Immediate = (reader) => reader.number();
const bytes =
  (count: number): Immediate =>
  (reader) =>
    reader.bytes(count);
const vector =
  (item: Immediate): Immediate =>
  (reader) => {
    for (let left = reader.number(); left > 0; left--) item(reader);
  };
const valueType: Immediate = (reader) => {
  const REFERENCE_WITH_HEAP_TYPE = [0x63, 0x64];
  if (REFERENCE_WITH_HEAP_TYPE.includes(reader.number())) reader.number();
};

/** Opcodes after the prefix 0xfc are written 0xfcNN. */
const IMMEDIATES: [first: number, last: number, immediates: Immediate[]][] = [
  [0x00, 0x01, []], // unreachable, nop
  [0x02, 0x04, [valueType]], // block, loop, if
  [0x05, 0x05, []], // else
  [0x06, 0x06, [valueType]], // try
  [0x07, 0x09, [number]], // catch, throw, rethrow
  [0x0b, 0x0b, []], // end
  [0x0c, 0x0d, [number]], // br, br_if
  [0x0e, 0x0e, [vector(number), number]], // br_table
  [0x0f, 0x0f, []], // return
  [0x10, 0x10, [number]], // call
  [0x11, 0x11, [number, number]], // call_indirect
  [0x18, 0x18, [number]], // delegate
  [0x19, 0x1b, []], // catch_all, drop, select
  [0x1c, 0x1c, [vector(valueType)]], // typed select
  [0x20, 0x26, [number]], // locals, globals, table.get, table.set
  [0x28, 0x3e, [number, number]], // loads and stores
  [0x3f, 0x42, [number]], // memory.size, memory.grow, integer constants
  [0x43, 0x43, [bytes(4)]], // f32.const
  [0x44, 0x44, [bytes(8)]], // f64.const
  [0x45, 0xc4, []], // arithmetic
  [0xd0, 0xd0, [number]], // ref.null
  [0xd1, 0xd1, []], // ref.is_null
  [0xd2, 0xd2, [number]], // ref.func
  [0xfb14, 0xfb17, [number]], // ref.test, ref.cast
  [0xfc00, 0xfc07, []], // saturating conversions
  [0xfc0a, 0xfc0a, [number, number]], // memory.copy
  [0xfc0b, 0xfc0b, [number]], // memory.fill
  [0xfc0f, 0xfc11, [number]], // table.grow, table.size, table.fill
];
const PREFIXES = [0xfb, 0xfc];

const immediatesOf = new Map<number, Immediate[]>();
for (const [first, last, immediates] of IMMEDIATES) {
  for (let opcode = first; opcode <= last; opcode++) immediatesOf.set(opcode, immediates);
}

export class WasmReader {
  readonly source: Buffer;
  offset = 0;

  constructor(source: Buffer) {
    this.source = source;
  }

  get done(): boolean {
    return this.offset >= this.source.length;
  }

  byte(): number {
    return this.source.readUInt8(this.offset++);
  }

  bytes(count: number): Buffer {
    return this.source.subarray(this.offset, (this.offset += count));
  }

  /** LEB128. A signed number is passed over correctly, though its value is wrong. */
  number(): number {
    for (let value = 0, weight = 1; ; weight *= 128) {
      const byte = this.byte();
      value += (byte % 128) * weight;
      if (byte < 128) return value;
    }
  }

  skipLocals(): void {
    vector((reader) => [number(reader), valueType(reader)])(this);
  }

  /** Passes one instruction and gives its opcode. */
  instruction(): number {
    const first = this.byte();
    const opcode = PREFIXES.includes(first) ? first * 256 + this.number() : first;
    const immediates = immediatesOf.get(opcode);
    if (!immediates) throw new Error(`Unknown WebAssembly opcode 0x${opcode.toString(16)}`);
    for (const immediate of immediates) immediate(this);
    return opcode;
  }
}
