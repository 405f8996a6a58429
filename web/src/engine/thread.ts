import { toBase64 } from "../bytes.ts";
import { loadLibraries, unzipped } from "./parts.ts";
import type { FromWorker, Parts, ToWorker } from "./protocol.ts";

/** One worker, which answers one message at a time. Once ended, it is of no more use. */
export class Thread {
  readonly #worker: Worker;
  #pending?: { resolve: (reply: FromWorker) => void; reject: (reason: Error) => void };
  #ending?: Error;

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
      if ("crash" in data) this.#crash(data.crash);
      else this.#pending?.resolve(data);
    };
  }

  get ended(): boolean {
    return this.#ending !== undefined;
  }

  async send(message: ToWorker): Promise<unknown> {
    let reply = await this.#exchange(message);
    if ("needsLibraries" in reply) {
      await this.#exchange({ libraries: await loadLibraries() });
      reply = await this.#exchange(message);
    }
    if ("value" in reply) return reply.value;
    throw new Error("error" in reply ? reply.error : "The engine lacks a library.");
  }

  #exchange(message: ToWorker): Promise<FromWorker> {
    return new Promise((resolve, reject) => {
      if (this.#ending) reject(this.#ending);
      this.#pending = { resolve, reject };
      this.#worker.postMessage(message);
    });
  }

  end(reason: Error): void {
    this.#ending = reason;
    this.#worker.terminate();
    this.#pending?.reject(reason);
  }

  #crash(cause: string): void {
    console.error(cause);
    this.end(new Error("The engine gave up, most likely for lack of memory."));
  }
}
