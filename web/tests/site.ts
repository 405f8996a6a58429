import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");
export const OFFLINE_PAGE = join(ROOT, "dist/oxml-offline.html");

const SUB_PATH = "/any/sub/path/";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

export interface Site {
  url: string;
  /** Each path that was asked for. */
  requests: string[];
  /** How many were opened, with or without a request. */
  connections: () => number;
  close: () => void;
}

/** Serves a folder of the project on loopback, well below the server's root. */
export async function serve(folder: string): Promise<Site> {
  const requests: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    const file = url.startsWith(SUB_PATH) ? url.slice(SUB_PATH.length) || "index.html" : "absent";
    const headers = { "content-type": TYPES[extname(file)] ?? "application/octet-stream" };
    readFile(join(ROOT, folder, join("/", file))).then(
      (content) => response.writeHead(200, headers).end(content),
      () => response.writeHead(404, { "content-type": "text/html" }).end("Not found"),
    );
  });
  let connections = 0;
  server.on("connection", () => connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}${SUB_PATH}`,
    requests,
    connections: () => connections,
    close: () => server.close(),
  };
}
