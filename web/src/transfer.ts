/** The ways that text leaves the page: the clipboard and downloads. */

import { fromBase64 } from "./bytes.ts";
import { element } from "./dom.ts";
import type { FileBytes } from "./engine/protocol.ts";

const REVOKE_AFTER_MS = 60_000;

/** Takes a promise, because a browser opens its clipboard only during the click. */
export async function copy(text: Promise<string>): Promise<void> {
  const type = "text/plain";
  const write = async () => {
    const blob = text.then((whole) => new Blob([whole], { type }));
    await navigator.clipboard.write([new ClipboardItem({ [type]: blob })]);
    return true;
  };
  const [, written] = await Promise.all([text, write().catch(() => false)]);
  if (!written) throw new Error("The browser does not let this page use the clipboard.");
}

export function download({ name, base64 }: FileBytes): void {
  const href = URL.createObjectURL(new Blob([fromBase64(base64)]));
  element("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL.bind(URL, href), REVOKE_AFTER_MS);
}
