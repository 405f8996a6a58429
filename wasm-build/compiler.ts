// Starts compile.py in a stock Pyodide, with the project installed.
import fs from "node:fs";
import path from "node:path";
import { loadPyodide } from "pyodide";
import type { PyBuffer } from "pyodide/ffi";

export const BUILD = path.join(import.meta.dirname, "../build");
export const ENGINE = path.join(BUILD, "engine");
export const STOCK_PYODIDE = path.join(import.meta.dirname, "node_modules/pyodide");

// Node's own report would quote the line that threw, and all of Pyodide is one line.
process.on("uncaughtException", (error) => {
  console.error(error.stack);
  process.exit(1);
});

/** The stock lock file names hundreds of packages on a CDN. Ours names none. */
export function emptyLockFile(): string {
  const stock = fs.readFileSync(`${STOCK_PYODIDE}/pyodide-lock.json`, "utf8");
  return JSON.stringify({ ...(JSON.parse(stock) as object), packages: {} });
}

/** Gives a function that evaluates a call of one of compile.py's packers. */
export async function startCompiler(): Promise<(call: string) => Uint8Array> {
  const pyodide = await loadPyodide({ lockFileContents: emptyLockFile(), packageBaseUrl: BUILD });
  pyodide.mountNodeFS("/build", BUILD);
  const micropip = fs.globSync(`${BUILD}/wheels/micropip-*.whl`);
  await pyodide.loadPackage(micropip, { messageCallback: () => undefined });
  pyodide.runPython(fs.readFileSync(`${import.meta.dirname}/compile.py`, "utf8"));
  await pyodide.runPythonAsync("await install()");
  return (call) => (pyodide.runPython(call) as PyBuffer).toJs() as Uint8Array;
}
