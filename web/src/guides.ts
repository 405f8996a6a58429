/** What helps to write an expression: completion, the cheat sheet and the node at the cursor. */

import { CheatSheet } from "./cheat-sheet.ts";
import { byId } from "./dom.ts";
import type { Vocabulary } from "./editors/completion.ts";
import type { Engine } from "./engine/engine.ts";
import { callOf } from "./inputs/call.ts";
import { readOptions } from "./inputs/options.ts";
import type { Workspace } from "./inputs/workspace.ts";
import { Latest } from "./latest.ts";
import { attempt } from "./notice.ts";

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
      const path = this.#path.textContent;
      if (workspace.tab === "edit") workspace.edits.target(path);
      else workspace.query(path);
    };
    byId("cursor-column", HTMLButtonElement).onclick = this.#addColumn.bind(this);
    workspace.documents.editor.view.contentDOM.addEventListener("click", ({ detail }) => {
      const isPicking = workspace.tab === "table" && byId("picking", HTMLInputElement).checked;
      const isSelecting = !workspace.documents.editor.view.state.selection.main.empty;
      if (isPicking && detail === 1 && !isSelecting) this.#addColumn();
    });
  }

  readonly vocabulary: Vocabulary = () => {
    const version = String(readOptions("query").xpath_version);
    return Promise.all([this.#names(), this.#engine.ask("keywords", { version })]);
  };

  /** Called when results are in, so that the guides never hold them up. */
  refresh(): void {
    if (this.#workspace.subject !== "documents") return;
    this.followCursor();
    if (this.#workspace.tab !== "query") return;
    this.#latestNames.schedule(0, async (signal) => {
      const names = await this.#names(signal);
      if (names) this.#cheatSheet.show(names.sample);
    });
  }

  followCursor(): void {
    this.#latestPath.schedule(0, async (signal) => {
      const { contents, bindings } = this.#workspace;
      const request = { ...this.#cursor, namespaces: bindings.value };
      const path = await this.#engine.ask("path_at", request, { about: contents, signal });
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

  get #cursor() {
    const { openFile, editor } = this.#workspace.documents;
    return { file: openFile.name, offset: editor.pointedAt };
  }

  #addColumn(): void {
    const { contents: about, columns } = this.#workspace;
    const call = callOf(this.#workspace);
    if (typeof call === "string") return;
    const request = { ...this.#cursor, call };
    attempt("Finding the column…", async () => {
      columns.add([await this.#engine.ask("column_at", request, { about, limitSeconds: 30 })]);
    });
  }

  #names(signal?: AbortSignal) {
    const { contents, bindings } = this.#workspace;
    return this.#engine.ask("names", { namespaces: bindings.value }, { about: contents, signal });
  }
}
