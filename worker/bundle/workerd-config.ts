// The configuration that serves the bundle on a local workerd, as wrangler.json does on Cloudflare.
import path from "node:path";
import wrangler from "../wrangler.json" with { type: "json" };

const MODULE_KINDS: Record<string, string> = {
  ".mjs": "esModule",
  ".wasm": "wasm",
  ".bin": "data",
};

/** The first of `files` is the main module. */
export function workerdConfig(files: string[]): string {
  const modules = files.map(
    (file) => `(name = "${file}", ${MODULE_KINDS[path.extname(file)]} = embed "${file}")`,
  );
  return `using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  sockets = [(name = "http", address = "127.0.0.1:8787", http = (), service = "oxml-mcp")],
  # Unaware of an isolate's 128 MB, V8 would let over 30 MB of garbage pile up.
  v8Flags = ["--optimize-for-size", "--heap-growing-percent=10"],
  services = [
    (name = "internet", network = (allow = [])),
    (name = "oxml-mcp", worker = (
      compatibilityDate = "${wrangler.compatibility_date}",
      compatibilityFlags = ${JSON.stringify(wrangler.compatibility_flags)},
      bindings = [
        (name = "OXML_MCP_LOCAL", text = "true"),
        (name = "OXML_MCP_TOKEN", fromEnvironment = "OXML_MCP_TOKEN"),
        (name = "OXML_MCP_ALLOWED_ORIGINS", fromEnvironment = "OXML_MCP_ALLOWED_ORIGINS"),
      ],
      modules = [
        ${modules.join(",\n        ")}
      ],
    )),
  ],
);
`;
}
