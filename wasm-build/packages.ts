// Puts packages.tar or inputs.tar into Pyodide's file system. Every host of the engine starts it this way.
// A zip on sys.path would not do: xmlschema and elementpath open their .xsd files by path.
import type { PyodideConfig } from "pyodide";

const BLOCK = 512;

/** The `fsInit` option of `loadPyodide`. The files are views of `tar`, not copies. */
export function installPackages(tar: Uint8Array): NonNullable<PyodideConfig["fsInit"]> {
  return (FS, { sitePackages }) => {
    for (const { name, content } of members(tar)) {
      const file = `${sitePackages}/${name}`;
      FS.mkdirTree(file.slice(0, file.lastIndexOf("/")));
      FS.writeFile(file, content, { canOwn: true });
    }
    return Promise.resolve();
  };
}

interface Member {
  name: string;
  content: Uint8Array;
  /** With its header and padding. These, joined, make another archive. */
  blocks: Uint8Array;
}

export function* members(tar: Uint8Array): Generator<Member> {
  const decoder = new TextDecoder();
  for (let header = 0; tar[header];) {
    const field = (offset: number, length: number) =>
      decoder.decode(tar.subarray(header + offset, header + offset + length)).replace(/\0+$/, "");
    const [name, size] = [field(0, 100), parseInt(field(124, 12), 8)];
    const start = header + BLOCK;
    const end = start + Math.ceil(size / BLOCK) * BLOCK;
    yield { name, content: tar.subarray(start, start + size), blocks: tar.subarray(header, end) };
    header = end;
  }
}
