/**
 * The page's side of the engine. Requests wait their turn here, where those that nobody wants any
 * more can still be dropped. Python cannot be interrupted, so stopping it means a new worker.
 */

import type { Text } from "@codemirror/state";
import type { Method, Parts, ReplyOf, RequestOf } from "./protocol.ts";
import { Thread } from "./thread.ts";

export class Stopped extends Error {}

interface Terms {
  /** The document that the request is about. It is sent and parsed only when it has changed. */
  about?: Text;
  /** Aborted once the reply is not wanted. The request then rejects, even if it has finished. */
  signal?: AbortSignal;
  limitSeconds?: number;
  /** How long an unwanted request may hold up the others, beyond what a restart would cost. */
  graceSeconds?: number;
}

export class Engine {
  readonly #parts: Promise<Parts>;
  #thread?: Thread;
  #kept?: { text: Text; facts: ReplyOf<"keep"> };
  #queue: Promise<unknown> = Promise.resolve();
  #working = false;
  #bootMs = 0;
  #keepMs = 0;

  constructor(parts: Promise<Parts>) {
    this.#parts = parts;
  }

  async start(): Promise<void> {
    await this.#inTurn(undefined, () => Promise.resolve());
  }

  /** What the engine makes of a document by itself. */
  facts(text: Text, signal: AbortSignal): Promise<ReplyOf<"keep">> {
    return this.#inTurn(signal, (thread) => this.#keep(thread, text));
  }

  ask<Name extends Method>(method: Name, request: RequestOf<Name>, terms: Terms = {}) {
    return this.#inTurn(terms.signal, async (thread) => {
      if (terms.about) await this.#keep(thread, terms.about);
      terms.signal?.throwIfAborted();
      const disarm = this.#watch(terms);
      return (await thread.send({ method, request }).finally(disarm)) as ReplyOf<Name>;
    });
  }

  /** Ends the work in hand, if there is any. */
  stop(reason: Stopped): void {
    if (!this.#working) return;
    this.#thread?.end(reason);
    this.start().catch(console.error);
  }

  #inTurn<Reply>(signal: AbortSignal | undefined, work: (thread: Thread) => Promise<Reply>) {
    const turn = this.#queue.then(async () => {
      const thread = await this.#liveThread();
      signal?.throwIfAborted();
      this.#working = true;
      const reply = await work(thread).finally(() => (this.#working = false));
      signal?.throwIfAborted();
      return reply;
    });
    this.#queue = turn.catch(() => undefined);
    return turn;
  }

  async #liveThread(): Promise<Thread> {
    if (!this.#thread || this.#thread.ended) {
      const parts = await this.#parts;
      const began = performance.now();
      this.#kept = undefined;
      this.#thread = await Thread.start(parts);
      this.#bootMs = performance.now() - began;
    }
    return this.#thread;
  }

  async #keep(thread: Thread, text: Text): Promise<ReplyOf<"keep">> {
    if (this.#kept?.text !== text) {
      const began = performance.now();
      this.#kept = undefined;
      const facts = await thread.send({ method: "keep", request: { text: text.toString() } });
      this.#kept = { text, facts: facts as ReplyOf<"keep"> };
      this.#keepMs = performance.now() - began;
    }
    return this.#kept.facts;
  }

  /** Stops a request that outlasts its terms. Returns what calls the watch off. */
  #watch({ signal, limitSeconds, graceSeconds }: Terms): () => void {
    const timers: number[] = [];
    const stopAfter = (ms: number) => {
      const reason = new Stopped(`Stopped after ${Math.round(ms / 1000)} seconds.`);
      timers.push(window.setTimeout(this.stop.bind(this, reason), ms));
    };
    const onAbort = () => {
      if (graceSeconds) stopAfter(graceSeconds * 1000 + this.#bootMs + this.#keepMs);
    };
    if (limitSeconds) stopAfter(limitSeconds * 1000);
    signal?.addEventListener("abort", onAbort);
    return () => {
      signal?.removeEventListener("abort", onAbort);
      timers.forEach(clearTimeout);
    };
  }
}
