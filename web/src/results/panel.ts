/** The Results region, and the buttons that take a result away. */

import { byId } from "../dom.ts";
import { type Contents, type Engine, Stopped } from "../engine/engine.ts";
import type { Call, OnDisk, Tone } from "../engine/protocol.ts";
import { attempt, confirmDone } from "../notice.ts";
import { copy, download } from "../transfer.ts";

/** What gave the content. Copying asks again, for every page of it. */
interface Origin {
  call: Call;
  offset: number;
  about: Contents;
  hasResult: boolean;
}

interface Content {
  summary: string;
  tone?: Tone;
  details?: HTMLElement[];
  origin?: Origin;
}

export class Panel {
  readonly #region = byId("results", HTMLElement);
  readonly #summary = byId("summary", HTMLElement);
  readonly #stop = byId("stop", HTMLButtonElement);
  readonly #engine: Engine;
  readonly #onDisk: () => OnDisk;
  /** A server's session must not see an id twice, even from a page that was reloaded. */
  #requestId = Date.now();

  constructor(engine: Engine, onDisk: () => OnDisk, onStop: () => void) {
    this.#onDisk = onDisk;
    this.#engine = engine;
    this.#stop.onclick = onStop;
  }

  /** What is shown is out of date. It stays, dimmed, so that the page does not flicker. */
  wait(): void {
    this.#region.ariaBusy = "true";
    this.#stop.hidden = false;
    this.#offer(undefined);
  }

  show({ summary, tone = "prompt", details = [], origin }: Content): void {
    const focused = document.activeElement;
    this.#summary.textContent = summary;
    this.#summary.className = tone;
    byId("details", HTMLElement).replaceChildren(...details);
    this.#region.ariaBusy = "false";
    this.#stop.hidden = true;
    this.#offer(origin);
    // A page turned by keyboard keeps the focus on its button.
    if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus();
  }

  #offer(origin?: Origin): void {
    const engine = this.#engine;
    const cancel = () => {
      engine.stop(new Stopped("Cancelled."));
    };
    const connect = (id: string, progress: string, action: (origin: Origin) => Promise<void>) => {
      const control = byId(id, HTMLButtonElement);
      control.disabled = !origin || (!origin.hasResult && id !== "copy-call");
      control.onclick = origin ? attempt.bind(null, progress, () => action(origin), cancel) : null;
    };
    connect("copy", "Copying the whole result…", async ({ call, about }) => {
      await copy(engine.ask("result_text", { call }, { about }));
      confirmDone("Copied the whole result.");
    });
    connect("copy-call", "Copying the call…", async ({ call, offset, about }) => {
      const asked = { call, offset, id: ++this.#requestId, onDisk: this.#onDisk() };
      const request = engine.ask("mcp_request", asked, { about });
      await copy(request.then(({ line }) => line));
      confirmDone(`Copied the call as one line of JSON-RPC. ${(await request).note}`);
    });
    connect("download", "Preparing the download…", async ({ call, about }) => {
      download(await engine.ask("result_file", { call }, { about }));
    });
  }
}
