import { toBase64 } from "../bytes.ts";
import { unzipped } from "./parts.ts";
import type { FromWorker, Parts, ToWorker } from "./protocol.ts";

/** One worker, which answers one message at a time. Once ended, it is of no more use. */
export class Thread {
  readonly #worker: Worker;
  #pending?: { resolve: (value: unknown) => void; reject: (reason: Error) => void };
  ended = false;

  static async start(parts: Parts): Promise<Thread> {
    try {
      // Only a data: address both starts from file:// and puts the worker under the page's policy.
      const source = await toBase64(await unzipped(parts.worker).blob());
      const thread = new Thread(`data:text/javascript;base64,${source}`);
      await thread.send({ parts });
      return thread;
    } catch (cause) {
      const advice = "Reload the page, or get a new copy of it.";
      throw new Error(`The engine's files are damaged, or memory is short. ${advice}`, { cause });
    }
  }

  private constructor(address: string) {
    this.#worker = new Worker(address, { type: "module" });
    this.#worker.onerror = (event) => {
      this.#crash(event.message);
    };
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if ("value" in data) this.#pending?.resolve(data.value);
      else if ("error" in data) this.#pending?.reject(new Error(data.error));
      else this.#crash(data.crash);
    };
  }

  send(message: ToWorker): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#pending = { resolve, reject };
      this.#worker.postMessage(message);
    });
  }

  end(reason: Error): void {
    this.ended = true;
    this.#worker.terminate();
    this.#pending?.reject(reason);
  }

  #crash(cause: string): void {
    console.error(cause);
    this.end(new Error("The engine gave up, most likely for lack of memory."));
  }
}
