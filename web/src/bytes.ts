/** The engine's limit on a document. Files and links are held to it before they are read. */
export const LIMIT_MIB = 32;
export const LIMIT_BYTES = LIMIT_MIB * 1024 * 1024;

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}

export async function toBase64(blob: Blob): Promise<string> {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => {
      reject(new Error("It cannot be read."));
    };
    reader.readAsDataURL(blob);
  });
  return (reader.result as string).split(";base64,")[1] ?? "";
}

/** Passes bytes through, and reports how many have passed. `onTotal` may throw to stop them. */
export function counting(onTotal: (bytes: number) => void) {
  let total = 0;
  return new TransformStream<Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>>({
    transform(chunk, controller) {
      onTotal((total += chunk.length));
      controller.enqueue(chunk);
    },
  });
}
