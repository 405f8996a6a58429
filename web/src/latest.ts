/** A job of which only the newest run counts: scheduling it aborts the run before. */
export class Latest {
  #controller = new AbortController();

  schedule(delayMs: number, job: (signal: AbortSignal) => Promise<void>): void {
    this.cancel();
    const { signal } = this.#controller;
    setTimeout(() => {
      if (signal.aborted) return;
      job(signal).catch((error: unknown) => {
        if (!signal.aborted) console.error(error);
      });
    }, delayMs);
  }

  cancel(): void {
    this.#controller.abort();
    this.#controller = new AbortController();
  }
}
