// Bundles the worker's JavaScript, with Pyodide's two files confined by src/confinement.ts.
import fs from "node:fs";
import path from "node:path";
import * as esbuild from "esbuild";
import { ENGINE } from "../../wasm-build/compiler.ts";

const SOURCE = path.join(import.meta.dirname, "../src");

/**
 * With `process`, Pyodide takes its Node path. With the others it leaves callbacks behind, which
 * would keep a replaced interpreter's memory alive, or run in a dead one.
 */
const HIDDEN = [
  "process",
  "globalThis.process",
  "globalThis.FinalizationRegistry",
  "globalThis.MessageChannel",
  "globalThis.addEventListener",
];

/** `assets` is the source of the module that src/assets.d.ts declares. */
export async function bundleScript(assets: string): Promise<string> {
  const { outputFiles } = await esbuild.build({
    entryPoints: [`${SOURCE}/index.ts`],
    bundle: true,
    write: false,
    format: "esm",
    minify: true,
    keepNames: true,
    logLevel: "error",
    conditions: ["workerd"],
    alias: { "pyodide/pyodide.asm.mjs": `${ENGINE}/pyodide.asm.mjs` },
    external: ["node:*", "ws", "*.wasm", "*.bin"],
    plugins: [provide(assets), confinePyodide],
  });
  return outputFiles.map(({ text }) => text).join("");
}

const provide = (assets: string): esbuild.Plugin => ({
  name: "assets",
  setup(build) {
    build.onResolve({ filter: /^assets$/ }, ({ path }) => ({ path, namespace: "assets" }));
    build.onLoad({ filter: /./, namespace: "assets" }, () => ({ contents: assets }));
  },
});

const confinePyodide: esbuild.Plugin = {
  name: "confine-pyodide",
  setup(build) {
    const define = Object.fromEntries(HIDDEN.map((name) => [name, "undefined"]));
    const confinement = JSON.stringify(`${SOURCE}/confinement.ts`);
    const imports = `import { WebAssembly, console, fetch, location } from ${confinement};`;
    build.onLoad({ filter: /pyodide(\.asm)?\.mjs$/ }, async ({ path }) => {
      const { code } = await esbuild.transform(fs.readFileSync(path), { define });
      return { contents: imports + code };
    });
  },
};
