/** Writes dist/web/ and dist/oxml-offline.html: one page, with its files beside it or inside it. */

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build, type Rolldown } from "vite";
import type { LATER_PART, Parts } from "./src/engine/protocol.ts";

const HERE = import.meta.dirname;
const ENGINE = resolve(HERE, "../build/engine");
const DIST = resolve(HERE, "../dist");

const template = readFileSync(`${HERE}/index.html`, "utf8");
const app = await bundle("src/main.ts");
const parts = Object.entries({
  worker: (await bundle("src/engine/worker.ts")).script,
  wasm: readFileSync(`${ENGINE}/pyodide.asm.wasm`),
  stdlib: readFileSync(`${ENGINE}/python_stdlib.zip`),
  packages: readFileSync(`${ENGINE}/packages.tar`),
  libraries: readFileSync(`${ENGINE}/inputs.tar`),
} satisfies Record<keyof Parts | typeof LATER_PART, unknown>).map(([name, raw]) => ({
  name,
  bytes: gzipSync(raw),
}));

rmSync(`${DIST}/web`, { recursive: true, force: true });
mkdirSync(`${DIST}/web/assets`, { recursive: true });
writeFileSync(`${DIST}/web/index.html`, sitePage());
writeFileSync(`${DIST}/oxml-offline.html`, offlinePage());

function sitePage(): string {
  const listed = parts.map(({ name, bytes }) => {
    // Not .gz, which some servers would have the browser unzip.
    const address = asset(name, "bin", bytes);
    return partTag(name, `data-src="${address}" data-size="${bytes.length}"`);
  });
  const script = `<script type="module" src="${asset("page", "js", app.script)}"></script>`;
  return page("script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'", [...listed, script]);
}

function offlinePage(): string {
  // Either sequence would end the element early, or keep it from ending.
  const source = app.script.replace(/<(?=\/script|!--)/gi, "\\x3C");
  const hash = createHash("sha256").update(source).digest("base64");
  return page(`script-src 'sha256-${hash}' 'wasm-unsafe-eval'`, [
    `<script type="module">${source}</script>`, // first, so that it can tell of a file cut short
    ...parts.map(({ name, bytes }) => partTag(name, "", bytes.toString("base64"))),
  ]);
}

function page(ownPolicy: string, scripts: string[]): string {
  const policy = [
    "default-src 'none'",
    ownPolicy,
    "worker-src data:",
    "style-src 'unsafe-inline'", // CodeMirror writes its own style element
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const slots: Record<string, string> = {
    policy: `<meta http-equiv="Content-Security-Policy" content="${policy}" />`,
    styles: `<style>${app.styles}</style>`,
    scripts: scripts.join("\n"),
  };
  return template.replace(/<!--(\w+)-->/g, (comment, name: string) => slots[name] ?? comment);
}

function partTag(name: string, attributes: string, content = ""): string {
  return `<script type="application/gzip" data-part="${name}" ${attributes}>${content}</script>`;
}

/** Writes a file of the site, named by its content so that it can be cached for ever. */
function asset(name: string, extension: string, content: string | Buffer): string {
  const hash = createHash("sha256").update(content).digest("hex").slice(0, 10);
  const address = `assets/${name}-${hash}.${extension}`;
  writeFileSync(`${DIST}/web/${address}`, content);
  return address;
}

async function bundle(entry: string): Promise<{ script: string; styles: string }> {
  const { output } = (await build({
    root: HERE,
    logLevel: "warn",
    build: {
      write: false,
      modulePreload: false,
      chunkSizeWarningLimit: Infinity,
      rolldownOptions: {
        input: `${HERE}/${entry}`,
        external: [/^node:/, "ws"], // what Pyodide imports only under Node
        checks: { eval: false, commonJsVariableInEsm: false }, // in Pyodide, and never reached
        output: { codeSplitting: false },
      },
    },
  })) as Rolldown.RolldownOutput;
  const styles = output.flatMap((file) => (file.type === "asset" ? String(file.source) : []));
  return { script: output[0].code, styles: styles.join("") };
}
