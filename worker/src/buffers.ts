/** Frees the whole buffer now. The collector would let tens of megabytes pile up first. */
export function free(bytes: Uint8Array): void {
  const buffer = bytes.buffer as ArrayBuffer;
  if (!buffer.detached) buffer.transfer(0);
}
