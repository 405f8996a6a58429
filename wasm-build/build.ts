// Writes build/engine/: a Pyodide distribution, plus the engine in packages.tar and inputs.tar.
import fs from "node:fs";
import { stripTypeScriptTypes } from "node:module";
import { ENGINE, STOCK_PYODIDE, emptyLockFile, startCompiler } from "./compiler.ts";

const STOCK_FILES = [
  "pyodide.asm.mjs",
  "pyodide.asm.wasm",
  "pyodide.d.ts",
  "pyodide.js",
  "pyodide.mjs",
];

/** By renaming, so that a reader never sees half a file. */
function publish(name: string, content: string | Uint8Array): void {
  const file = `${ENGINE}/${name}`;
  fs.writeFileSync(`${file}.part`, content);
  fs.renameSync(`${file}.part`, file);
}

const pack = await startCompiler();
fs.mkdirSync(ENGINE, { recursive: true });
for (const name of STOCK_FILES) publish(name, fs.readFileSync(`${STOCK_PYODIDE}/${name}`));
publish("pyodide-lock.json", emptyLockFile());
publish("python_stdlib.zip", pack("pack_stdlib()"));
publish("packages.tar", pack("pack_packages()"));
publish("inputs.tar", pack("pack_packages(inputs=True)"));
// For hosts that have no bundler.
const installer = fs.readFileSync(`${import.meta.dirname}/packages.ts`, "utf8");
publish("packages.mjs", stripTypeScriptTypes(installer));
