/** What helps to write an expression: completion, the cheat sheet and the path at the cursor. */

import { CheatSheet } from "./cheat-sheet.ts";
import { byId } from "./dom.ts";
import type { Vocabulary } from "./editors/xpath.ts";
import type { Engine } from "./engine/engine.ts";
import { readOptions } from "./inputs/options.ts";
import type { Workspace } from "./inputs/workspace.ts";
import { Latest } from "./latest.ts";

export class Guides {
  readonly #workspace: Workspace;
  readonly #engine: Engine;
  readonly #cheatSheet: CheatSheet;
  readonly #path = byId("cursor-path", HTMLButtonElement);
  readonly #latestPath = new Latest();
  readonly #latestNames = new Latest();

  constructor(workspace: Workspace, engine: Engine) {
    this.#workspace = workspace;
    this.#engine = engine;
    this.#cheatSheet = new CheatSheet(workspace.query.bind(workspace));
    this.#path.onclick = () => {
      workspace.query(this.#path.textContent);
    };
  }

  readonly vocabulary: Vocabulary = () => {
    const version = String(readOptions("xml_query").xpath_version);
    return Promise.all([this.#names(), this.#engine.ask("keywords", { version })]);
  };

  /** Called when results are in, so that the guides never hold them up. */
  refresh(): void {
    if (this.#workspace.takesJson) return;
    this.followCursor();
    if (this.#workspace.tool !== "xml_query") return;
    this.#latestNames.schedule(0, async (signal) => {
      const names = await this.#names(signal);
      if (names) this.#cheatSheet.show(names.sample);
    });
  }

  followCursor(): void {
    const { document, bindings } = this.#workspace;
    this.#latestPath.schedule(0, async (signal) => {
      const request = {
        offset: document.view.state.selection.main.head,
        namespaces: bindings.value,
      };
      const path = await this.#engine.ask("path_at", request, { about: document.doc, signal });
      this.#path.textContent = path;
      this.#path.hidden = !path;
      this.#path.disabled = false;
    });
  }

  /** The inputs have changed, so what is under way is of no use. */
  suspend(): void {
    this.#latestPath.cancel();
    this.#latestNames.cancel();
    this.#path.disabled = true;
  }

  #names(signal?: AbortSignal) {
    const { document, bindings } = this.#workspace;
    return this.#engine.ask(
      "names",
      { namespaces: bindings.value },
      { about: document.doc, signal },
    );
  }
}
