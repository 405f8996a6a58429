/** Undo and Redo for whatever replaces the inputs. Typing has each editor's own history. */

import { byId } from "../dom.ts";
import { clearNotice } from "../notice.ts";

const MOST_STEPS = 100; // a step may hold files that nothing else does

/** Puts the inputs back as they were when it was made. */
export type Restore = () => void;

interface Step {
  label: string;
  restore: Restore;
}

export class History {
  readonly #checkpoint: () => Restore;
  readonly #past: Step[] = [];
  readonly #future: Step[] = [];
  readonly #undo = byId("undo", HTMLButtonElement);
  readonly #redo = byId("redo", HTMLButtonElement);
  #clickHasReplaced = false;

  constructor(checkpoint: () => Restore) {
    this.#checkpoint = checkpoint;
    this.#undo.onclick = this.undo;
    this.#redo.onclick = () => {
      this.#move(this.#future, this.#past);
    };
    // After a replacement, the second half of a double click would land on some other button.
    const ignoreSecondClick = (event: MouseEvent) => {
      if (event.detail > 1 && this.#clickHasReplaced) event.stopPropagation();
      else this.#clickHasReplaced = false;
    };
    addEventListener("click", ignoreSecondClick, { capture: true });
  }

  /** Call it before the change. */
  record(label: string): void {
    // What was undone may hold typing, so it stays within reach.
    this.#past.push(...this.#future.splice(0), { label, restore: this.#checkpoint() });
    this.#past.splice(0, this.#past.length - MOST_STEPS);
    this.#clickHasReplaced = true;
    clearNotice(); // its Undo was for an earlier step
    this.#update();
  }

  readonly undo = () => {
    this.#move(this.#past, this.#future);
  };

  #move(from: Step[], to: Step[]): void {
    const step = from.pop();
    if (!step) return;
    to.push({ label: step.label, restore: this.#checkpoint() });
    clearNotice();
    step.restore();
    this.#update();
  }

  #update(): void {
    const [last, next] = [this.#past.at(-1), this.#future.at(-1)];
    this.#undo.disabled = !last;
    this.#undo.title = last ? `Undo: ${last.label}` : "";
    this.#redo.hidden = !next;
    this.#redo.title = next ? `Redo: ${next.label}` : "";
  }
}
