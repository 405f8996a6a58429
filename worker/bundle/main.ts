// main.ts FOLDER [--from-source]: writes the worker's bundle.
// The option makes the benchmark's baseline, which boots from .py files with no snapshot.
import fs from "node:fs";
import { parseArgs } from "node:util";
import { ENGINE, STOCK_PYODIDE, startCompiler } from "../../wasm-build/compiler.ts";
import { members } from "../../wasm-build/packages.ts";
import { importMemory } from "./import-memory.ts";
import { meter } from "./meter.ts";
import { bundleScript } from "./script.ts";
import { recordEngine } from "./snapshot.ts";
import { workerdConfig } from "./workerd-config.ts";

const { values, positionals } = parseArgs({
  options: { "from-source": { type: "boolean" } },
  allowPositionals: true,
});
const [folder = "dist/edge"] = positionals;
const fromSource = values["from-source"];

const packages = fromSource
  ? (await startCompiler())("pack_packages(compiled=False)")
  : fs.readFileSync(`${ENGINE}/packages.tar`);
const { description, generatedModules, layout, pieces, remainingPackages } =
  await recordEngine(packages);

// Files never reach the edge, so of the other inputs' libraries it needs only the one for HTML.
const htmlParser = members(fs.readFileSync(`${ENGINE}/inputs.tar`))
  .filter(({ name }) => name.startsWith("justhtml/"))
  .map(({ blocks }) => blocks);

const assets = `
  export { default as interpreter } from "./interpreter.wasm";
  export { default as stdlib } from "./stdlib.bin";
  export { default as packages } from "./packages.bin";
  export { default as snapshotPieces } from "./snapshot.bin";
  export const snapshotLayout = ${JSON.stringify(fromSource ? null : layout)};
  export const description = ${description};
  export const lockFile = ${fs.readFileSync(`${ENGINE}/pyodide-lock.json`, "utf8")};
  export const generatedModules = new Map();
  ${generatedModules
    .map(
      (bytes, index) => `
        import generated${index} from "./generated-${index}.wasm";
        generatedModules.set("${bytes.join()}", generated${index});`,
    )
    .join("")}`;

const modules: Record<string, string | Uint8Array> = {
  "worker.mjs": await bundleScript(assets),
  "interpreter.wasm": importMemory(meter(fs.readFileSync(`${ENGINE}/pyodide.asm.wasm`))),
  "stdlib.bin": fs.readFileSync(`${fromSource ? STOCK_PYODIDE : ENGINE}/python_stdlib.zip`),
  "packages.bin": Buffer.concat([...htmlParser, fromSource ? packages : remainingPackages]),
  "snapshot.bin": fromSource ? "" : pieces,
  ...Object.fromEntries(generatedModules.map((bytes, index) => [`generated-${index}.wasm`, bytes])),
};

fs.rmSync(folder, { recursive: true, force: true });
fs.mkdirSync(folder, { recursive: true });
for (const [name, content] of Object.entries(modules)) {
  fs.writeFileSync(`${folder}/${name}`, content);
}
fs.writeFileSync(`${folder}/config.capnp`, workerdConfig(Object.keys(modules)));
