import { counting, fromBase64 } from "../bytes.ts";
import { LATER_PART, PARTS, type Parts } from "./protocol.ts";

/** The build lists each part in the page: by address on the site, as base64 in the offline file. */
export async function loadParts(onProgress: (fraction: number) => void): Promise<Parts> {
  const listed = PARTS.map(tagOf);
  const total = sum(listed.map((part) => Number(part.dataset.size)));
  const loaded = listed.map(() => 0);
  const entries = listed.map(async (tag, index) => {
    const onTotal = (bytes: number) => {
      loaded[index] = bytes;
      onProgress(sum(loaded) / total);
    };
    return [tag.dataset.part, await contentOf(tag, onTotal)];
  });
  return Object.fromEntries(await Promise.all(entries)) as Parts;
}

let libraries: Promise<Blob> | undefined;

export function loadLibraries(): Promise<Blob> {
  return (libraries ??= contentOf(tagOf(LATER_PART), () => undefined).catch((error: unknown) => {
    libraries = undefined;
    throw error;
  }));
}

/** A request at the moment of use would tell the site what kind of file was opened. */
export function prefetchLibraries(): void {
  if (tagOf(LATER_PART).dataset.src) loadLibraries().catch(() => undefined);
}

function tagOf(part: string): HTMLElement {
  const tag = document.querySelector<HTMLElement>(`[data-part="${part}"]`);
  if (!tag) throw new Error("The page is cut short.");
  return tag;
}

async function contentOf({ dataset, textContent }: HTMLElement, onTotal: (bytes: number) => void) {
  return dataset.src ? download(dataset.src, onTotal) : new Blob([fromBase64(textContent)]);
}

export function unzipped(part: Blob): Response {
  return new Response(part.stream().pipeThrough(new DecompressionStream("gzip")));
}

async function download(address: string, onTotal: (bytes: number) => void): Promise<Blob> {
  const response = await fetch(address);
  if (!response.ok || !response.body) throw new Error(`${address} gave HTTP ${response.status}.`);
  return new Response(response.body.pipeThrough(counting(onTotal))).blob();
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
