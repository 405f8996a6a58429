/** What one change did beyond what was asked. The user is always told, and can keep what went. */

import { listed } from "../dom.ts";
import type { Action } from "../notice.ts";
import type { Setting } from "./changes.ts";
import type { Restore } from "./history.ts";

export class SideEffects {
  readonly #sentences: string[] = [];
  readonly #resets: string[] = [];
  readonly #keeps: Restore[] = [];
  readonly offers: Action[] = [];

  tell(sentence: string, keep?: Restore): void {
    this.#sentences.push(sentence);
    if (keep) this.#keeps.push(keep);
  }

  reset(setting: Setting, how?: "pasted"): void {
    if (setting.label) {
      this.#resets.push(setting.label);
      this.#keeps.push(setting.checkpoint());
    }
    setting.reset(how);
  }

  get sentences(): string[] {
    const resets = this.#resets.length ? [`Reset ${listed(this.#resets)} for the new files.`] : [];
    return [...this.#sentences, ...resets];
  }

  /** Brings back what went, and leaves the rest of the change. Absent if nothing went. */
  get keep(): Restore | undefined {
    if (!this.#keeps.length) return undefined;
    return () => {
      for (const keep of this.#keeps) keep();
    };
  }
}
