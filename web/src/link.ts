/** Shared links: `#v3.` and the state as JSON, deflated, in base64url. See docs/playground.md. */

import { counting, fromBase64, LIMIT_BYTES, LIMIT_MIB, toBase64 } from "./bytes.ts";
import { GROUPS } from "./engine/protocol.ts";
import { READERS } from "./link-formats.ts";
import type { State } from "./state.ts";

const VERSION = "3";
const LINK = /^#v(\d+)\.(.*)$/;
const FILE_KEYS = ["name", "text", "format", "misread"];
const LONGEST_FRAGMENT = 1_000_000; // Firefox opens no address beyond 1 MiB

export async function toFragment(state: State): Promise<string> {
  const json = new Blob([JSON.stringify(state, onlyFileKeys)]);
  const deflated = json.stream().pipeThrough(new CompressionStream("deflate"));
  const base64 = await toBase64(await new Response(deflated).blob());
  if (json.size > LIMIT_BYTES || base64.length > LONGEST_FRAGMENT) {
    throw new Error("This is too large for a link, which holds about 750 KB once compressed.");
  }
  return `#v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Null for a fragment that is no link of ours. */
export async function fromFragment(fragment: string): Promise<State | null> {
  const [, version, payload = ""] = LINK.exec(fragment) ?? [];
  if (!version) return null;
  const readState = READERS[version];
  if (!readState) throw new Error("This link needs a newer release of the playground.");
  let size = 0;
  const bounded = counting((total) => {
    if ((size = total) > LIMIT_BYTES) throw new RangeError();
  });
  const state = readState(await inflate(payload, bounded).catch(() => null));
  if (size > LIMIT_BYTES)
    throw new Error(`This link holds more than the limit of ${LIMIT_MIB} MiB.`);
  if (!state) throw new Error("This link is damaged. Was it cut short when it was copied?");
  return state;
}

async function inflate(payload: string, bounded: ReturnType<typeof counting>): Promise<unknown> {
  const bytes = fromBase64(payload.replaceAll("-", "+").replaceAll("_", "/"));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return JSON.parse(await new Response(inflated.pipeThrough(bounded)).text(), onlyFileKeys);
}

/** A link holds a file's text, and not its bytes or where it came from. */
function onlyFileKeys(key: string, value: unknown): unknown {
  if (!Array.isArray(value) || !(GROUPS as readonly string[]).includes(key)) return value;
  const shared = (file: object) => Object.entries(file).filter(([key]) => FILE_KEYS.includes(key));
  return value.map((file: object) => Object.fromEntries(shared(file)));
}
