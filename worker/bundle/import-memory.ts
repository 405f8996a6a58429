// Makes the interpreter import its memory, so that a new one can take over that of the old.
// A dropped memory stays until the collector runs, and two of them do not fit in an isolate.
import { append, readSections, sized, withSections } from "./sections.ts";

const [IMPORT_SECTION, MEMORY_SECTION] = [2, 5];
const IMPORTED_MEMORY = 2;

export function importMemory(wasm: Buffer): Buffer<ArrayBuffer> {
  const sections = readSections(wasm);
  const memories = sections.find(([id]) => id === MEMORY_SECTION)?.[1];
  if (memories?.[0] !== 1) throw new Error("The module does not define exactly one memory");
  const names = ["env", "memory"].flatMap((name) => [...sized(Buffer.from(name))]);
  const entry = [...names, IMPORTED_MEMORY, ...memories.subarray(1)];
  return withSections(
    wasm,
    sections
      .filter(([id]) => id !== MEMORY_SECTION)
      .map(([id, content]) => [id, id === IMPORT_SECTION ? append(content, [entry]) : content]),
  );
}
