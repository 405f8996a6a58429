/** Python in a Web Worker. The first message brings the engine's files; each has one reply. */

import lock from "../../../build/engine/pyodide-lock.json?raw";
import createPyodideModule from "../../../wasm-build/node_modules/pyodide/pyodide.asm.mjs";
import { loadPyodide } from "../../../wasm-build/pyodide.ts";
import { installPackages } from "../../../wasm-build/packages.ts";
import { unzipped } from "./parts.ts";
import type { FromWorker, Parts, ToWorker } from "./protocol.ts";

// Never contacted: Pyodide wants an address for its files, and `boot` answers from memory.
const INDEX_URL = "https://engine.invalid/";

let handle: (method: string, request: string) => string;
let install: (tar: Uint8Array) => Promise<void>;

self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
  reply(data).then(self.postMessage.bind(self), (error: unknown) => {
    self.postMessage({ crash: String(error) } satisfies FromWorker);
  });
};

async function reply(message: ToWorker): Promise<FromWorker> {
  if ("method" in message) {
    return JSON.parse(handle(message.method, JSON.stringify(message.request))) as FromWorker;
  }
  await ("parts" in message ? boot(message.parts) : install(await read(message.libraries)));
  return { value: null };
}

async function read(part: Blob): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await unzipped(part).arrayBuffer());
}

async function boot(parts: Parts): Promise<void> {
  // Pyodide waits for ever on a damaged file, so each is first read to its checksum.
  const [wasm, stdlib, packages] = await Promise.all([
    read(parts.wasm),
    read(parts.stdlib),
    read(parts.packages),
  ]);
  if (!WebAssembly.validate(wasm)) throw new Error("The engine is not WebAssembly.");
  self.fetch = (address) => {
    const body = new Request(address).url.endsWith(".wasm") ? wasm : stdlib;
    return Promise.resolve(new Response(body, { headers: { "content-type": "application/wasm" } }));
  };
  const pyodide = await loadPyodide({
    createPyodideModule,
    indexURL: INDEX_URL,
    lockFileContents: lock,
    jsglobals: {},
    fsInit(...target) {
      install = (tar) => installPackages(tar)(...target);
      return install(packages);
    },
  });
  handle = pyodide.runPython(
    "from oxml_mcp.browser import Session; Session().handle",
  ) as typeof handle;
}
