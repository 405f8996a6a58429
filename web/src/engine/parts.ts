import { counting, fromBase64 } from "../bytes.ts";
import { PARTS, type Parts } from "./protocol.ts";

/** The build lists each part in the page: by address on the site, as base64 in the offline file. */
export async function loadParts(onProgress: (fraction: number) => void): Promise<Parts> {
  const listed = [...document.querySelectorAll<HTMLElement>("[data-part]")];
  if (listed.length < PARTS.length) throw new Error("The page is cut short.");
  const total = sum(listed.map((part) => Number(part.dataset.size)));
  const loaded = listed.map(() => 0);
  const entries = listed.map(async ({ dataset, textContent }, index) => {
    const onTotal = (bytes: number) => {
      loaded[index] = bytes;
      onProgress(sum(loaded) / total);
    };
    const blob = dataset.src
      ? await download(dataset.src, onTotal)
      : new Blob([fromBase64(textContent)]);
    return [dataset.part, blob];
  });
  return Object.fromEntries(await Promise.all(entries)) as Parts;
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
