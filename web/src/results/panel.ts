/** The Results region, and the buttons that take a result away. */

import type { Text } from "@codemirror/state";
import { fromBase64 } from "../bytes.ts";
import { byId, element } from "../dom.ts";
import type { Engine } from "../engine/engine.ts";
import type { Call } from "../engine/protocol.ts";
import { attempt, confirmDone } from "../notice.ts";

const REVOKE_AFTER_MS = 60_000;

interface Content {
  summary: string;
  tone?: "good" | "bad" | "plain";
  details?: HTMLElement[];
  /** What gave this content. Copying asks again, for every page of it. */
  source?: { call: Call; about?: Text; hasResult: boolean };
}

export class Panel {
  readonly #region = byId("results", HTMLElement);
  readonly #summary = byId("summary", HTMLElement);
  readonly #stop = byId("stop", HTMLButtonElement);
  readonly #engine: Engine;

  constructor(engine: Engine, onStop: () => void) {
    this.#engine = engine;
    this.#stop.onclick = onStop;
  }

  /** What is shown is out of date. It stays, dimmed, so that the page does not flicker. */
  wait(): void {
    this.#region.ariaBusy = "true";
    this.#stop.hidden = false;
    this.#offer(undefined);
  }

  show({ summary, tone, details = [], source }: Content): void {
    const focused = document.activeElement;
    this.#summary.textContent = summary;
    this.#summary.className = tone ?? "prompt";
    byId("details", HTMLElement).replaceChildren(...details);
    this.#region.ariaBusy = "false";
    this.#stop.hidden = true;
    this.#offer(source);
    // A page turned by keyboard keeps the focus on its button.
    if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus();
  }

  #offer(source: Content["source"]): void {
    const connect = (id: string, enabled: boolean, action: (call: Call) => Promise<void>) => {
      const control = byId(id, HTMLButtonElement);
      control.disabled = !enabled;
      control.onclick = source ? attempt.bind(null, () => action(source.call)) : null;
    };
    const terms = { about: source?.about };
    const hasResult = source?.hasResult ?? false;
    connect("copy", hasResult, (call) =>
      copy(this.#engine.ask("result_text", { call }, terms), "Copied the whole result."),
    );
    connect("copy-call", source !== undefined, (call) =>
      copy(this.#engine.ask("mcp_request", { call }, terms), "Copied the call as MCP JSON."),
    );
    connect("download", hasResult, async (call) => {
      const { name, base64 } = await this.#engine.ask("result_file", { call }, terms);
      const href = URL.createObjectURL(new Blob([fromBase64(base64)]));
      element("a", { href, download: name }).click();
      setTimeout(URL.revokeObjectURL.bind(URL, href), REVOKE_AFTER_MS);
    });
  }
}

/** Takes a promise, because a browser opens its clipboard only during the click. */
export async function copy(text: Promise<string>, confirmation: string): Promise<void> {
  const type = "text/plain";
  const write = async () => {
    const blob = text.then((whole) => new Blob([whole], { type }));
    await navigator.clipboard.write([new ClipboardItem({ [type]: blob })]);
    return true;
  };
  const [, written] = await Promise.all([text, write().catch(() => false)]);
  if (!written) throw new Error("The browser does not let this page use the clipboard.");
  confirmDone(confirmation);
}
