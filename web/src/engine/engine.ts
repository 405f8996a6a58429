/**
 * The page's side of the engine. Requests wait their turn here, where those that nobody wants any
 * more can still be dropped. Python cannot be interrupted, so stopping it means a new worker.
 */

import { type TextFile, toSourceFile } from "../text-file.ts";
import type { FileUpdate, Group, Method, Parts, ReplyOf, RequestOf } from "./protocol.ts";
import { Thread } from "./thread.ts";

export class Stopped extends Error {}

/** The page's files at one moment, and the names of the documents that its tab works on. */
export type Contents = Record<Group, readonly TextFile[]> & { scope: string[] };

interface Terms {
  /** What the request is about. A file is sent and parsed only when it has changed. */
  about?: Contents;
  /** Aborted once the reply is not wanted. The request then rejects, even if it has finished. */
  signal?: AbortSignal;
  limitSeconds?: number;
  /** How long an unwanted request may hold up the others, beyond what a restart would cost. */
  graceSeconds?: number;
}

export class Engine {
  readonly #parts: Promise<Parts>;
  #thread?: Thread;
  #kept?: { contents: Contents; facts: ReplyOf<"keep"> };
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

  /** What the engine makes of the documents by themselves. */
  facts(contents: Contents, signal?: AbortSignal): Promise<ReplyOf<"keep">> {
    return this.#inTurn(signal, (thread) => this.#keep(thread, contents));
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
      this.#keepMs = 0;
      this.#thread = await Thread.start(parts);
      this.#bootMs = performance.now() - began;
    }
    return this.#thread;
  }

  async #keep(thread: Thread, contents: Contents): Promise<ReplyOf<"keep">> {
    if (this.#kept?.contents !== contents) {
      const began = performance.now();
      const sent = this.#kept?.contents;
      const request: RequestOf<"keep"> = {
        documents: updates(contents.documents, sent?.documents),
        schemas: updates(contents.schemas, sent?.schemas),
        stylesheets: updates(contents.stylesheets, sent?.stylesheets),
        other: updates(contents.other, sent?.other),
        scope: contents.scope,
      };
      this.#kept = undefined;
      const facts = await thread.send({ method: "keep", request });
      this.#kept = { contents, facts: facts as ReplyOf<"keep"> };
      this.#keepMs = Math.max(this.#keepMs, performance.now() - began);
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

function updates(files: readonly TextFile[], sent: readonly TextFile[] = []): FileUpdate[] {
  const known = new Map(sent.map((file) => [file.name, file]));
  const keys = ["doc", "format", "misread", "original"] as const;
  return files.map((file) =>
    keys.every((key) => known.get(file.name)?.[key] === file[key])
      ? { name: file.name }
      : { ...toSourceFile(file), lineEnd: file.lineEnd },
  );
}
