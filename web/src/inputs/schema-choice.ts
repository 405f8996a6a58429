/** Which schema file is the main XSD, and which Schematron phase runs. */

import { byId } from "../dom.ts";
import type { SchemaChoices } from "../engine/protocol.ts";
import type { Changes } from "./changes.ts";
import type { Restore } from "./history.ts";

export class SchemaChoice {
  /**
   * A file's name, "" for no XSD, or undefined until one is picked. It stays when that file is
   * emptied or removed, because another file must never give the verdict unasked.
   */
  main?: string;
  phase = "";
  #byUser = false;
  readonly #mainMenu = byId("main-schema", HTMLSelectElement);
  readonly #phaseMenu = byId("phase", HTMLSelectElement);

  constructor({ entered }: Changes) {
    this.#mainMenu.onchange = () => {
      this.set(this.#mainMenu.value, this.phase);
      entered();
    };
    this.#phaseMenu.onchange = () => {
      this.phase = this.#phaseMenu.value;
      entered();
    };
  }

  set(main?: string, phase = ""): void {
    this.main = main;
    this.phase = phase;
    this.#byUser = main !== undefined;
  }

  /** Files were added, and one of them may fit better than the page's own pick. */
  reconsider(): void {
    if (!this.#byUser) this.main = undefined;
  }

  follow({ xsds, phases }: SchemaChoices): void {
    if (!xsds.length && this.main) this.set(undefined, this.phase);
    this.main ??= xsds[0];
    if (!phases.includes(this.phase)) this.phase = "";
    fill(this.#mainMenu, "None", xsds.toSorted(), this.main ?? "");
    fill(this.#phaseMenu, "Default", phases, this.phase);
    byId("phase-field", HTMLElement).hidden = !phases.length;
  }

  checkpoint(): Restore {
    const [main, phase, byUser] = [this.main, this.phase, this.#byUser];
    return () => {
      this.set(main, phase);
      this.#byUser = byUser;
    };
  }
}

function fill(menu: HTMLSelectElement, blank: string, names: string[], value: string): void {
  menu.replaceChildren(new Option(blank, ""), ...names.map((name) => new Option(name, name)));
  menu.value = value;
}
